"""The character card inside a PNG."""

import base64
import struct
import zlib
from collections.abc import Iterator

from archive import limits
from core.errors import InvalidError, TooLargeError

SIGNATURE = b"\x89PNG\r\n\x1a\n"


def card_in(picture: bytes) -> bytes:
    try:
        texts = dict(_texts(picture))
        if encoded := texts.get(b"ccv3") or texts.get(b"chara"):
            return base64.b64decode(encoded + b"==")
    except (struct.error, zlib.error, ValueError):
        raise InvalidError("The picture is cut off or damaged, so download it again.") from None
    raise InvalidError("The picture holds no character card. Sites often strip it, so download the original.")


def _texts(picture: bytes) -> Iterator[tuple[bytes, bytes]]:
    position, kind = len(SIGNATURE), b""
    while kind != b"IEND":
        length, kind = struct.unpack_from(">I4s", picture, position)
        if kind in (b"tEXt", b"zTXt"):
            name, _, text = picture[position + 8 : position + 8 + length].partition(b"\0")
            if name.lower() in (b"chara", b"ccv3"):
                yield name.lower(), _inflate(text[1:]) if kind == b"zTXt" else text
        position += length + 12


def _inflate(data: bytes) -> bytes:
    text = zlib.decompressobj().decompress(data, limits.TEXT + 1)
    if len(text) > limits.TEXT:
        raise TooLargeError(f"The picture's card unpacks to over {limits.TEXT // limits.MB} MB, which no card does.")
    return text
