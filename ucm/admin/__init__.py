from ucm.admin.facts import FactAdmin
from ucm.admin.people import PersonAdmin

__all__ = ["FactAdmin", "PersonAdmin"]
