"""The one reader. It reads a message once, and whatever needs to know what the person meant asks the reading."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate
from pathlib import Path

import numpy as np
import platformdirs
from numpy.typing import NDArray

from engines.encoder import Floats
from engines.judge import Judge, likeliest, prepare, tasks
from engines.judge.tasks import Remark, Request, Tag, Task
from engines.text.language import code_of
from engines.text.secret_shapes import HIDDEN, find_secrets
from engines.text.sentences import code_blocks, split_sentences, stream_sentences
from engines.text.terms import TOKEN

__all__ = ["TELLING", "Part", "Reading", "Request", "Tag", "read", "read_alone"]

TELLING = (Tag.FACT, Tag.PASSING, Tag.STANDING)
# Below this, a message is taken to ask nothing.
ASKS = 0.55
# These only put more notes before the model, so a wrong guess costs less than a miss.
ONLY_INFORM, ASKS_TO_BE_INFORMED = (Request.AGENDA, Request.PROFILE), 0.35
# A part needs one word with this probability. To take the person's own words for borrowed ones loses a fact.
# In messy text the judge is often unsure of a name or a relation, and seldom wrong about one.
BARS = dict.fromkeys(Tag, 0.5) | {Tag.ABOUT: 0.4, Tag.BORROWED: 0.75, Tag.KIN: 0.35, Tag.NAME: 0.25}
# It then takes in the words beside it that have these, since half a clause or half a date misleads.
CARRIES_ON = dict.fromkeys((*TELLING, Tag.BORROWED, Tag.ABOUT, Tag.PAST, Tag.AHEAD, Tag.UNTIL, Tag.EVERY), 0.3)
CARRIES_ON[Tag.SECRET] = 0.1  # A passphrase is several ordinary words.
# In tokens. A long message is read in stretches, each behind its opening, which may say that the rest is pasted.
STRETCH, OPENING = 70, 16
MAX_STRETCHES = 30
AROUND_A_PART = " \t\n,;:.，；：。、"


@dataclass(frozen=True)
class Part:
    tag: Tag
    start: int
    end: int
    text: str
    probability: float = 1.0

    def overlaps(self, other: "Part") -> bool:
        return self.start < other.end and other.start < self.end

    def is_within(self, other: "Part") -> bool:
        return other.start <= self.start and self.end <= other.end


@dataclass(frozen=True)
class Reading:
    text: str
    language: str
    """A two-letter code."""
    likeliest_request: Request
    """Other than none."""
    request_probability: float
    fact_probability: float
    """That it tells anything about the person or those close to them."""
    mood: str
    parts: tuple[Part, ...]
    wish_probabilities: tuple[tuple[str, float], ...] = ()
    """For each `ReminderWish`. They mean something only if the request is about a reminder."""
    calls_off_probabilities: tuple[tuple[str, float], ...] = ()
    """That it cancels or skips a reminder, if it comes right after one."""
    program_probability: float = 0.0
    """That a chat client wrote it, to get a title or the like."""

    @property
    def request(self) -> Request:
        needed = ASKS_TO_BE_INFORMED if self.likeliest_request in ONLY_INFORM else ASKS
        return self.likeliest_request if self.request_probability >= needed else Request.NONE

    @property
    def about(self) -> str:
        """What the request is about."""
        return " ".join(part.text for part in self.own(Tag.ABOUT))

    @property
    def when(self) -> str:
        """The time words of a request. Those within what it is about count only if there are no others."""
        return " ".join(self.text[start:end] for start, end in _joined(self._times_of_request()))

    @property
    def without_times(self) -> str:
        """What a request says besides when, and without secrets."""
        rest = replace(self, parts=tuple(sorted([*self._times_of_request(), *self.tagged(Tag.SECRET)], key=_place)))
        text = rest._replaced({Tag.SECRET: HIDDEN, Tag.EVERY: " ", Tag.AHEAD: " "})
        return " ".join(text.split()).strip(AROUND_A_PART)

    @property
    def people(self) -> list[str]:
        """Those in the person's own life, as they are named: “sister Noor”, “dad”."""
        return [self.text[start:end] for start, end in _joined(self.own(Tag.KIN, Tag.NAME), gap=2)]

    def sentence_with(self, part: Part) -> str:
        """Without secrets."""
        for sentence in split_sentences(self.without_secrets):
            if part.text in sentence:
                return sentence
        return part.text

    def shown(self, part: Part) -> str:
        return HIDDEN if any(map(part.overlaps, self.tagged(Tag.SECRET))) else part.text

    def tagged(self, *tags: Tag) -> list[Part]:
        return [part for part in self.parts if part.tag in tags]

    def own(self, *tags: Tag) -> list[Part]:
        """The parts with these tags that are in the person's own words, and hold no secret."""
        barred = self.tagged(Tag.BORROWED, Tag.SECRET)
        return [part for part in self.tagged(*tags) if not any(map(part.overlaps, barred))]

    @property
    def without_secrets(self) -> str:
        return self._replaced({Tag.SECRET: HIDDEN})

    @property
    def own_words(self) -> str:
        """Without secrets, code, and whatever is pasted, quoted or play."""
        return self._replaced({Tag.SECRET: HIDDEN, Tag.BORROWED: "…"}).strip()

    def _times_of_request(self) -> list[Part]:
        times = self.own(Tag.EVERY, Tag.AHEAD)
        outside = []
        for part in times:
            if not any(map(part.is_within, self.tagged(Tag.ABOUT, *TELLING))):
                outside.append(part)
        return outside or times

    def _replaced(self, stand_ins: dict[Tag, str]) -> str:
        text, done = "", 0
        for part in self.tagged(*stand_ins):
            if part.start >= done:
                text += self.text[done : part.start] + stand_ins[part.tag]
            done = max(done, part.end)
        return text + self.text[done:]


def read(judge: Judge, text: str, prompt: str = "", *, ends_only: bool = False) -> Reading:
    """`prompt` is what the companion asked just before. A request stands at one of a long message's ends."""
    parts = []
    for start, end in find_secrets(text):
        parts.append(Part(Tag.SECRET, start, end, text[start:end]))
    for start, end in code_blocks(text):
        parts.append(Part(Tag.BORROWED, start, end, text[start:end]))
    stretches = list(_stretches(judge, text))
    most = 2 if ends_only else MAX_STRETCHES
    if len(stretches) > most:
        stretches = [*stretches[: most - 1], stretches[-1]]

    scenes = []
    for start, end in stretches:
        lead = _opening(judge, text) if start else ""
        scenes.append(scene := tasks.scene(Remark(lead + text[start:end], "" if start else prompt)))
        parts += _parts(judge, scene, text, start, end)

    parts = [_with_whole_duration(part, parts, text) for part in parts]

    asking = min(scenes[0], scenes[-1], key=lambda scene: judge.ask(Task.REQUEST, scene)[Request.NONE])
    asked = judge.ask(Task.REQUEST, asking)
    del asked[Request.NONE]
    return Reading(
        text=text,
        language=code_of(text),
        likeliest_request=Request(likeliest(asked)),
        request_probability=max(asked.values()),
        fact_probability=max(judge.ask(Task.STATES_FACT, scene)["fact"] for scene in scenes),
        mood=likeliest(judge.ask(Task.MOOD, scenes[0])),
        parts=tuple(sorted(parts, key=_place)),
        wish_probabilities=tuple(judge.ask(Task.REMINDER, asking).items()),
        calls_off_probabilities=tuple(judge.ask(Task.CALLS_OFF, asking).items()),
        program_probability=judge.ask(Task.AUTHOR, scenes[0])["program"],
    )


def read_alone(text: str) -> Reading:
    """For a program that has no judge at hand. Kith's apps ask `core.talk.reading`."""
    return read(_own_judge(), text)


@cache
def _own_judge() -> Judge:
    folder = Path(os.environ.get("KITH_CACHE") or platformdirs.user_cache_path("kith"))
    prepare(folder)
    return Judge(folder)


def _with_whole_duration(part: Part, parts: list[Part], text: str) -> Part:
    """Cut off in the middle, “for the next two weeks” would mean something else."""
    if part.tag not in (Tag.ABOUT, *TELLING):
        return part
    end = part.end
    for other in parts:
        if other.tag == Tag.UNTIL and other.overlaps(part):
            end = max(end, other.end)
    return replace(part, end=end, text=text[part.start : end])


def _place(part: Part) -> tuple[int, int]:
    """A part comes before those that lie inside it."""
    return part.start, -part.end


def _joined(parts: list[Part], gap: int = 0) -> list[tuple[int, int]]:
    """Where parts start and end, with those that are no more than `gap` apart as one."""
    places: list[tuple[int, int]] = []
    for part in parts:
        if places and part.start <= places[-1][1] + gap:
            places[-1] = places[-1][0], max(places[-1][1], part.end)
        else:
            places.append((part.start, part.end))
    return places


def _stretches(judge: Judge, text: str) -> Iterator[tuple[int, int]]:
    """Runs of whole sentences. A sentence that is too long by itself is cut."""
    start = end = tokens = 0
    for sentence in stream_sentences([text]):
        pieces = judge.vocabulary.pieces(sentence)
        if tokens and tokens + len(pieces) > STRETCH:
            yield start, end
            start, tokens = end, 0
        for cut in pieces[STRETCH::STRETCH]:
            yield start, end + cut.start
            start = end + cut.start
        end, tokens = end + len(sentence), tokens + len(pieces)
    yield start, end


def _opening(judge: Judge, text: str) -> str:
    pieces = judge.vocabulary.pieces(text[:200])[:OPENING]
    return f"{text[: pieces[-1].end]} … " if pieces else ""


def _parts(judge: Judge, scene: str, text: str, start: int, end: int) -> Iterator[Part]:
    """`scene` ends with the stretch of `text` from `start` to `end`."""
    shift = end - len(scene)
    by_character = np.zeros((end - start, len(Tag)), np.float32)
    for piece, probabilities in zip(judge.vocabulary.pieces(scene), judge.tags(scene), strict=False):
        first = max(piece.start + shift - start, 0)
        last = max(piece.end + shift - start, 0)
        by_character[first:last] = probabilities
    _even_out_words(text[start:end], by_character)
    sentence_ends = list(accumulate(map(len, stream_sentences([text[start:end]]))))[:-1]
    for column, tag in enumerate(Tag):
        probabilities = by_character[:, column]
        if tag in TELLING:  # A clause ends with its sentence.
            for place in sentence_ends:
                probabilities[place - 1] = 0
        for first, last in _runs(probabilities >= CARRIES_ON.get(tag, BARS[tag])):
            bounds = _bounds(tag, text, start + first, start + last)
            if probabilities[first:last].max() >= BARS[tag] and bounds[0] < bounds[1]:
                yield Part(tag, *bounds, text[slice(*bounds)], float(probabilities[first:last].mean()))


def _runs(flags: NDArray[np.bool_]) -> Iterator[tuple[int, int]]:
    """Where each run of true values starts and ends."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False)).tolist()
    return zip(edges[::2], edges[1::2], strict=True)


def _even_out_words(text: str, by_character: Floats) -> None:
    """So that no part begins or ends inside a word, or breaks at a space."""
    for word in TOKEN.finditer(text):
        if not word["unspaced"]:
            by_character[word.start() : word.end()] = by_character[word.start() : word.end()].mean(axis=0)
    for place in range(1, len(text) - 1):
        if text[place] == " ":  # It may be a token of its own, which training does not mark.
            by_character[place] = np.minimum(by_character[place - 1], by_character[place + 1])


def _bounds(tag: Tag, text: str, first: int, last: int) -> tuple[int, int]:
    words = text[first:last]
    first += len(words) - len(words.lstrip(AROUND_A_PART))
    last -= len(words) - len(words.rstrip(AROUND_A_PART))
    if tag == Tag.SECRET and first < last:  # Half a password is still most of one.
        while first and _continues_secret(text[first - 1]):
            first -= 1
        while last < len(text) and _continues_secret(text[last]):
            last += 1
        last = first + len(text[first:last].rstrip(AROUND_A_PART))
    return first, last


def _continues_secret(character: str) -> bool:
    return character.isascii() and not character.isspace()
