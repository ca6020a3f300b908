"""What is kept of a passage's wording: one number for its marks, then one for each of its terms."""

import re
import zlib
from enum import IntFlag, auto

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


def code(term: str) -> int:
    return zlib.crc32(term.encode())


def pack(text: str) -> bytes:
    marks = (
        Mark.TIME * mentions_time(text)
        | Mark.NAME * bool(PROPER_NAME.search(text))
        | Mark.FIRST_PERSON * bool(FIRST_PERSON.search(text))
        | Mark.ASKS * ("?" in text or "？" in text)
        | Mark.ENDS_ASKING * is_question(text)
    )
    return np.array([marks, *map(code, passage_terms(text))], dtype=CODE).tobytes()
