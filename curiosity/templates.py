"""The template library: what each person starts with, which template to try next, and how each has done."""

from functools import partial

import numpy as np
from django.db.models import QuerySet

from core.background import jobs
from core.memory_lock import change_memories, changes_memory
from core.models import Job, User
from core.scoring import bandit
from curiosity.models import Exploration, Question, Template

Purpose = Template.Purpose

STARTING = {
    Purpose.QUESTION: {
        "Origin": "Ask how it began.",
        "Meaning": "Ask why it matters to them.",
        "Change": "Ask how it has changed things for them.",
        "Feeling": "Ask how they feel about it.",
        "Future": "Ask how they would like it to go from here.",
        "Craft": "Ask how they go about it.",
    },
    Purpose.EXPLORATION: {
        "Deep dive": "Explain how it works, one layer deeper each time.",
        "Quick start": "Say what a beginner should do next, concretely.",
        "Comparison": "Compare the main options, and say when each is best.",
        "Pitfalls": "Name a common mistake, and how to avoid it.",
        "Background": "Tell where it came from, and how it developed.",
    },
}
# A template retires once it has had this many trials and is this unlikely to be as good as the best.
FAIR_TRIAL, HOPELESS = 8, 0.02
VARIANT_EVERY = 5


def ensure(user: User) -> None:
    if not Template.objects.filter(user=user).exists():
        _add_starting(user)


@changes_memory
def _add_starting(user: User) -> None:
    for purpose, instructions in STARTING.items():
        for name, instruction in instructions.items():
            Template.objects.get_or_create(user=user, purpose=purpose, name=name, instruction=instruction)


@changes_memory
def set_status(template: Template, status: str) -> None:
    template.status = status
    template.save(update_fields=["status"])


def pick(user: User, purpose: str, rng: np.random.Generator) -> Template | None:
    ensure(user)
    active = list(Template.objects.filter(user=user, purpose=purpose, status=Template.Status.ACTIVE))
    return bandit.choose(active, rng) if active else None


def rescore(*ids: int | None) -> None:
    """Count their results afresh, so that a changed vote or a reopened question takes back what it gave."""
    rows = Template.objects.filter(pk__in=set(filter(None, ids)))
    change_memories(rows.values_list("user", flat=True), partial(_rescore, rows))


def _rescore(rows: QuerySet[Template]) -> None:
    scored = list(rows.prefetch_related("questions", "explorations"))
    tried_before = {template: template.trials for template in scored}
    for template in scored:
        uses: list[Question | Exploration] = [*template.questions.all(), *template.explorations.all()]
        uses.sort(key=lambda use: use.pk)
        verdicts = []
        for use in uses:
            if use.verdict is not None:
                verdicts.append(use.verdict)
        template.trials, template.wins, template.alpha, template.beta = len(verdicts), sum(verdicts), 1, 1
        for won in verdicts:
            template.alpha, template.beta = bandit.updated(template.alpha, template.beta, won)
    # An upsert, since bulk_update takes seconds to write out a thousand rows.
    scores = ["trials", "wins", "alpha", "beta"]
    Template.objects.bulk_create(scored, update_conflicts=True, unique_fields=["id"], update_fields=scores)
    for template in scored:
        if template.purpose == Purpose.EXPLORATION:
            _retire_losers(template.user)
            if template.trials > tried_before[template] and template.trials % VARIANT_EVERY == 0:
                jobs.enqueue("variant", template.user, [template.pk], Job.Priority.BULK)


def _retire_losers(user: User) -> None:
    active = list(Template.objects.filter(user=user, purpose=Purpose.EXPLORATION, status=Template.Status.ACTIVE))
    rng = np.random.default_rng(0)
    rates = {}
    for template in active:
        losses = template.trials - template.wins
        rates[template] = rng.beta(template.wins + 1, losses + 1, 2000)
    for template in active:
        chance = min(float(np.mean(rates[template] >= rate)) for rate in rates.values())
        if template.trials >= FAIR_TRIAL and chance < HOPELESS:
            Template.objects.filter(pk=template.pk).update(status=Template.Status.RETIRED)
