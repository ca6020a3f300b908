"""Ordinary speech in seven languages, end to end: `python -m benchmarks.speech DATA [PART …]`."""

import random
from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.facts import learn
from benchmarks.harness import PROMPTS, Row, person, read, run_parts, share, work

ACTS = ("remember", "forget", "remind")
ERRANDS = 500


def held_after(name: str, said: list[tuple[str, datetime]]) -> list[str]:
    """The active facts once each message has been said and learned from, on its own day."""
    import time_machine

    from core.talk import conversations
    from ucm.models import UserFact

    user = person(name)
    user.profile.interests = False
    for text, at in said:
        with time_machine.travel(at):
            conversations.record(user, [conversations.Said("user", text, at, session_id="chat")])
            work()
    with time_machine.travel(said[-1][1] + timedelta(minutes=1)):
        return [fact.text for fact in UserFact.objects.filter(user=user).active().order_by("pk")]


def reported(data: Path) -> None:
    from ucm.models import UserFact

    right = []
    for number, row in enumerate(read(data / "cases/reported.jsonl")):
        name, at = f"reported-{number}", datetime.fromisoformat(row["at"])
        held_after(name, [(text, at + timedelta(minutes=place)) for place, text in enumerate(row["said"])])
        # As of today, so that a lasting fact that was given an end counts as lost.
        facts = [fact.text for fact in UserFact.objects.filter(user__username=name).active()]
        words = " ".join(facts).lower()
        right.append(all(each in words for each in row["active"]) and not any(each in words for each in row["absent"]))
        if not right[-1]:
            print(f"  {row['kind']}: {row['said']} left {facts}", flush=True)
    print(f"Reported cases right: {share(right)}")


def requests(data: Path) -> None:
    from core.talk.readings import ReadingOut

    user, understood, acted_on = person("requests"), [], []
    for row in read(data / "cases/requests.jsonl"):
        got = ReadingOut.of(user, row["text"], datetime.fromisoformat(row["now"]) if "now" in row else None).request
        if row["intent"] == "none":
            acted_on.append(is_wrong := got.kind in ACTS)
        else:
            is_about = (row.get("about") or "").lower() in (got.about or "").lower()
            due = got.due and f"{got.due:%Y-%m-%dT%H:%M}"
            is_timed = (due, got.repeats) == (row.get("due"), row.get("repeats"))
            is_wrong = not (got.kind == row["intent"] and is_about and is_timed)
            understood.append(not is_wrong)
        if is_wrong:
            print(f"  {row['intent']}: “{row['text']}” read as {got}")
    print(f"Requests understood: {share(understood)}; near misses acted on: {share(acted_on)}")


def recall(data: Path) -> None:
    from core.search.indexing import index
    from ucm import recall as fact_recall
    from ucm.models import UserFact

    by_language: dict[str, list[Row]] = defaultdict(list)
    for row in read(data / "cases/recall-languages.jsonl"):
        by_language[row["lang"]].append(row)
    hits = []
    for language, rows in by_language.items():
        user = person(f"recall-{language}")
        index(user, [UserFact.objects.create(user=user, text=row["fact"]) for row in rows])
        hits += [row["fact"] in map(str, fact_recall.recall(user, row["query"], k=2)) for row in rows]
    print(f"The fact among the top 2 of 10: {share(hits)}")


def errands(data: Path) -> None:
    """CLINC150 requests that the judge never trained on, of the intents that hold nothing lasting."""
    from training.marked import is_held_out
    from training.public import UNCLEAR

    rows = [row for row in read(data / "public/clinc-train.jsonl") if is_held_out(row["text"])]
    texts = [row["text"] for row in rows if row["intent"] not in UNCLEAR]
    junk = []
    for number, text in enumerate(random.Random(0).sample(texts, ERRANDS)):
        junk.append(bool(facts := learn(f"errand-{number}", text)))
        if facts:
            print(f"  “{text}”: {[fact['text'] for fact in facts]}", flush=True)
    print(f"Errands that yield a fact: {share(junk)}")


def lives(data: Path) -> None:
    """It prints what is held beside what is true, for a model or a person to label. Nothing may be tuned on these."""
    for life in read(PROMPTS / "whole_lives.jsonl"):
        said = [(message["text"], datetime.fromisoformat(message["at"])) for message in life["messages"]]
        lists = {"Held": held_after(life["name"].lower().replace(" ", "-"), said)}
        lists |= {"True at the end": life["true_at_end"], "No longer true": life["no_longer_true"]}
        for title, facts in lists.items():
            print(
                f"\n{life['name']}. {title}:",
                *(f"{n}. {fact}" for n, fact in enumerate(facts, 1)),
                sep="\n",
                flush=True,
            )


if __name__ == "__main__":
    run_parts(__doc__, requests, recall, reported, errands, lives)
