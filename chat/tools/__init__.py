"""What Kith can look up or do during a turn. A capable model calls these itself; the reader does so for any model."""

from chat.tools import memory, reminders  # noqa: F401  They register themselves.
from chat.tools.registry import declared
from chat.tools.toolbox import Toolbox, can_undo, undo

__all__ = ["Toolbox", "can_undo", "declared", "undo"]
