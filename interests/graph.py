"""Finding, adding, placing and pruning interests."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from django.db.models import Value
from django.db.models.functions import Replace
from django.utils import timezone

from core import audit
from core.errors import InvalidError, NotFoundError
from core.forgetting import take_back
from core.memory_lock import changes_memory
from core.models import User
from engines.text.cleaning import storable
from interests.models import MAX_LABEL, Concept, Edge, Fading, half_life
from interests.names import slug_of, usual_name

SUGGESTED_FROM, PRUNED_BELOW = 0.05, 0.01
PRUNER = "interest-decay"


def find(user: User, name: str) -> Concept | None:
    own, slug = Concept.objects.filter(user=user), slug_of(storable(name))
    spellings = [slug, slug_of(usual_name(name))]
    # With a very short name, an s makes another word: “io” and “ios”.
    if len(slug) > 2:
        spellings.append(f"{slug}s")
    if len(slug) > 3:
        spellings.append(slug.removesuffix("s"))
    for spelling in dict.fromkeys(spellings):
        if concept := own.named(spelling).first():
            return concept
    # "Bird watching" is birdwatching, and "Node.js" is nodejs.
    return own.alias(joined=Replace("slug", Value("-"))).filter(joined=slug.replace("-", "")).first()


def require(user: User, name: str) -> Concept:
    if concept := find(user, name):
        return concept
    raise NotFoundError("There is no such interest, so check its id.")


@changes_memory
def concept_for(user: User, label: str, category: str = "") -> Concept:
    """The concept of that name, made without any weight if there is none."""
    label = checked_label(label)
    if concept := find(user, label):
        return concept
    name = usual_name(label)
    aliases = [slug_of(label)] if name != label else []
    return Concept.objects.create(user=user, slug=slug_of(name), label=name, aliases=aliases, category=category)


@changes_memory
def edge_between(one: Concept, other: Concept) -> Edge:
    source, target = sorted((one, other), key=lambda concept: concept.pk)
    return Edge.objects.get_or_create(user_id=one.user_id, source=source, target=target)[0]


def checked_label(label: str) -> str:
    label = " ".join(storable(label).split())
    if not slug_of(label) or len(label) > MAX_LABEL:
        raise InvalidError(f"An interest's name needs a letter or digit, and has up to {MAX_LABEL} characters.")
    return label


@changes_memory
def add(user: User, label: str, category: str = "") -> Concept:
    """An interest that the person names themselves."""
    concept, now = concept_for(user, label, category), timezone.now()
    concept.weight = max(concept.weight_at(now, half_life(user)), 1)
    concept.weighed_at = concept.last_seen = now
    concept.session_count, concept.by_hand, concept.expired = max(concept.session_count, 1), True, False
    concept.save()
    place(concept)
    return concept


@changes_memory
def place(concept: Concept) -> None:
    """Under the interest that its category names, and over those whose category names it."""
    if concept.category and (parent := find(concept.user, concept.category)) and not would_loop(concept, [parent]):
        concept.broader.add(parent)
    for child in Concept.objects.filter(user=concept.user, category__iexact=concept.label):
        if not would_loop(child, [concept]):
            child.broader.add(concept)


def would_loop(concept: Concept, parents: Iterable[Concept]) -> bool:
    seen: set[int] = set()
    above = {parent.pk for parent in parents}
    while above - seen and concept.pk not in above:
        seen |= above
        above = set(Concept.objects.filter(narrower__in=above).values_list("pk", flat=True))
    return concept.pk in above


@changes_memory
def prune(user: User) -> int:
    """The decay pass. Weights are worked out from the clock, so all it does is drop what has faded away."""
    now, days = timezone.now(), half_life(user)
    # A muted one stays, since it is also the record of a "never", and so does a heading of others.
    once = Concept.objects.filter(user=user, session_count__lte=1, muted=False, narrower=None)
    pruned = 0
    while faded := _faded(once.all(), now, days):
        _drop(user, faded)  # Which may leave a heading empty.
        pruned += len(faded)
    _drop(user, _faded(Edge.objects.filter(user=user), now, days))
    return pruned


def _faded(items: Iterable[Fading], now: datetime, half_life_days: float) -> list[Fading]:
    return [item for item in items if item.weight_at(now, half_life_days) < PRUNED_BELOW]


def _drop(user: User, faded: Sequence[Fading]) -> None:
    """Not through `forget`, which is for what a person asks, and is logged as their doing."""
    for item in faded:
        audit.record("pruned", user, actor=PRUNER, model=item._meta.label_lower, id=item.pk)
    take_back(user, faded)
