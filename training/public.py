"""Examples drawn from text that people wrote: see docs/judge.md for the sources."""

import random
import re
from collections.abc import Iterator
from pathlib import Path

from engines.judge import tasks
from engines.judge.tasks import Remark, Request, Tag, Task
from training.example import TrainingExample, verdict
from training.marked import is_held_out
from training.rows import SENTENCE_END, Row, one_or_none, read, stems

TRAINING_CHATS = 800  # The rest of Multi-Session Chat is left for the benchmark.
OPPOSITES = {
    r"I (?:do not|don't) ": ["I "],
    r"I(?: am|'m) not ": ["I am "],
    r"I (?:like|love|enjoy) ": ["I hate ", "I don't like ", "I can't stand ", "I've never cared for "],
    r"I (?:hate|dislike) ": ["I love ", "I really enjoy "],
    r"I have (?=an? )": ["I don't have ", "I've never had ", "I wish I had "],
    r"I(?: am|'m) (?=an? )": ["I'm not ", "I've never been "],
    r"I (?=(?:work|live|play|own|drive|eat|drink|read|watch|go) )": ["I don't ", "I never "],
}
# CLINC150's intents that are requests of Kith's too.
REQUESTS = {
    **dict.fromkeys(("are_you_a_bot", "do_you_have_pets", "how_old_are_you", "who_made_you"), Request.COMPANION),
    **dict.fromkeys(("what_are_your_hobbies", "what_is_your_name", "where_are_you_from"), Request.COMPANION),
    "yes": Request.YES,
    "no": Request.NO,
    "translate": Request.TEXT,
    "calendar": Request.AGENDA,
    "reminder_update": Request.REMIND,
    "user_name": Request.MEMORY,
    "change_ai_name": Request.PLAY,
}
# These often tell something about the writer, or are close to a request of Kith's, so they get no label.
UNCLEAR = {
    *("change_user_name", "change_language", "calendar_update", "travel_notification", "ingredient_substitution"),
    *("reminder", "todo_list", "todo_list_update", "alarm", "timer", "maybe", "repeat", "cancel", "pto_request"),
    *("who_do_you_work_for", "what_can_i_ask_you", "meeting_schedule", "tell_joke", "text", "pin_change"),
}


def examples(folder: Path, rng: random.Random, size: int) -> list[TrainingExample]:
    """A draw of `size`: half from Multi-Session Chat, most of the rest from CLINC150, and a tenth from InferBR."""
    chats = read(folder / "public/msc-persona-facts.jsonl")[:TRAINING_CHATS]
    chatter = [example for chat in chats for example in _chat(chat["dialog"], rng)]
    errands = [
        _errand(row)
        for row in read(folder / "public/clinc-train.jsonl")
        if row["intent"] not in UNCLEAR and not is_held_out(row["text"])
    ]
    inferences = [
        TrainingExample(tasks.implies(row["premise"], row["hypothesis"]), {Task.INFERENCE: row["label"]})
        for row in read(folder / "public/inferbr.jsonl")
        if len(row["premise"] + row["hypothesis"]) < 100
    ]
    return rng.sample(chatter, size // 2) + rng.sample(errands, size * 2 // 5) + rng.sample(inferences, size // 10)


def _errand(row: Row) -> TrainingExample:
    labels = {Task.STATES_FACT: "nothing", Task.REQUEST: REQUESTS.get(row["intent"], Request.NONE)}
    return TrainingExample(
        tasks.plain(row["text"]), labels, {Tag.FACT: [], Tag.PASSING: [], Tag.STANDING: [], Tag.SECRET: []}
    )


def _chat(turns: list[Row], rng: random.Random) -> Iterator[TrainingExample]:
    for number, turn in enumerate(turns):
        text, facts = turn["text"], _noted(turn)
        if len(text.split()) > 22:
            continue
        prompt = SENTENCE_END.split(turns[number - 1]["text"].strip())[-1] if number else ""
        remark = Remark(text, prompt if prompt.endswith("?") else "")
        yield TrainingExample(tasks.scene(remark), {Task.STATES_FACT: "fact" if facts else "nothing"})
        others = [other for other in turns[number % 2 :: 2] if other is not turn]
        elsewhere = [fact for other in others for fact in _noted(other) if not stems(fact) & stems(text)]
        if others and rng.random() < 0.3:  # A crowd worker keeps to one persona, so two of their turns agree.
            yield verdict(rng.choice(others)["text"], text, contradicts=False)
        for fact in one_or_none([fact for fact in facts if stems(fact) & stems(text)], rng):
            yield from _about(fact, remark, one_or_none(elsewhere, rng), rng)


def _about(fact: str, remark: Remark, unrelated: list[str], rng: random.Random) -> Iterator[TrainingExample]:
    wrong = list(unrelated)
    if opposite := _opposite(fact, rng):
        wrong.append(opposite)
        yield verdict(*rng.sample([opposite, remark.text], 2), contradicts=True)
    for other in unrelated:
        harmless = rng.choice([fact, other, _opposite(other, rng) or other])
        yield verdict(*rng.sample([harmless, remark.text], 2), contradicts=False)
        if rng.random() < 0.3:
            yield TrainingExample(tasks.relate(other, fact), {Task.RELATE: "coexists"})
    if rng.random() < 0.4:
        yield TrainingExample(tasks.weigh_fact(remark, fact), {Task.WEIGH_FACT: "general"})
    if wrong and rng.random() < 0.3:
        yield TrainingExample(tasks.weigh_fact(remark, rng.choice(wrong)), {Task.WEIGH_FACT: "junk"})


def _noted(turn: Row) -> list[str]:
    return SENTENCE_END.split(turn["fact"].strip()) if turn["fact"] else []


def _opposite(fact: str, rng: random.Random) -> str | None:
    for opening, replacements in OPPOSITES.items():
        if match := re.match(opening, fact):
            return rng.choice(replacements) + fact[match.end() :]
    return None
