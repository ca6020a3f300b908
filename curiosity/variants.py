"""The model rewrites a template from its results. The bandit tries it only once a person has approved it."""

from statistics import fmean

from pydantic import BaseModel

from core.background import jobs
from core.inference import llm, prompts
from curiosity.models import Template
from engines.llm.request import Request
from engines.text.cleaning import clip, storable


class Variant(BaseModel):
    instruction: str


def propose(template_id: int) -> jobs.Store | None:
    template = Template.objects.filter(pk=template_id).exclude(variants__status=Template.Status.PROPOSED).first()
    if template is None:
        return None
    usage = []
    for run in template.explorations.all():
        if run.iterations_vs_budget:
            usage.append(run.iterations_vs_budget)
    results = {
        "trials": str(template.trials),
        "wins": str(template.wins),
        "usage": f"{fmean(usage or [0]):.0%}",
    }
    messages = prompts.dialogue("curiosity", "variant", instruction=template.instruction, **results)
    text = clip(storable(llm.ask(template.user, "variant", Request(messages, 120, 0.8), Variant).instruction), 400)
    if not text or Template.objects.filter(user=template.user, instruction__iexact=text).exists():
        return None
    return lambda: template.variants.create(
        user=template.user,
        purpose=template.purpose,
        name=f"{template.name[:60]}, variant {template.variants.count() + 1}",
        instruction=text,
        status=Template.Status.PROPOSED,
    )
