import codecs
import re
from contextlib import suppress

import charset_normalizer

from engines.text.cleaning import storable

# UTF-32 first: its little-endian mark begins with that of UTF-16.
MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    "utf-8-sig": (codecs.BOM_UTF8,),
}
SAMPLE = 4096


def decode(data: bytes, declared: str | None = None) -> str | None:
    """The text of a file in whichever encoding it was saved, with Unix line ends. None if it is binary.

    What the file has `declared` counts only if it is not Unicode, since editors convert a file and leave that.
    """
    encoding = _encoding(data, declared)
    if encoding is None:
        return None
    return storable(data.decode(encoding, errors="replace")).replace("\r\n", "\n").replace("\r", "\n")


def _encoding(data: bytes, declared: str | None) -> str | None:
    for encoding, marks in MARKS.items():
        if data.startswith(marks):
            return encoding
    if 0 in (sample := data[:SAMPLE]):
        # Latin text in unmarked UTF-16 has a zero in every other byte.
        even, odd = (2 * sample[start::2].count(0) / len(sample) for start in (0, 1))
        if max(even, odd) > 0.7 and min(even, odd) < 0.05:
            return "utf-16-le" if odd > even else "utf-16-be"
        return None
    try:
        data.decode()
    except UnicodeDecodeError:
        with suppress(LookupError, UnicodeError):
            # Those who declare Latin-1 mean Windows-1252, and a file that declares Unicode here is wrong.
            if declared and not re.fullmatch("utf.*|iso8859-1", codecs.lookup(declared).name):
                data.decode(declared)
                return declared
        text = data.decode(errors="replace")
        if 4 * text.count("\ufffd") < len(text) - len(text.encode("ascii", "ignore")):
            return "utf-8"  # Cut short, or with a stray byte.
        # Detectors mistake short Western text for its neighbours, so they get only what is clearly not.
        if sum(byte > 127 for byte in sample) < 0.3 * len(sample):
            return "cp1252"
        guess = charset_normalizer.from_bytes(data).best()
        return guess.encoding if guess else None
    return "utf-8"
