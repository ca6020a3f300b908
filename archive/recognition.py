"""Tells from a file's content what it is, and how to import it."""

import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import partial
from itertools import chain, islice
from pathlib import PurePosixPath
from typing import Any

from abm.cards import Card
from archive import characters, guessing, layout, limits, restoring
from archive.bundles import CHATS, MANIFEST, File
from archive.models import Format
from archive.readers import calendars, chats, dates, jsonstream, memories, notes, pictures, sheets, sillytavern, threads
from core.errors import InvalidError
from core.models import User
from core.transfer.foreign import plain
from core.transfer.ledger import Step
from curiosity.portable import Settings, apply_settings
from engines.text.decoding import decode, describe_guess
from interests import files as interest_files
from interests.formats import GraphFile, read_listing

# Text alone can be taken for something else, so these are the formats that a person can name.
TEXT_FORMATS = [Format.NOTES, Format.FACTS, Format.INTERESTS, Format.MEMORIES]
TELLING_KEYS = {
    Format.CARD: {"personality", "firstmes", "mesexample", "scenario"},
    Format.GRAPH: {"concepts"},
    Format.CURIOSITY: set(map(plain, Settings.model_fields)),
}
LOOKED_AT = 100
FENCED = re.compile(r"```(?:jsonl?|csv|tsv|markdown|md|text)?\n((?:(?!\n```).)*)\n```", re.DOTALL)


@dataclass(frozen=True)
class ImportPlan:
    """Listing the steps reads and checks the whole file, and changes nothing until they are called."""

    format: Format
    steps: Callable[[], Iterator[Step]]
    # Raises ChoiceNeededError if the person must first agree to what it would replace.
    require_room: Callable[[User], None] = lambda user: None


def recognise(files: list[File], zone: tzinfo, read_as: str = "") -> ImportPlan:
    if len(files) > 1 and files[0].name == MANIFEST:
        return ImportPlan(Format.KITH, partial(restoring.steps, files))
    if read_as == Format.CARD:  # It only says that the card may replace another.
        return replace(recognise(files, zone), require_room=lambda user: None)
    if len(files) == 1:
        return _plan(files[0], zone, read_as)
    day_first = dates.is_day_first(PurePosixPath(file.name).stem for file in files)

    def plans() -> Iterator[ImportPlan]:
        for file in files:
            try:
                yield _plan(file, zone, read_as, day_first)
            except InvalidError as refusal:
                if CHATS.fullmatch(file.name.lower()) and not isinstance(refusal, NoChatsError):
                    raise
                # One odd file should not keep out a folder of notes.
                yield _single(Format.NOTES, threads.Skip(file.path, str(refusal).replace(file.name, "It", 1)))

    def steps() -> Iterator[Step]:
        for plan in plans():
            yield from plan.steps()

    return ImportPlan(next(plans()).format, steps)


class NoChatsError(InvalidError):
    pass


def _plan(file: File, zone: tzinfo, read_as: str, day_first: bool | None = None) -> ImportPlan:
    head = file.head()
    if head.startswith(pictures.SIGNATURE):
        card = pictures.card_in(file.whole(limits.ONE_ITEM))
        return _card(jsonstream.whole(File(f"The card in {file.name}", len(card), lambda: io.BytesIO(card))))
    if head.startswith(b"%PDF"):
        raise InvalidError(f"{file.name} is a PDF, so add it to a project instead.")
    bracket = "" if read_as else jsonstream.opening(head)
    if bracket == "{" and file.size <= limits.ONE_ITEM and sillytavern.is_chat(text := _decoded(file)):
        return _text(file, text, zone, Format.SILLYTAVERN, day_first)
    if bracket:
        return _chats(file, "item") if bracket == "[" else _object(file)

    if decode(head) is None or (decoded := decode(data := file.whole(limits.TEXT))) is None:
        raise InvalidError(f"{file.name} is not text, JSON, a zip or a PNG card, so check that it is the right file.")
    if not decoded.strip():
        raise InvalidError(f"{file.name} is empty, so check that it was saved or downloaded in full.")
    if not read_as and file.name.lower().endswith(".zip"):  # Such as the error page of a link that has expired.
        raise InvalidError(f"{file.name} is not really a zip, so download it again.")
    if not read_as and (fenced := FENCED.fullmatch(decoded.strip())):  # As it was copied from a chat.
        inside = fenced[1].encode()
        return _plan(replace(file, size=len(inside), open=lambda: io.BytesIO(inside)), zone, read_as)
    plan = _text(file, decoded.lstrip("\ufeff"), zone, read_as, day_first)
    if guess := describe_guess(data):
        remark = threads.ReportRemark(
            f"{file.name} {guess}",
            "The encoding of these files was guessed. If a line looks wrong, undo and save it as UTF-8.",
        )
        return replace(plan, steps=lambda: chain(plan.steps(), [remark]))
    return plan


def _decoded(file: File) -> str:
    return (decode(file.whole(limits.ONE_ITEM)) or "").lstrip("\ufeff")


def _chats(file: File, prefix: str) -> ImportPlan:
    kind = next(filter(None, map(chats.format_of, islice(jsonstream.items(file, prefix), LOOKED_AT))), None)
    if kind is None:
        raise NoChatsError(
            f"{file.name} holds no ChatGPT or Claude conversations, nor Open WebUI's, so check that it is the right file."
        )
    return ImportPlan(kind, lambda: threads.steps(chats.read(jsonstream.items(file, prefix))))


def _object(file: File) -> ImportPlan:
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


def _card(data: Any) -> ImportPlan:
    card = Card.read(data)
    if not (card.data or card).model_dump(exclude_defaults=True):
        raise InvalidError("The character card is blank, so check that it is the right file.")
    plan = _single(Format.CARD, partial(characters.take_on, card=card))
    return replace(plan, require_room=partial(characters.require_no_other, card=card))


def _text(file: File, text: str, zone: tzinfo, read_as: str, day_first: bool | None) -> ImportPlan:
    header = sheets.find_header(text)
    kind = read_as or guessing.format_of(file, text, header)
    if kind == Format.FACTS:
        return ImportPlan(Format.FACTS, partial(sheets.steps, text, header or sheets.HeaderRow(), zone))
    if kind == Format.NOTES:
        return ImportPlan(Format.NOTES, lambda: threads.steps(notes.read(file, text, zone, day_first)))
    if kind == Format.SILLYTAVERN:
        return ImportPlan(Format.SILLYTAVERN, lambda: threads.steps(sillytavern.read(file.name, text, zone)))
    if kind == Format.CALENDAR:
        return ImportPlan(Format.CALENDAR, partial(calendars.steps, file.name, text, zone))
    if kind == Format.MEMORIES:
        return ImportPlan(Format.MEMORIES, partial(memories.in_text, text, f"the list of memories “{file.name[:200]}”"))
    listing = read_listing(text)
    if not listing.categories and not listing.history:
        raise InvalidError(f"{file.name} lists no interests, so put keywords under “## Category” headings.")
    return _single(Format.INTERESTS, partial(interest_files.add_listing, listing=listing))


def _single(kind: Format, step: Step) -> ImportPlan:
    return ImportPlan(kind, lambda: iter([step]))
