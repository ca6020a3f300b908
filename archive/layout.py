"""What a Kith archive holds. Each app describes its own part."""

from abm import portable as abm
from archive.keys import KEYS
from core import portable as core
from core.transfer.foreign import Foreign
from core.transfer.tables import Table
from curiosity import portable as curiosity
from documents import portable as documents
from interests import portable as interests
from reminders import portable as reminders
from ucm import portable as ucm

FORMAT, VERSION = "kith-archive", 1
PARTS = [core.PART, documents.PART, ucm.PART, interests.PART, abm.PART, curiosity.PART, reminders.PART, core.POINTERS]
TABLES: list[Table] = []
for _part in PARTS:
    TABLES += _part.tables
BY_NAME = {table.name: table for table in TABLES}
BY_MODEL = {table.model: table for table in TABLES}


class Manifest(Foreign):
    format: str = ""
    version: int = 0
    rows: dict[str, int] = {}
    # The numbers of the messages that were still to be learned from.
    unlearned: list[int] = []


def path_of(table: Table) -> str:
    return f"data/{table.name}.json"


def keys_of(table: Table) -> dict[str, str]:
    """The archive's key for each of the table's fields."""
    return {field: key for key, field in KEYS[table.name].items()}
