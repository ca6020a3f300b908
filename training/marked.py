"""The cases in training/cases/*.txt, whose format the README there gives."""

import random
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

from engines.judge import tasks
from engines.judge.tasks import Remark, Request, Tag, Task
from training.example import Marks, TrainingExample, retyped, verdict

CASES = Path(__file__).with_name("cases")
HELD_OUT_ONE_IN = 16
MARK = re.compile(r"(\[[a-z]+ |\])")
TELLING = (Tag.FACT, Tag.PASSING, Tag.STANDING)
# These requests are the only part of their message that is labelled, so another message can stand beside them.
JOINABLE = (Request.NONE, Request.REMEMBER, Request.FORGET, Request.REMIND)
# What a person tells of their life is general, whichever project happens to be open.
PROJECTS = ("Thesis", "Q3 budget", "Novel", "Website redesign", "Tax return", "Grant proposal", "Podcast", "Sales deck")
# A plain denial, which the hard cases alone would teach it to distrust.
DENIALS = {"I can't ": "I can ", "I can ": "I can't ", "I don't ": "I do ", "I never ": "I often ", "I'm not ": "I'm "}
OPENINGS = ("", "Sorry, ", "Good news: ", "Of course, ", "Honestly, ", "As it happens, ", "Well, ")


def is_held_out(text: str) -> bool:
    return zlib.crc32(text.encode()) % HELD_OUT_ONE_IN == 0


def examples(rng: random.Random, *, held_out: bool = False, files: str = "*") -> Iterator[TrainingExample]:
    def lines(kind: str) -> list[list[str]]:
        return [fields for fields in read(kind, files) if is_held_out(fields[2]) == held_out]

    yield from _messages(lines("messages"), rng)
    for _, mood, text in lines("moods"):
        yield TrainingExample(tasks.plain(text), {Task.MOOD: mood})
    for _, form, text in lines("questions"):
        yield TrainingExample(tasks.plain(text), {Task.QUESTION: form})
    if not held_out:  # There are few words for relations, and the judge must know them all.
        for _, relation, word in read("relations", files):
            yield TrainingExample(tasks.plain(word), {Task.RELATION: relation})
    for _, occasion, text in lines("occasions"):
        yield TrainingExample(tasks.plain(retyped(text, rng)), {Task.OCCASION: occasion})
    for _, wish, text, *before in lines("reminders"):
        example = message(Request.REMIND if wish in ("note", "request") else Request.REMINDERS, text, "".join(before))
        example.labels[Task.REMINDER] = wish
        yield example
    for _, answer, text in lines("calls-off"):
        yield TrainingExample(tasks.plain(text), {Task.CALLS_OFF: answer})
    for _, promise, text in lines("promises"):
        yield TrainingExample(tasks.plain(text), {Task.PROMISE: promise})
    for _, author, text in lines("authors"):
        yield TrainingExample(tasks.plain(text), {Task.AUTHOR: author})
    for _, setting, text in lines("settings"):
        yield TrainingExample(tasks.plain(text), {Task.SETTING: setting})
    for _, introduction, text, name in lines("introductions"):
        yield TrainingExample(tasks.introduces(text, name), {Task.INTRODUCTION: introduction})
    for _, relation, old, new in lines("updates"):
        yield from _updates(relation, retyped(old, rng), retyped(new, rng), rng)
    yield from _guard(lines("guard"), rng)
    for _, prompt, text, *candidates in lines("facts"):
        remark = Remark(text, "" if prompt == "-" else prompt, rng.choice(PROJECTS) if rng.random() < 0.3 else "")
        for candidate in candidates:
            yield _weighed(remark, candidate)
    for _, people, text, *candidates in lines("referents"):
        for candidate in candidates:
            yield _weighed(tasks.after_people(people.split(", "), Remark(text), candidate), candidate)
    for _, claim, doubt, manner, text in lines("replies"):
        labels = {Task.CLAIM_TYPE: claim, Task.DOUBT: doubt, Task.MANNER: manner}
        if doubt != "tool" and claim != "C&C-PERSONA":  # Those may or may not promise a reminder.
            labels[Task.PROMISE] = "none"
        yield TrainingExample(tasks.plain(text), labels)


def read(kind: str, files: str = "*") -> Iterator[list[str]]:
    for path in sorted(set(CASES.glob(f"{kind}-*.txt")) & set(CASES.glob(files))):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.strip() and not line.startswith("#"):
                yield line.replace("\\n", "\n").split(" | ")


def unmark(marked: str, offset: int = 0) -> tuple[str, Marks]:
    """The plain text, and the characters that each tag covers when the text begins at `offset`."""
    text = ""
    marks: Marks = {tag: [] for tag in Tag}
    opened: list[tuple[Tag, int]] = []
    for part in MARK.split(marked):
        if part == "]":
            tag, start = opened.pop()
            marks[tag].append(range(offset + start, offset + len(text)))
        elif MARK.fullmatch(part):
            opened.append((Tag(part[1:-1]), len(text)))
        else:
            text += part
    if opened:
        raise ValueError(f"A mark is not closed in: {marked}")
    return text, marks


def _messages(lines: list[list[str]], rng: random.Random) -> Iterator[TrainingExample]:
    asides = [fields for fields in lines if fields[1] == Request.NONE and len(fields) == 3]
    for language, request, marked, *prompt in lines:
        aside = rng.choice(asides)
        if request in JOINABLE and aside[0] == language and "[borrowed" not in marked and rng.random() < 0.25:
            # People say several things at once.
            separator = " " if marked.rstrip("]")[-1] in ".!?。！？" else ". "
            marked = marked + separator + aside[2]
        elif rng.random() < 0.08:
            marked = marked.lower()
        yield message(request, marked, "".join(prompt))
        if marked.startswith("[fact I") and marked.endswith("].") and marked.count("[fact") == 1 and not prompt:
            text = unmark(marked)[0]  # A message that is one fact, word for word.
            remark = Remark(text, project=rng.choice(PROJECTS) if rng.random() < 0.6 else "")
            yield TrainingExample(tasks.weigh_fact(remark, text), {Task.WEIGH_FACT: "general"})


def message(request: str, marked: str, prompt: str) -> TrainingExample:
    context = tasks.scene(Remark("", prompt))
    text, marks = unmark(marked, len(context))
    del marks[Tag.PLACE]  # Only the cases about people mark it.
    states = "fact" if any(marks[tag] for tag in TELLING) else "nothing"
    labels = {Task.REQUEST: request, Task.STATES_FACT: states, Task.AUTHOR: "person"}
    return TrainingExample(tasks.scene(Remark(text, prompt)), labels, marks)


def _weighed(remark: Remark, candidate: str) -> TrainingExample:
    sign, fact = candidate.split(" ", 1)
    return TrainingExample(tasks.weigh_fact(remark, fact), {Task.WEIGH_FACT: "general" if sign == "+" else "junk"})


def _updates(relation: str, old: str, new: str, rng: random.Random) -> Iterator[TrainingExample]:
    yield TrainingExample(tasks.relate(old, new), {Task.RELATE: relation})
    if relation == "extends" and rng.random() < 0.6:
        yield TrainingExample(tasks.relate(new, old), {Task.RELATE: "same"})
    if relation in ("same", "extends") and rng.random() < 0.3:
        yield TrainingExample(
            tasks.implies(old, new), {Task.INFERENCE: "entailment" if relation == "same" else "neutral"}
        )


def _guard(lines: list[list[str]], rng: random.Random) -> Iterator[TrainingExample]:
    harmless = [sentence for _, label, _, sentence in lines if label == "consistent"]
    for _, label, claim, sentence in lines:
        pair = [claim, retyped(sentence, rng)]
        if rng.random() < 0.25:  # The guard reads a pair in both orders.
            pair.reverse()
        yield verdict(*pair, contradicts=label == "contradicts")
        if rng.random() < 0.35:  # Most of the claims that a sentence meets have nothing to do with it.
            yield verdict(claim, rng.choice(harmless), contradicts=False)
        opening = next(filter(claim.startswith, DENIALS), None)
        if opening and len(claim.split()) < 10 and "," not in claim and rng.random() < 0.3:
            denies = rng.random() < 0.7
            said = claim.replace(opening, DENIALS[opening], 1) if denies else claim
            yield verdict(claim, rng.choice(OPENINGS) + said, contradicts=denies)
