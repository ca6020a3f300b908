"""The time zones that a text names, by the places in the time zone database."""

from collections import defaultdict
from zoneinfo import ZoneInfo, available_timezones

from engines.loading import loaded_once
from engines.text.cleaning import fold

LONGEST_PLACE = 3  # In words.
# These end the names of some zones, and are no places.
NO_PLACES = ("factory", "general", "center", "east", "west", "north", "south", "wake", "easter", "christmas", "reunion")


def zones_named_in(text: str) -> list[ZoneInfo]:
    words = [word.strip(".,;:!?()") for word in fold(text).split()]
    names = []
    for length in range(1, LONGEST_PLACE + 1):
        for start in range(len(words) - length + 1):
            names += _zones_by_place().get(" ".join(words[start : start + length]), [])
    return [ZoneInfo(name) for name in names]


@loaded_once
def _zones_by_place() -> dict[str, list[str]]:
    zones = defaultdict(list)
    for name in available_timezones():
        place = fold(name.rpartition("/")[2].replace("_", " "))
        # A bare abbreviation, such as EST or MET, is as often a word.
        if place not in NO_PLACES and not name.isupper():
            zones[place].append(name)
    return dict(zones)
