"""What a person does to their interests."""

from collections.abc import Sequence
from functools import partial

from django.db.models import Q

from core import audit
from core.errors import InvalidError
from core.memory_lock import change_memory, changes_memory
from interests.graph import checked_label, edge_between, would_loop
from interests.models import Concept, Edge, Fading, half_life
from interests.names import slug_of

NOTHING_TO_MERGE = "To merge, choose two or more interests."


@changes_memory
def mute(concept: Concept, muted: bool = True) -> None:
    concept.muted = muted
    concept.save(update_fields=["muted"])
    _record(concept, "muted" if muted else "unmuted")


@changes_memory
def expire(concept: Concept) -> None:
    concept.expired = True
    concept.save(update_fields=["expired"])
    _record(concept, "expired")


def check_name_is_free(concept: Concept, name: str) -> None:
    if Concept.objects.filter(user=concept.user).named(slug_of(name)).exclude(pk=concept.pk).exists():
        if concept.pk is None:
            raise InvalidError(f"You already have an interest called “{name}”.")
        raise InvalidError(f"Another interest is called “{name}”, so merge the two instead.")


@changes_memory
def rename(concept: Concept, label: str) -> None:
    """The old name stays as an alias, so that saying it again does not start a new concept."""
    check_name_is_free(concept, label := checked_label(label))
    concept.aliases = sorted({*map(slug_of, concept.aliases), concept.slug} - {slug_of(label), ""})
    concept.label, concept.slug = label, slug_of(label)
    concept.save()


@changes_memory
def set_broader(concept: Concept, parents: Sequence[Concept]) -> None:
    if would_loop(concept, parents):
        raise InvalidError("An interest cannot be placed under itself or one of its narrower interests.")
    concept.broader.set(parents)


def merge(group: Sequence[Concept]) -> Concept:
    """Fold the others into the first, with their weights, links, sources and names."""
    if not group:
        raise InvalidError(NOTHING_TO_MERGE)
    return change_memory(group[0].user_id, partial(_merge, [concept.pk for concept in group]))


def _merge(ids: list[int]) -> Concept:
    stored = Concept.objects.in_bulk(ids)
    if len(stored) < 2:
        raise InvalidError(NOTHING_TO_MERGE)
    kept, *others = [stored[pk] for pk in dict.fromkeys(ids) if pk in stored]
    for other in others:
        for edge in Edge.objects.filter(Q(source=other) | Q(target=other)):
            if (far := edge.target if edge.source == other else edge.source) != kept:
                _absorb(edge_between(kept, far), edge)
        kept.related.add(*other.related.exclude(pk__in=[kept.pk, other.pk]))
        parents, children = list(other.broader.all()), list(other.narrower.all())
        other.broader.clear()  # A path through it would look like a loop.
        new_parents = [parent for parent in parents if not would_loop(kept, [parent])]
        kept.broader.add(*new_parents)
        new_children = [child for child in children if not would_loop(child, [kept])]
        kept.narrower.add(*new_children)
        kept.aliases = sorted({*kept.aliases, *other.aliases, other.slug})
        kept.alpha, kept.beta = kept.alpha + other.alpha - 1, kept.beta + other.beta - 1
        kept.muted, kept.expired = kept.muted or other.muted, kept.expired and other.expired
        other.dependants().update(origin_id=kept.pk)
        _absorb(kept, other)
        other.delete()
    audit.record("interests_merged", kept.user, actor="person", conceptId=kept.pk)
    return kept


def _absorb(kept: Fading, other: Fading) -> None:
    is_new = kept.is_unseen
    latest, days = max(kept.weighed_at, other.weighed_at), half_life(kept.user)
    kept.weight, kept.weighed_at = kept.weight_at(latest, days) + other.weight_at(latest, days), latest
    kept.last_seen = other.last_seen if is_new else max(kept.last_seen, other.last_seen)
    kept.session_count += other.session_count
    kept.by_hand |= other.by_hand
    kept.save()
    for source in other.sources.exclude(message=None):
        kept.sources.get_or_create(message=source.message, defaults={"quote": source.quote})
    if not kept.by_hand and kept.sources.exists():
        kept.recount()  # Two names for it in one conversation and day are one mention.


def _record(concept: Concept, change: str) -> None:
    audit.record(f"interest_{change}", concept.user, actor="person", conceptId=concept.pk)
