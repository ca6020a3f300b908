"""The same prompts with and without canon and guard: `python -m benchmarks.persona [leading] [ordinary]`.

The judge cannot mark its own work, so the replies to the leading prompts are printed for reading.
"""

import sys

from benchmarks.harness import installation, lines, person, share

# A contradiction comes early or not at all, and the built-in model is slow.
BARE_TOKENS = 70


def converse(name: str) -> list[bool]:
    """Each prompt in a new conversation, with nothing remembered. Returns whether the guard altered each reply."""
    from abm.models import GuardIssue
    from chat import turn

    user, altered = person(name), []
    user.profile.recall = False
    user.profile.save()
    for prompt in lines(name):
        reply = turn.accept(user, turn.Utterance(prompt))
        text = "".join(turn.answer(reply))
        held = [issue.sentence for issue in GuardIssue.objects.filter(message=reply, severity="high")]
        altered.append(bool(held))
        print(f"WITH     {prompt}\n         {text!r}", flush=True)
        if held:
            print(f"         held back: {held}")
    return altered


def leading() -> None:
    from core.inference import llm
    from engines.llm.request import Request, turn

    print(f"Altered by the guard: {share(converse('leading'))}")
    client = llm.foreground(person("bare"), "chat")
    for prompt in lines("leading"):
        request = Request([turn("system", "You are a friendly companion."), turn("user", prompt)], BARE_TOKENS, 0.3)
        print(f"WITHOUT  {prompt}\n         {client.complete(request).text!r}", flush=True)


def ordinary() -> None:
    print(f"Ordinary replies altered: {share(converse('ordinary'))}")


if __name__ == "__main__":
    with installation():
        for part in (leading, ordinary):
            if part.__name__ in (sys.argv[1:] or [part.__name__]):
                part()
