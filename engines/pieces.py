"""A multilingual vocabulary on SentencePiece, which holds it in a fraction of the memory that `tokenizers` takes."""

import base64
import json
from dataclasses import dataclass
from pathlib import Path

from engines.errors import KithError


@dataclass(frozen=True)
class TextPiece:
    """A token, and where in the text it stands."""

    id: int
    start: int
    end: int


def convert(tokenizer: Path, target: Path) -> None:
    """From the tokenizer.json of a Unigram vocabulary. Every token keeps its id."""
    from sentencepiece.sentencepiece_model_pb2 import ModelProto

    settings = json.loads(tokenizer.read_text(encoding="utf-8"))
    if settings["model"]["type"] != "Unigram":
        raise KithError(f"{tokenizer} is no Unigram vocabulary.")
    special = {token["id"] for token in settings["added_tokens"] if token["special"]}
    model = ModelProto()
    for number, (text, score) in enumerate(settings["model"]["vocab"]):
        piece = model.pieces.add(piece=text, score=score)
        if number == settings["model"]["unk_id"]:
            piece.type = piece.UNKNOWN
        elif number in special:
            piece.type = piece.CONTROL
    for step in settings["normalizer"].get("normalizers", [settings["normalizer"]]):
        if step["type"] == "Precompiled":
            model.normalizer_spec.precompiled_charsmap = base64.b64decode(step["precompiled_charsmap"])
    target.write_bytes(model.SerializeToString())


class Vocabulary:
    def __init__(self, path: Path) -> None:
        from sentencepiece import SentencePieceProcessor

        self._processor = SentencePieceProcessor(model_file=str(path))

    def id_of(self, token: str) -> int:
        return int(self._processor.piece_to_id(token))

    def ids(self, text: str) -> list[int]:
        return list(self._processor.encode(text))

    def pieces(self, text: str) -> list[TextPiece]:
        encoded = self._processor.encode(text, return_type="offset_mapping")
        return [TextPiece(number, *place) for number, place in zip(encoded["ids"], encoded["offsets"], strict=True)]
