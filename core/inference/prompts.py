"""Prompts are text files in each app's `prompts` folder."""

import re
from functools import cache
from importlib.resources import files

from engines.llm.request import Turn, turn


def fill(template: str, **values: str) -> str:
    """Replace each known {name} in one pass. Any other brace, in the template or a value, stays."""
    return re.sub(r"\{(\w+)\}", lambda match: values.get(match[1], match[0]), template)


@cache
def read(app: str, name: str) -> str:
    return (files(app) / "prompts" / f"{name}.txt").read_text(encoding="utf-8").strip()


def dialogue(app: str, name: str, **values: str) -> list[Turn]:
    """A prompt whose turns each begin with a line such as `## user`. Small models learn best from examples."""
    parts = re.split(r"(?m)^## (system|user|assistant)\n", read(app, name))[1:]
    turns = []
    for role, text in zip(parts[::2], parts[1::2], strict=True):
        turns.append(turn(role, fill(text, **values).strip()))
    return turns
