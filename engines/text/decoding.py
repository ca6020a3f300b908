import codecs

import charset_normalizer

from engines.text.cleaning import storable

# UTF-32 first: its little-endian mark begins with that of UTF-16.
MARKS = {
    "utf-32": (codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE),
    "utf-16": (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE),
    "utf-8-sig": (codecs.BOM_UTF8,),
}
SAMPLE = 4096


def decode(data: bytes) -> str | None:
    """The text of a file in whichever encoding it was saved, with Unix line ends. None if it is binary."""
    encoding = _encoding(data)
    if encoding is None:
        return None
    return storable(data.decode(encoding, errors="replace")).replace("\r\n", "\n").replace("\r", "\n")


def _encoding(data: bytes) -> str | None:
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
        # Detectors mistake short Western text for its neighbours, so they get only what is clearly not.
        if sum(byte > 127 for byte in sample) < 0.3 * len(sample):
            return "cp1252"
        guess = charset_normalizer.from_bytes(data).best()
        return guess.encoding if guess else None
    return "utf-8"
