"""Turns a time phrase that the reader has marked, such as "terça às 14h30", into days, a moment or a rhythm.

The words come from dateparser's language data and CLDR's numerals. A phrase is put word for word into a small
notation ("tuesday at 14:30"), and is read only if nothing of it is left over. dateparser's own parser is not used,
since it guesses: it takes the 6 of "at 6" for June, and drops the hour of "domani alle 18".
"""

from engines.text.times.days import Days, days_of
from engines.text.times.moments import is_understood, moment_in_answer, moment_of, repeat_of

__all__ = ["Days", "days_of", "is_understood", "moment_in_answer", "moment_of", "repeat_of"]
