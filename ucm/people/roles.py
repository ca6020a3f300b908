"""What follows from the judge's relations, which are in `Task.RELATION`."""

OTHER, SEVERAL, EX = "other", "several", "ex"
PETS = frozenset({"dog", "cat", "pet"})
# One has many of these, so the bare word points at nobody in particular.
COMMON = frozenset({"friend", "colleague", "neighbour", "cousin"})
# Someone may well be two of these.
ACQUAINTED = frozenset({"friend", "colleague", "boss", "neighbour", "housemate", "partner", EX, OTHER})
# A second name for one of these is more likely a nickname than a second person.
ONLY_ONE = frozenset({"mother", "father", "partner"})
# What these do is often news about the speaker: “My doctor has doubled the dose.”
DECIDING = frozenset({"doctor", "boss", OTHER})
# Each pair can be one person: a child is a son or a daughter, and a partner may become an ex.
ALSO = ({"child", "son"}, {"child", "daughter"}, {"pet", "dog"}, {"pet", "cat"}, {"partner", EX})


def agree(one: str, other: str) -> bool:
    return one == other or {one, other} in ALSO
