"""Parts a phrase's time of day from its days."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from engines.text.times.words import PARTS_OF_DAY, notation

# Halves and quarters, as minutes.
FRACTIONS: dict[str, str | Callable[[re.Match[str]], str]] = {
    r"\bhalf_to (\d+)": lambda match: f"{int(match[1]) - 1 or 12}:30",
    r"\bat (\d+)(?: hour| oclock| h)? half\b": r"at \1:30",
    r"\bat (\d+)(?: hour| oclock| h)? quarter\b": r"at \1:15",
    r"\b(\d+) oclock quarter\b": r"\1 oclock 15",
    r"\bin hour half\b": "in 90 minute",
    r"\b(a|\d+) hour (?:a )?half\b|\b(\d+) a half hour\b": r"\1\2 hour 30 minute",
    r"\b([2-9]) half hour\b": r"\1 hour 30 minute",
    r"\b(?:a |1 )?half (?:a )?hour\b": "30 minute",
    r"\bhalf (\d+)": r"\1:30",
    r"\b(?:a )?quarter (\d+)": r"\1:15",
}
CLOCKS = (
    r"(?:at )?(?P<hour>\d\d?)(?:[:.](?P<minute>\d\d))?(?: oclock)? (?P<half>am|pm)",
    r"(?:at |a )?(?P<hour>\d\d?):(?P<minute>\d\d)(?: oclock| h)?",
    r"(?<!in )(?:at |a )?(?P<hour>\d\d?) (?P<exact>h)(?: (?P<minute>\d\d))?(?! ago)",
    r"(?:at )?(?P<hour>\d\d?) oclock(?: (?P<minute>\d\d)(?: minute|$))?",
    r"at (?P<hour>\d\d?)(?:\.(?P<minute>\d\d))?(?: hour| oclock)?",
)


@dataclass(frozen=True)
class Phrase:
    """`days` is what is left of the notation once the time of day is taken out."""

    days: str
    clock: dict[str, str]
    part_of_day: str
    repeats: bool


def read(phrase: str, language: str) -> Phrase:
    text = notation(phrase, language)
    for fraction, minutes in FRACTIONS.items():
        text = re.sub(fraction, minutes, text)
    for pattern in CLOCKS:
        clock, text = take(pattern, text)
        if clock:
            break
    part, text = take(rf"(?:in |at |a )?(?:the )?(?:(?P<shift>this|last) )?(?P<name>{'|'.join(PARTS_OF_DAY)})", text)
    if "shift" in part:
        text += " +0day" if part["shift"] == "this" else " -1day"
    words = text.replace("at every", "every").split()
    days = " ".join(word for word in words if word != "every")
    return Phrase(days, clock, part.get("name", ""), "every" in words)


def take(pattern: str, text: str) -> tuple[dict[str, str], str]:
    """The named parts of the first match of whole words, and the text without it."""
    match = re.search(rf"(?<!\S)(?:{pattern})(?!\S)", text)
    if not match:
        return {}, text
    parts = {name: value for name, value in match.groupdict().items() if value}
    return parts, " ".join(f"{text[: match.start()]} {text[match.end() :]}".split())
