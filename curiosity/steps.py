"""Carries out an exploration, one step for each job. The last step makes its note."""

from pydantic import BaseModel

from core import audit
from core.background import jobs
from core.forgetting import still_stand
from core.inference import llm, prompts
from core.search import meaning
from core.search.indexing import index
from core.talk import conversations, markdown
from curiosity import templates
from curiosity.evidence import Evidence, gather
from curiosity.explorations import MIN_BUDGET
from curiosity.findings import ExplorationStep, write_up
from curiosity.models import Exploration, Note
from engines.llm.errors import ModelError, UnavailableError
from engines.llm.request import Request
from engines.text.cleaning import clip, storable

Completion = Exploration.Completion

SAME_FINDING = 0.9


class Finding(BaseModel):
    finding: str
    next: str = ""
    done: bool = False


def advance(run_id: int) -> jobs.Store | None:
    running = Exploration.objects.filter(pk=run_id, status=Exploration.Status.RUNNING)
    if (run := running.first()) is None:
        return None
    steps = [ExplorationStep(**step) for step in run.steps]
    focus = (steps[-1].next if steps else "") or run.topic
    # Later steps are steered by what the person's memories hold, so only their own topic goes to the web.
    evidence = gather(run.user, f"{run.topic} {focus}" if steps else run.topic, run.project, limit=3, web=not steps)
    try:
        found = _look_into(run, focus, steps, evidence)
    except UnavailableError as error:
        if not (error.retry_after and steps) or isinstance(error, llm.NotAgreedError):
            raise
        found = None
    if found and not steps and not storable(found.finding).strip():
        raise ModelError("The model found nothing to say about the topic, so try again or reword it.")

    is_repeat = found is not None and _adds_nothing(found, steps)

    def store() -> None:
        if (current := running.first()) is None:
            return
        taken = list(steps)
        if not still_stand(evidence.memories):  # The step read something that has been forgotten, so take it again.
            completion = ""
        elif is_repeat:
            completion = Completion.NATURAL
        else:
            completion = _record(current, focus, taken, evidence, found)
        if completion:
            _conclude(current, taken, completion)
        else:
            jobs.enqueue("explore", run.user, [run.pk])

    return store


def _look_into(run: Exploration, focus: str, steps: list[ExplorationStep], evidence: Evidence) -> Finding:
    material = [f'- {clue.label}: "{clue.words}"' for clue in evidence.clues]
    findings = [f"- {clip(step.finding, 200)}" for step in steps]
    messages = prompts.dialogue(
        "curiosity",
        "explore",
        topic=run.topic,
        approach=run.template.instruction if run.template else "Say what matters most.",
        material="\n".join(material) or "None.",
        findings="\n".join(findings) or "Nothing.",
        focus=focus,
    )
    return llm.ask(run.user, "exploration", Request(messages, 300, 0.5), Finding)


def _adds_nothing(found: Finding, steps: list[ExplorationStep]) -> bool:
    text = storable(found.finding).strip()
    earlier = [step.finding for step in steps]
    return not text or meaning.closest(text, earlier) >= SAME_FINDING


def _record(
    run: Exploration, focus: str, steps: list[ExplorationStep], evidence: Evidence, found: Finding | None
) -> str:
    """Keep a step, and return how the run ends, if it does."""
    if found is None:
        return Completion.RATE_LIMITED
    text = storable(found.finding).strip()
    sources = [clue.line for clue in evidence.clues]
    steps.append(
        ExplorationStep(
            focus=focus,
            finding=text,
            next=clip(storable(found.next), 100),
            sources=sources,
            web_problem=evidence.web_problem,
        )
    )
    run.steps = [step.model_dump() for step in steps]
    run.save(update_fields=["steps"])
    for memory in evidence.memories:
        run.cite(memory)
    if evidence.rate_limited:
        return Completion.RATE_LIMITED
    if found.done and len(steps) >= MIN_BUDGET:
        return Completion.NATURAL
    return Completion.CAP if len(steps) >= run.budget else ""


def _conclude(run: Exploration, steps: list[ExplorationStep], completion: str) -> None:
    run.note = Note.objects.create(
        user=run.user,
        project=run.project,
        title=f"Findings: {run.topic}",
        text=write_up(run, steps),
        by_hand=True,
    )
    run.message = conversations.announce(run.user, f"I finished exploring “{markdown.escape(run.topic)}”.", run.project)
    run.status, run.completion_type = Exploration.Status.DONE, completion
    run.iterations_vs_budget = len(steps) / run.budget
    written = sum(len(step.finding.encode()) for step in steps)
    run.output_density = written / 1000 / len(steps)
    run.save()
    index(run.user, [run.note])
    templates.rescore(run.template_id)
    audit.record("exploration_completed", run.user, explorationId=run.pk, completionType=completion)
