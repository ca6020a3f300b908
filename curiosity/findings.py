"""What an exploration has found, and the note that is made of it."""

from django.urls import reverse
from pydantic import BaseModel

from core.talk import markdown
from curiosity.explorations import MAX_TOPIC
from curiosity.models import Exploration
from engines.text.cleaning import clip
from engines.text.terms import overlap


class ExplorationStep(BaseModel):
    """One entry of `Exploration.steps`."""

    focus: str
    finding: str
    next: str
    sources: list[str]
    web_problem: str = ""


def write_up(run: Exploration, steps: list[ExplorationStep]) -> str:
    sources = dict.fromkeys(line for step in steps for line in step.sources)
    directions = dict.fromkeys(_direction(run, step.next) for step in steps[-3:] if step.next)
    parts = [
        "## Findings",
        *(markdown.escape(step.finding) for step in steps),
        "## Sources",
        "\n".join(sources) or "None: this is from the model's own knowledge, so check it.",
        *dict.fromkeys(step.web_problem for step in steps),
        "## Next directions",
        "\n".join(directions) or "None.",
    ]
    return "\n\n".join(filter(None, parts))


def _direction(run: Exploration, direction: str) -> str:
    topic = direction if overlap(run.topic, direction) else f"{run.topic}: {direction}"
    query = {"topic": clip(topic, MAX_TOPIC)} | ({"project": run.project.name} if run.project else {})
    return f"- [{markdown.escape(direction)}]({reverse('curiosity:explore', query=query)})"
