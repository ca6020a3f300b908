"""A large model comes in several files, named like `model-00001-of-00003.gguf`."""

import re

PART = re.compile(r"(?P<stem>.*)-\d{5}-of-(?P<count>\d{5})\.gguf")


def parts_of(name: str) -> list[str]:
    """Every file of the model that this one belongs to, in order. llama.cpp is given the first."""
    match = PART.fullmatch(name)
    if match is None or not int(match["count"]):
        return [name]
    names = []
    for number in range(1, int(match["count"]) + 1):
        names.append(f"{match['stem']}-{number:05}-of-{match['count']}.gguf")
    return names
