"""Tells from a file's content what it is, and how to import it."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import partial
from itertools import islice
from typing import Any

from abm.cards import Card
from abm.portable import adopt_card
from archive import layout, limits, restoring
from archive.bundles import CHATS, MANIFEST, File
from archive.models import Format
from archive.readers import chats, jsonstream, notes, pictures, sheets, threads
from core.errors import InvalidError
from core.foreign import plain
from core.ledger import Step
from curiosity.portable import Settings, apply_settings
from engines.text.decoding import decode
from interests import files as interest_files
from interests.formats import GraphFile, is_listing, read_listing

# Text alone can be taken for something else, so these are the formats that a person can name.
TEXT_FORMATS = [Format.NOTES, Format.FACTS, Format.INTERESTS]
TELLING_KEYS = {
    Format.CARD: {"personality", "firstmes", "mesexample", "scenario"},
    Format.GRAPH: {"concepts"},
    Format.CURIOSITY: set(map(plain, Settings.model_fields)),
}
LOOKED_AT = 100
FENCED = re.compile(r"```(?:json|csv|tsv|markdown|md|text)?\n((?:(?!\n```).)*)\n```", re.DOTALL)


@dataclass(frozen=True)
class Plan:
    """Listing the steps reads and checks the whole file, and changes nothing until they are called."""

    format: Format
    steps: Callable[[], Iterator[Step]]


def recognise(files: list[File], zone: tzinfo, read_as: str = "") -> Plan:
    if len(files) > 1 and files[0].name == MANIFEST:
        return Plan(Format.KITH, partial(restoring.steps, files))
    if len(files) == 1:
        return _plan(files[0], zone, read_as)

    def plans() -> Iterator[Plan]:
        for file in files:
            try:
                yield _plan(file, zone, read_as)
            except InvalidError as refusal:
                if CHATS.fullmatch(file.name.lower()) and not isinstance(refusal, NoChatsError):
                    raise
                # One odd file should not keep out a folder of notes.
                yield _single(Format.NOTES, threads.Skip(file.path, str(refusal).replace(file.name, "It", 1)))

    return Plan(next(plans()).format, lambda: (step for plan in plans() for step in plan.steps()))


class NoChatsError(InvalidError):
    pass


def _plan(file: File, zone: tzinfo, read_as: str) -> Plan:
    head = file.head()
    if head.startswith(pictures.SIGNATURE):
        card = pictures.card_in(file.whole(limits.ONE_ITEM))
        return _card(jsonstream.whole(File(f"The card in {file.name}", len(card), lambda: io.BytesIO(card))))
    if head.startswith(b"%PDF"):
        raise InvalidError(f"{file.name} is a PDF, so add it to a project instead.")
    if not read_as and (bracket := jsonstream.opening(head)):
        return _chats(file, "item") if bracket == "[" else _object(file)
    if decode(head) is None or (text := decode(file.whole(limits.TEXT))) is None:
        raise InvalidError(f"{file.name} is not text, JSON, a zip or a PNG card, so check that it is the right file.")
    if not text.strip():
        raise InvalidError(f"{file.name} is empty, so check that it was saved or downloaded in full.")
    if not read_as and (fenced := FENCED.fullmatch(text.strip())):  # As it was copied from a chat.
        inside = fenced[1].encode()
        return _plan(replace(file, size=len(inside), open=lambda: io.BytesIO(inside)), zone, read_as)
    return _text(file, text.lstrip("\ufeff"), zone, read_as)


def _chats(file: File, prefix: str) -> Plan:
    kind = next(filter(None, map(chats.format_of, islice(jsonstream.items(file, prefix), LOOKED_AT))), None)
    if kind is None:
        raise NoChatsError(f"{file.name} holds no ChatGPT or Claude conversations, so check that it is the right file.")
    return Plan(kind, lambda: threads.steps(chats.read(jsonstream.items(file, prefix))))


def _object(file: File) -> Plan:
    if key := jsonstream.list_named(file, "conversations"):
        return _chats(file, f"{key}.item")
    data = jsonstream.whole(file)
    if chats.format_of(data):
        return _chats(file, "")
    given = {plain(key): value for key, value in data.items()}
    if "datafiles" in given:
        raise InvalidError(f"{file.name} only lists Claude's download, so fetch the conversations zip that it names.")
    if given.get("format") == layout.FORMAT:
        raise InvalidError(f"{file.name} is one part of a Kith archive, so import the whole zip or folder.")
    kinds = [kind for kind, keys in TELLING_KEYS.items() if keys & set(given)]
    if len(kinds) > 1:
        names = " or ".join(kind.label.lower() for kind in kinds)
        raise InvalidError(f"{file.name} could be a {names}, so save each in a file of its own.")
    is_bare_card = set(given) == {"name", "description"}
    if kinds == [Format.CARD] or is_bare_card or str(given.get("spec")).lower().startswith("chara_card"):
        return _card(data)
    if kinds == [Format.GRAPH]:
        return _single(Format.GRAPH, partial(interest_files.add_graph, file=GraphFile.read(data)))
    if kinds == [Format.CURIOSITY]:
        return _single(Format.CURIOSITY, partial(apply_settings, given=Settings.read(data)))
    raise InvalidError(
        f"{file.name} is JSON of a kind that Kith does not know, so give an export, a card or an interest graph."
    )


def _card(data: Any) -> Plan:
    card = Card.read(data)
    if not (card.data or card).model_dump(exclude_defaults=True):
        raise InvalidError("The character card is blank, so check that it is the right file.")
    return _single(Format.CARD, partial(adopt_card, card=card))


def _text(file: File, text: str, zone: tzinfo, read_as: str) -> Plan:
    header = sheets.find_header(text)
    kind = read_as or _guess(file, text, header)
    if kind == Format.FACTS:
        return Plan(Format.FACTS, partial(sheets.steps, text, header or sheets.Header(), zone))
    if kind == Format.NOTES:
        return Plan(Format.NOTES, lambda: threads.steps(notes.read(file, text, zone)))
    listing = read_listing(text)
    if not listing.categories and not listing.history:
        raise InvalidError(f"{file.name} lists no interests, so put keywords under “## Category” headings.")
    return _single(Format.INTERESTS, partial(interest_files.add_listing, listing=listing))


def _guess(file: File, text: str, header: sheets.Header | None) -> Format:
    """The name counts only where the content leaves a doubt."""
    name, start = file.name.lower(), text.lstrip()[:20].lower()
    is_sheet = name.endswith((".csv", ".tsv"))
    if is_listing(text, is_named_so="interests" in name) or name == "user-interests.md":
        return Format.INTERESTS
    if header and (is_sheet or header.known > 1 or sheets.starts_as_list(text)):
        return Format.FACTS
    if header and header.width > 1 and sheets.is_regular(text, header):
        return Format.FACTS
    if header and header.width == 1 and start.startswith("fact"):
        raise InvalidError(f"{file.name} could be notes or a list of facts, so say which (--as notes or --as facts).")
    if is_sheet:
        raise InvalidError(f"{file.name} has no column headed “fact”, so add that heading above the facts.")
    if start.startswith(("<!doctype", "<html", "<?xml")):
        raise InvalidError(f"{file.name} is a web page, so import the export's zip or its conversations.json.")
    if name.endswith(".json") and not start.startswith(("#", "---")):
        raise InvalidError(f"{file.name} is named as JSON but holds no export, so check it or read it as notes.")
    return Format.NOTES


def _single(kind: Format, step: Step) -> Plan:
    return Plan(kind, lambda: iter([step]))
