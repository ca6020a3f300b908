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
    findings, web_problems = [], []
    sources: list[str] = []
    for step in steps:
        findings.append(markdown.escape(step.finding))
        sources += step.sources
        web_problems.append(step.web_problem)
    directions = []
    for step in steps[-3:]:
        if step.next:
            directions.append(_direction(run, step.next))
    parts = [
        "## Findings",
        *findings,
        "## Sources",
        "\n".join(dict.fromkeys(sources)) or "None: this is from the model's own knowledge, so check it.",
        *dict.fromkeys(web_problems),
        "## Next directions",
        "\n".join(dict.fromkeys(directions)) or "None.",
    ]
    return "\n\n".join(filter(None, parts))


def _direction(run: Exploration, direction: str) -> str:
    topic = direction if overlap(run.topic, direction) else f"{run.topic}: {direction}"
    query = {"topic": clip(topic, MAX_TOPIC)} | ({"project": run.project.name} if run.project else {})
    return f"- [{markdown.escape(direction)}]({reverse('curiosity:explore', query=query)})"
