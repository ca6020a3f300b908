"""What is kept of a passage's wording: one number for its marks, then one for each of its terms."""

import re
import zlib
from enum import IntFlag, auto
from functools import lru_cache

import numpy as np

from engines.text.dates import mentions_time
from engines.text.sentences import is_question
from engines.text.terms import passage_terms

CODE = np.dtype("<u4")
PROPER_NAME = re.compile(r"\b[a-zà-ÿ]+ [\"“]?[A-ZÀ-Þ][a-zà-ÿ]")
FIRST_PERSON = re.compile(r"\b(?:i|my|we|our|eu|meus?|minhas?|noss[oa]s?)\b", re.IGNORECASE)


class Mark(IntFlag):
    TIME = auto()
    NAME = auto()
    FIRST_PERSON = auto()
    ASKS = auto()
    ENDS_ASKING = auto()


@lru_cache(maxsize=50_000)
def code(term: str) -> int:
    return zlib.crc32(term.encode())


def pack(text: str) -> bytes:
    return _packed(_marks_of(text), passage_terms(text))


def pack_roughly(text: str) -> bytes:
    """Enough to find its words in any language, and several times quicker. `pack` follows once it is embedded."""
    return _packed(Mark(0), passage_terms(text, "english"))


def _marks_of(text: str) -> Mark:
    marks = Mark(0)
    if mentions_time(text):
        marks |= Mark.TIME
    if PROPER_NAME.search(text):
        marks |= Mark.NAME
    if FIRST_PERSON.search(text):
        marks |= Mark.FIRST_PERSON
    if "?" in text or "？" in text:
        marks |= Mark.ASKS
    if is_question(text):
        marks |= Mark.ENDS_ASKING
    return marks


def _packed(marks: Mark, terms: list[str]) -> bytes:
    return np.array([marks, *map(code, terms)], dtype=CODE).tobytes()
