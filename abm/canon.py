"""The canon: the claims that matter most, in the few sentences that lead every prompt."""

from django.db.models import Q, QuerySet
from django.utils import timezone

from abm.models import ABMItem, Canon
from abm.persona import REACH, REACH_WITH_WEB, abilities, persona_of, reach
from core import audit
from core.background import jobs
from core.memory_lock import changes_memory
from core.models import Job, User
from engines.llm.request import count_tokens
from engines.text.sentences import split_sentences

KEPT_VERSIONS = 50
MAX_SENTENCES, MAX_TOKENS = 10, 400
HIGH_IMPORTANCE, MANY_NEW = 0.7, 5


def current(user: User) -> Canon:
    canon = Canon.objects.filter(user=user, version=persona_of(user).canon_version).first()
    return rebuild(user) if canon is None or _outdated_abilities(user).exists() else canon


def strike(claim: ABMItem) -> None:
    """Take a claim that is being forgotten out of every version, and leave the rest of each."""
    for version in Canon.objects.filter(user=claim.user_id, pk__in=claim.dependants().values("object_id")):
        version.text = " ".join(version.text.replace(_sentence(claim), "").split())
        version.save(update_fields=["text"])


def is_due(user: User) -> bool:
    """An important claim is new, more than five are, or one that it holds is no longer active."""
    canon = current(user)
    claims = ABMItem.objects.filter(user=user)
    new = claims.active().filter(pk__gt=canon.last_claim_id)
    ended = claims.filter(pk__in=canon.sources.values("origin_id")).exclude(status=ABMItem.Status.ACTIVE)
    return new.filter(importance__gt=HIGH_IMPORTANCE).exists() or new.count() > MANY_NEW or ended.exists()


@changes_memory
def rebuild(user: User) -> Canon:
    """A new version, unless the words are the same."""
    persona = persona_of(user)
    _outdated_abilities(user).filter(aspect="tools").update(text=abilities(user.profile))
    _outdated_abilities(user).filter(aspect="reach").update(text=reach(user))
    active = list(ABMItem.objects.filter(user=user).active())
    chosen = _choose(active)
    text = " ".join(map(_sentence, chosen))
    canon = Canon.objects.filter(user=user, version=persona.canon_version, text=text).first()
    if canon is None:
        persona.canon_version += 1
        persona.save(update_fields=["canon_version"])
        canon = Canon(user=user, version=persona.canon_version, text=text)
        Canon.objects.filter(user=user, version__lte=canon.version - KEPT_VERSIONS).delete()
        audit.record("canon_rebuilt", user, version=canon.version)
        if canon.version > 1:  # The model has to read its prompt again, best before the person next speaks.
            jobs.enqueue("warm", user, [user.pk], Job.Priority.JUST_SAID)
    canon.last_claim_id = max((claim.pk for claim in active), default=0)
    canon.save()
    for claim in chosen:
        canon.cite(claim)
    return canon


def _outdated_abilities(user: User) -> QuerySet[ABMItem]:
    """Those in Kith's own words, which follow the person's switches."""
    kiths_own = Q(aspect="tools") | Q(aspect="reach", text__in=[REACH, REACH_WITH_WEB])
    true_now = [abilities(user.profile), reach(user)]
    return ABMItem.objects.filter(kiths_own, user=user).active().exclude(text__in=true_now)


def _sentence(claim: ABMItem) -> str:
    return claim.text if claim.text[-1] in ".!?…" else f"{claim.text}."


def _choose(claims: list[ABMItem]) -> list[ABMItem]:
    """The best of each type, then the best of the rest, in the order of the types."""
    now = timezone.now()
    ranked = sorted(
        claims, key=lambda claim: (claim.pinned, round(claim.importance_at(now), 2), claim.pk), reverse=True
    )
    leaders = {}
    for claim in reversed(ranked):
        leaders[claim.type] = claim
    naming = [claim for claim in ranked if claim.aspect == "name"]
    chosen, room, sentences = list[ABMItem](), MAX_TOKENS, MAX_SENTENCES
    for claim in dict.fromkeys([*naming, *leaders.values(), *ranked]):
        cost, length = count_tokens(claim.text) + 1, len(split_sentences(claim.text))
        if cost <= room and length <= sentences:
            chosen.append(claim)
            room, sentences = room - cost, sentences - length
    return sorted(chosen, key=lambda claim: (claim.aspect != "name", ABMItem.Type.values.index(claim.type), claim.pk))
