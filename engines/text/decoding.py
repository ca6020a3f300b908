import chardet

from engines.text.cleaning import clip, storable
from engines.text.secret_shapes import hide_secrets

# Those that people save files in today. Among all that it knows, the library takes short texts for DOS code pages.
ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "koi8-r", "mac-roman"),
    *("gb18030", "big5", "cp932", "euc-jp", "cp949"),
)


def encoding_of(data: bytes) -> str | None:
    """None if it is binary."""
    return chardet.detect(data, max_bytes=len(data) or 1, include_encodings=ENCODINGS)["encoding"]


def decode(data: bytes, declared: str | None = None) -> str | None:
    """The text of a file, with Unix line ends. None if it is binary.

    `declared` is not needed any more: the library reads what a file says of its own encoding.
    """
    encoding = encoding_of(data)
    if encoding is None:
        return None
    return storable(data.decode(encoding, errors="replace")).replace("\r\n", "\n").replace("\r", "\n")


def describe_guess(data: bytes) -> str:
    """For a report, where the encoding can only be guessed: its name, and the first line that depends on it."""
    encoding = encoding_of(data)
    if encoding is None or encoding.lower().startswith(("utf", "ascii")):
        return ""
    example = ""
    for line in data.decode(encoding, errors="replace").splitlines():
        if not line.isascii():
            example = line
            break
    return f"was read as {encoding}: “{clip(hide_secrets(storable(example[:500])), 60)}”"
