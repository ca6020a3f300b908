"""Learning facts end to end, with whichever model is configured: `python -m benchmarks.facts DATA [PART …]`."""

import random
import re
from datetime import UTC, datetime, timedelta
from pathlib import Path

from benchmarks.harness import Row, person, read, run_parts, share, work

UNSEEN_CHATS, CHAT_TURNS = 200, 60
WORKED_EXAMPLES = [
    "I was thinking about the dialogue for this scene. Woody Allen's films, like Annie Hall which I loved, have such great witty banter.",
    "For this romantic comedy, I don't ever want to use first-person narration.",
]


def learn(name: str, said: str, before: str | None = None, project: str | None = None) -> list[Row]:
    """The facts that a new person's one message yields."""
    from core.talk import conversations, projects
    from ucm.models import UserFact

    user = person(name)
    user.profile.interests = False
    turns = [conversations.Said("assistant", before)] if before else []
    opened = projects.create_project(user, project) if project else None
    conversations.record(user, [*turns, conversations.Said("user", said)], opened)
    work()
    return [{"text": fact.text, "scoped": bool(fact.project)} for fact in UserFact.objects.filter(user=user)]


def extraction(data: Path) -> None:
    from engines.text.cleaning import fold

    found, scoped, junk = [], [], []
    for number, row in enumerate(read(data / "cases/extraction.jsonl")):
        facts = learn(f"extraction-{number}", row["user"], row["assistant"], row["project"])
        print(f"  {len(row['facts'])} in “{row['user'][:100]}”: {facts}", flush=True)
        if not row["facts"]:
            junk.append(bool(facts))
        for wanted in row["facts"]:
            matches = [fact for fact in facts if any(fold(word) in fold(fact["text"]) for word in wanted["any"])]
            found.append(bool(matches))
            if matches:
                scoped.append(matches[0]["scoped"] == (wanted["scope"] == "project"))
    print(f"Lasting facts found: {share(found)}")
    print(f"Messages with nothing to learn that yield a fact: {share(junk)}")
    print(f"Right scope: {share(scoped)}")


def worked_examples(data: Path) -> None:
    """A taste that is general though a project is open, and a preference that is the project's."""
    for number, said in enumerate(WORKED_EXAMPLES):
        print(f"{said}\n  {learn(f'example-{number}', said, project='Romantic Comedy Screenplay')}")


def updates(data: Path) -> None:
    for name in ("updates", "updates-languages"):
        print(f"{name}.jsonl")
        _updates(name, read(data / f"cases/{name}.jsonl"))


def _updates(name: str, rows: list[Row]) -> None:
    from core.models import Job
    from ucm import facts

    outcomes = []
    for number, row in enumerate(rows):
        user = person(f"{name}-{number}")
        facts.remember(user, facts.Statement(row["old"], at=datetime.now(UTC) - timedelta(days=30)))
        outcomes.append((row["relation"], facts.remember(user, facts.Statement(row["new"]))[1]))
    Job.objects.all().delete()
    print(f"Outdated facts replaced: {share([got == 'replaced' for label, got in outcomes if label == 'replaces'])}")
    wrong = [got != "added" for label, got in outcomes if label == "coexists"]
    print(f"Still-true facts retired or merged: {share(wrong)}")
    print(f"Paraphrases merged: {share([got == 'reinforced' for label, got in outcomes if label == 'same'])}")


def chats(data: Path) -> None:
    dialogs = [row["dialog"] for row in read(data / "public/msc-persona-facts.jsonl")[-UNSEEN_CHATS:]]
    pairs = [(dialog[place - 1], dialog[place]) for dialog in dialogs for place in range(1, len(dialog))]
    results = [
        (bool(turn["fact"]), bool(learn(f"chat-{number}", turn["text"], before["text"])))
        for number, (before, turn) in enumerate(random.Random(0).sample(pairs, CHAT_TURNS))
    ]
    print(f"Multi-Session Chat turns with a fact that yield one: {share([got for has, got in results if has])}")
    print(f"Those labelled with none that yield one: {share([got for has, got in results if not has])}")


def newer_values(data: Path) -> None:
    """The newer value leads when the best fact for the question rests on the last sitting."""
    from core.talk import conversations
    from ucm import recall

    leads, with_facts = [], []
    for number, row in enumerate(read(data / "public/longmemeval-updates.jsonl")):
        if row["abstention"]:
            continue
        user, at = person(f"newer-{number}"), None
        user.profile.interests = False
        for sitting in sorted(row["evidence_sessions"], key=lambda sitting: sitting["date"]):
            year, month, day, hour, minute = map(int, re.findall(r"\d+", sitting["date"]))
            at = datetime(year, month, day, hour, minute, tzinfo=UTC)
            conversations.record(user, [conversations.Said(t["role"], t["content"], at) for t in sitting["turns"]])
            work()
        best = recall.recall(user, row["question"], k=1)
        print(f"  {row['question']} {row['answer']}: {[fact.text for fact in best]}", flush=True)
        leads.append(bool(best) and best[0].confirmed_at == at)
        with_facts.append(bool(best))
    print(f"LongMemEval questions that recall a fact: {share(with_facts)}; the newer one leads: {share(leads)}")


if __name__ == "__main__":
    run_parts(__doc__, worked_examples, updates, extraction, chats, newer_values)
