"""Cuts text into sentences without losing a character, also while it is still arriving."""

import re
from collections.abc import Iterable, Iterator

import sentencex

from engines.text.language import code_of

FENCE = re.compile(r"[ \t]*(```|~~~)")  # Inside a list it is indented.
BOUNDARY = re.compile(r"[.!?…]+[\"'”’)\]*_]*[ \t]+|[。！？]+(?=[^。！？])|\n")
LIST_NUMBER = re.compile(r"\W*\d+\.[ \t]+")
NEXT_WORD = re.compile(r"\W*\w+\W")
# After an abbreviation or an initial, the library takes a name for more of the same sentence.
ANY_NAME = "Reis "
CODE_BLOCK = re.compile(r"(?ms)```[^`\n]+```|^[ \t]*(```|~~~).*?(?:^[ \t]*\1[^\n]*$|\Z)")
# Text with no sentence end is let through at a space once this much has gathered.
LONGEST = 600


def stream_sentences(chunks: Iterable[str]) -> Iterator[str]:
    """Yield each sentence, with its trailing space, as soon as it is known to be whole. Code goes by lines."""
    pending, in_code = "", False
    for chunk in chunks:
        pending += chunk
        while end := _first_end(pending, in_code):
            sentence, pending = pending[:end], pending[end:]
            in_code ^= is_fence(sentence)
            yield sentence
    if pending:
        yield pending


def split_sentences(text: str) -> list[str]:
    sentences = []
    for piece in stream_sentences([text]):
        if sentence := piece.strip():
            sentences.append(sentence)
    return sentences


def is_fence(line: str) -> bool:
    """Whether a line opens or closes a code block. "```ls```" does neither."""
    return bool(FENCE.match(line)) and "```" not in line.lstrip(" \t`")


def code_blocks(text: str) -> list[tuple[int, int]]:
    """Where each starts and ends. Code within a line is part of its sentence."""
    return [block.span() for block in CODE_BLOCK.finditer(text)]


def without_code(text: str) -> str:
    return re.sub(r"`[^`\n]+`", " ", CODE_BLOCK.sub(" ", text))


def _first_end(text: str, in_code: bool) -> int:
    if in_code or FENCE.match(text):
        return text.find("\n") + 1
    for boundary in BOUNDARY.finditer(text, 0, LONGEST):
        if boundary[0].rstrip() != "." or _ends_at_full_stop(text[: boundary.end()], text[boundary.end() :]):
            return boundary.end()
    return (text.rfind(" ", 0, LONGEST) + 1 or LONGEST) if len(text) > LONGEST else 0


def _ends_at_full_stop(head: str, rest: str) -> bool:
    if LIST_NUMBER.fullmatch(head):
        return False
    following = NEXT_WORD.match(rest)
    # Only a doubtful stop has to wait for the next word.
    return _breaks(head, ANY_NAME) or bool(following and _breaks(head, following[0]))


def _breaks(head: str, following: str) -> bool:
    last_sentence = sentencex.segment(code_of(head), head + following)[-1]
    return len(last_sentence.strip()) <= len(following)


def is_question(text: str) -> bool:
    """By its last mark alone."""
    return text.endswith(("?", "？"))
