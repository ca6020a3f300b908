"""What a text file is, when the person has not said."""

from archive.bundles import File
from archive.models import Format
from archive.readers import calendars, memories, sheets, sillytavern
from core.errors import InvalidError
from interests.formats import is_listing


class ChoiceNeededError(InvalidError):
    """The page and the command each add how to choose."""

    def __init__(self, question: str, *choices: Format) -> None:
        super().__init__(question)
        self.choices = choices


def format_of(file: File, text: str, header: sheets.HeaderRow | None) -> Format:
    """The name counts only where the content leaves a doubt."""
    name, start = file.name.lower(), text.lstrip()[:20].lower()
    is_sheet = name.endswith((".csv", ".tsv"))
    if calendars.is_calendar(text):
        return Format.CALENDAR
    if name.endswith(".jsonl") and sillytavern.is_chat(text):
        return Format.SILLYTAVERN
    if is_listing(text, is_named_so="interests" in name) or name == "user-interests.md":
        return Format.INTERESTS
    if header and (is_sheet or sheets.is_plainly_a_table(text, header)):
        return Format.FACTS
    if not is_sheet and memories.is_list(text, is_named_so="memor" in name):
        return Format.MEMORIES
    if header and not name.endswith((".md", ".markdown")) and sheets.may_be_a_table(text, header):
        raise ChoiceNeededError(
            f"{file.name} could be notes or a list of facts, so say which.", Format.NOTES, Format.FACTS
        )
    if is_sheet:
        raise InvalidError(f"{file.name} has no column headed “fact”, so add that heading above the facts.")
    if start.startswith(("<!doctype", "<html", "<?xml")):
        raise InvalidError(f"{file.name} is a web page, so import the export's zip or its conversations.json.")
    if name.endswith(".json") and not start.startswith(("#", "---")):
        raise InvalidError(f"{file.name} is named as JSON but holds no export, so check it or read it as notes.")
    return Format.NOTES
