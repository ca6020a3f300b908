from ucm.models.facts import HALF_LIFE_DAYS, MAX_LENGTH, FactQuerySet, UserFact
from ucm.models.people import Mention, Person

__all__ = ["HALF_LIFE_DAYS", "MAX_LENGTH", "FactQuerySet", "Mention", "Person", "UserFact"]
