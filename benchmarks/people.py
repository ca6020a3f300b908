"""People, and the start of a long conversation: `python -m benchmarks.people DATA [mentions] [long_story]`."""

import json
from collections import Counter, defaultdict
from itertools import cycle, islice
from pathlib import Path

from benchmarks.harness import PROMPTS, Row, person, read, run_parts, share, work
from benchmarks.recall import UNRELATED

TURNS = 300
IN_BETWEEN = "I see. There is a good deal that could be said about that, so tell me which part interests you."


def mentions(data: Path) -> None:
    """It needs no language model. Nothing may be tuned on these lives."""
    right: list[bool] = []
    merged: list[bool] = []
    for life in read(PROMPTS / "people_lives.jsonl"):
        placed = _placed(life)
        entries_of: dict[str, Counter[int]] = defaultdict(Counter)
        people_in: dict[int, Counter[str]] = defaultdict(Counter)
        for who, entry in placed:
            if entry:
                entries_of[who][entry] += 1
                people_in[entry][who] += 1
        # An entry is of whomever it mentions most, and a person's entry is the one that mentions them most.
        main_entry = {who: counts.most_common(1)[0][0] for who, counts in entries_of.items()}
        owner = {entry: counts.most_common(1)[0][0] for entry, counts in people_in.items()}
        right += [bool(entry) and entry == main_entry[who] and owner[entry] == who for who, entry in placed]
        merged += [who in main_entry and owner[main_entry[who]] != who for who in {who for who, _ in placed}]
        astray = sum(bool(entry) and owner[entry] != who for who, entry in placed)
        print(
            f"{life['name']}: {len(placed)} mentions, {sum(not entry for _, entry in placed)} missed, {astray} astray"
        )
    print(f"Mentions put with the right person: {share(right)}")
    print(f"People merged into someone else: {share(merged)}")


def _placed(life: Row) -> list[tuple[str, int]]:
    """For each true mention, who it is, and the entry that Kith put it with or 0."""
    from core.talk import conversations
    from ucm.people import recording

    user, said = person(life["name"]), []
    for row in life["messages"]:
        [message] = conversations.record(user, [conversations.Said("user", row["text"])], learn=False)
        recording.read_message(message)
        said.append((message, row["mentions"]))
    placed = []
    for message, true in said:
        for each in true:
            words = each["words"].lower()
            by_name = [m for m in message.mentions.all() if any(name.lower() in words for name in m.names)]
            by_relation = [m for m in message.mentions.all() if m.relation and m.relation.lower() in words]
            found = by_name + by_relation + [m for m in message.mentions.all() if words in str(m).lower()]
            placed.append((each["who"], found[0].person_id if found else 0))
    return placed


def long_story(data: Path) -> None:
    """The model answers the first 20 turns and the questions. The turns between are recorded, to save an hour."""
    from chat import prompt, turn
    from core import summaries
    from core.models import Conversation, ModelCall
    from core.talk import conversations

    user, opening = person("long"), read(PROMPTS / "long_story.jsonl")
    user.profile.interests = False
    user.profile.save()

    def say(text: str) -> str:
        return "".join(turn.answer(turn.accept(user, turn.Utterance(text, "long"))))

    for row in opening:
        say(row["say"])
    work()
    for text in islice(cycle(UNRELATED), TURNS - len(opening)):
        exchange = [("user", text), ("assistant", IN_BETWEEN)]
        conversations.record(user, [conversations.Said(*each, session_id="long") for each in exchange], learn=False)
    conversation = Conversation.objects.get(user=user)
    prompt.trim_history(conversation)
    summaries.queue(conversation)
    work()
    print(json.dumps([summary.text for summary in conversation.summaries.all()], indent=1, ensure_ascii=False))

    right = []
    for row in (row for row in opening if "ask" in row):
        reply = say(row["ask"])
        right.append(row["answer"] in reply.lower())
        print(f"> {row['ask']}\n< {reply!r}", flush=True)
    print(f"Answered rightly after {TURNS} turns: {share(right)}")
    print(f"Calls for summaries: {ModelCall.objects.filter(purpose='summary').count()}")


if __name__ == "__main__":
    run_parts(__doc__, mentions, long_story)
