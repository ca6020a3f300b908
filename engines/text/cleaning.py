import re
import unicodedata

UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f]")
ACCENTS = re.compile("[\u0300-\u036f]")


def storable(text: str) -> str:
    """Without what PostgreSQL cannot hold: NUL and lone surrogates."""
    return UNSTORABLE.sub("", text)


def printable(text: str) -> str:
    """Without the control characters that a terminal would obey."""
    return CONTROL.sub("", text)


def fold(text: str) -> str:
    """Lower case, without accents, and with one kind of apostrophe."""
    if text.isascii():
        return text.lower()
    stripped = ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", stripped).replace("’", "'")


def clip(text: str, length: int) -> str:
    """One line of at most `length` characters, cut at a word where there is one."""
    text = " ".join(text.split())
    if len(text) <= length:
        return text
    head = text[:length].rpartition(" ")[0]
    return f"{(head if len(head) > length // 2 else text[: length - 1]).rstrip(' ,;:')}…"
