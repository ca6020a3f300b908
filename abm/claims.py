"""Every change to a claim. Opposite claims are never both active, unless the person says that they are not opposite."""

from functools import partial

from django.utils import timezone

from abm import canon, comparison
from abm.extraction import UNASKED, FoundClaim
from abm.models import GOES_AGAINST, MAX_LENGTH, ABMItem
from abm.persona import NAME, gives_name, name_in, persona_of
from core import audit
from core.errors import InvalidError
from core.forgetting import take_back
from core.memory_lock import change_memory, changes_memory
from core.models import Message, User
from engines.text.cleaning import clip, storable

Status = ABMItem.Status

# Above the canon's bar for all but style, so that what the companion says of itself leads its next prompt.
LEARNED_IMPORTANCE, STYLE_IMPORTANCE = 0.75, 0.6
REQUESTED_IMPORTANCE = 0.85
REINFORCEMENT = 0.05
PRUNE_BELOW = 0.4


@changes_memory
def add(user: User, kind: str, text: str, importance: float = 0.8, stability: float = 0.8) -> ABMItem:
    """A claim given by the person. It revises the learned claims that it goes against, and waits to replace others."""
    text = checked_text(text)
    persona_of(user)
    active = list(ABMItem.objects.filter(user=user).active())
    claim = comparison.with_same_words(text, active)
    if claim:
        claim.by_hand, claim.importance = True, max(claim.importance, importance)
        _reinforce(claim)
    else:
        waiting = ABMItem.objects.filter(user=user, text=text, by_hand=True).to_review().first()
        claim = waiting or ABMItem(user=user, type=kind, text=text, by_hand=True)
        claim.importance, claim.stability = importance, stability
        _activate(claim)
    canon.rebuild(user)
    return claim


def learn(found: FoundClaim, reply: Message) -> None:
    """A claim made in a reply. It never overrules one that stands."""
    change_memory(reply.user_id, partial(_learn, found, reply))


def _learn(found: FoundClaim, reply: Message) -> None:
    known = list(ABMItem.objects.filter(user=reply.user).exclude(status__in=[Status.EXPIRED, Status.REVISED]))
    active = [each for each in known if each.status == Status.ACTIVE]
    if claim := comparison.restated(found.text, known):
        is_first_here = not claim.sources.filter(message__conversation=reply.conversation).exists()
        if claim.cite(reply, found.text):
            _reinforce(claim)
            waits = (claim.status, claim.reason) == (Status.REVIEW, UNASKED)
            if waits and is_first_here and not comparison.conflicts(claim.text, active):
                claim.status, claim.reason = Status.ACTIVE, ""
                claim.save(update_fields=["status", "reason"])
                canon.rebuild(reply.user)
        return
    opposed = comparison.conflicts(found.text, active)
    doubt = GOES_AGAINST.format(opposed[0][0]) if opposed else found.doubt
    claim = ABMItem.objects.create(
        user=reply.user,
        type=found.type,
        text=found.text,
        status=Status.REVIEW if doubt else Status.ACTIVE,
        reason=doubt,
        importance=STYLE_IMPORTANCE if found.type == ABMItem.Type.VOICE else LEARNED_IMPORTANCE,
        stability=0.5,
        confidence=found.confidence,
    )
    claim.cite(reply, found.text)
    audit.record("claim_learned", reply.user, claimId=claim.pk, status=claim.status)


@changes_memory
def revise(old: ABMItem, text: str, reason: str) -> ABMItem:
    """Put new words in a claim's place, keeping the chain."""
    kept = {name: getattr(old, name) for name in ("user", "type", "importance", "stability", "pinned", "aspect")}
    new = ABMItem(**kept, text=checked_text(text), revises=old, reason=reason, by_hand=True)
    if new.aspect == "tools":  # No longer Kith's own account of what is wired in.
        new.aspect = ""
    _end(old, Status.REVISED)
    _activate(new)
    canon.rebuild(old.user)
    return new


@changes_memory
def adopt_style(request: Message, aspect: str, text: str) -> None:
    """A manner of speaking that the person asked for. It rests on their words, and goes with them."""
    persona_of(request.user)
    same_aspect = ABMItem.objects.filter(user=request.user, aspect=aspect)
    if same_aspect.filter(sources__message=request).exists():  # Only being answered again, maybe after Undo.
        return
    claim = same_aspect.filter(text=text, status__in=[Status.ACTIVE, Status.REVIEW]).first()
    if claim is None:
        reason = f"You asked for it on {timezone.localdate(request.at, request.user.profile.zone)}."
        claim = ABMItem(user=request.user, type=ABMItem.Type.VOICE, aspect=aspect, text=text, reason=reason)
        claim.importance = REQUESTED_IMPORTANCE
        _activate(claim)
        canon.rebuild(request.user)
    claim.cite(request, clip(request.text, 200))


@changes_memory
def undo(claim: ABMItem) -> None:
    """Take back a revision."""
    if claim.status == Status.ACTIVE:
        _end(claim, Status.REJECTED)
        if claim.revises:
            _activate(claim.revises)
        canon.rebuild(claim.user)


@changes_memory
def set_aside(reply: Message) -> None:
    """A reply that is being regenerated must not bind the new one. Its claims are learned again if it stays."""
    for claim in list(ABMItem.objects.filter(sources__message=reply, by_hand=False).active()):
        claim.sources.filter(message=reply).delete()
        if not claim.sources.exists():
            take_back(reply.user, [claim])


def leave_chain(claim: ABMItem, *, restore: bool) -> None:
    """Called as a claim is about to be deleted. If the words that asked for it were taken back, so is it."""
    claim.refresh_from_db()
    claim.revisions.update(revises=claim.revises)
    quoting = ABMItem.objects.filter(user=claim.user_id, reason=GOES_AGAINST.format(claim))
    quoting.update(reason="It went against a claim that has been forgotten.")
    canon.strike(claim)
    if restore and claim.status == Status.ACTIVE and claim.revises:
        _end(claim, Status.REJECTED)
        _activate(claim.revises)
        canon.rebuild(claim.user)


@changes_memory
def mark_right(claim: ABMItem) -> None:
    """If it was marked as going against another, this is the person's word that the other may go."""
    agreed = claim.opposed_text
    _end_later_wordings(claim)
    _vouch_for(claim)
    _activate(claim, agreed)
    _take_name_from(claim)
    canon.rebuild(claim.user)


def _take_name_from(claim: ABMItem) -> None:
    """When an earlier name comes back, the companion's settings follow."""
    persona = persona_of(claim.user)
    if claim.aspect != "name":
        return
    if name := name_in(claim.text):
        persona.name = name
        persona.save(update_fields=["name"])
    elif not gives_name(claim.text, persona.name):
        raise InvalidError("That is an earlier name. To bring it back, change the name under Companion.")


@changes_memory
def keep_both(claim: ABMItem) -> None:
    """It does not go against the claim that it was waiting to replace."""
    _vouch_for(claim)
    claim.status = Status.ACTIVE
    claim.save()
    audit.record("claim_activated", claim.user, actor="person", claimId=claim.pk)
    canon.rebuild(claim.user)


def _end_later_wordings(claim: ABMItem) -> None:
    for later in claim.revisions.filter(pk__gt=claim.pk):
        if later.status == Status.ACTIVE:
            _end(later, Status.REVISED)
        _end_later_wordings(later)


def _vouch_for(claim: ABMItem) -> None:
    claim.confidence, claim.by_hand, claim.reinforced_at = 1, True, timezone.now()
    if claim.status == Status.REVIEW or claim.opposed_text:
        claim.reason = ""
    claim.importance = max(claim.importance, 0.8)


@changes_memory
def retire(claim: ABMItem, status: str = Status.EXPIRED) -> None:
    """Expire a claim, or mark it wrong. One marked wrong is not learned again."""
    _end(claim, status)
    canon.rebuild(claim.user)


@changes_memory
def rename(user: User, name: str) -> None:
    name = " ".join(storable(name).split())
    if not 0 < len(name) <= 40:
        raise InvalidError("A companion's name has 1 to 40 characters.")
    persona = persona_of(user)
    old_name, persona.name = persona.name, name
    persona.save(update_fields=["name"])
    claim = ABMItem.objects.filter(user=user, aspect="name").active().first()
    if name == old_name:
        return
    if claim is None:
        text = NAME.format(name=name)
        _activate(ABMItem(user=user, type=ABMItem.Type.C_PET, aspect="name", text=text, importance=1, by_hand=True))
        canon.rebuild(user)
        return
    before, found, after = claim.text.partition(f" {old_name}")  # The person may have reworded the rest.
    revise(claim, f"{before} {name}{after}" if found else NAME.format(name=name), "You renamed it.")


@changes_memory
def reflect(user: User) -> int:
    """Prune the claims that have faded, and rebuild the canon if it is due. Returns how many were pruned."""
    now = timezone.now()
    loose = ABMItem.objects.filter(user=user, pinned=False, status__in=[Status.ACTIVE, Status.REVIEW])
    pruned = 0
    for claim in loose:
        if claim.importance_at(now) < PRUNE_BELOW:
            _end(claim, Status.EXPIRED)
            pruned += 1
    if canon.is_due(user):
        canon.rebuild(user)
    return pruned


def checked_text(text: str) -> str:
    if not any(character.isalnum() for character in text):
        raise InvalidError("A claim needs some words.")
    return clip(storable(text), MAX_LENGTH)


def _activate(claim: ABMItem, agreed: str = "") -> None:
    """It waits instead if it goes against a protected claim, other than the one whose end the person `agreed` to."""
    same_aspect, agreed_to_end, others = [], [], []
    for other in ABMItem.objects.filter(user=claim.user).active().exclude(pk=claim.pk):
        # To ask for another name or manner of speaking is to ask that the old one go.
        if claim.aspect and other.aspect == claim.aspect:
            same_aspect.append(other)
        elif other.text == agreed:
            agreed_to_end.append(other)
        elif _may_go_against(claim, other):
            others.append(other)
    protected, unprotected = [], []
    for other in comparison.opposed(claim.text, others):
        if other.is_protected:
            protected.append(other)
        else:
            unprotected.append(other)
    if protected and not agreed:
        claim.status, claim.reason = Status.REVIEW, GOES_AGAINST.format(protected[0])
        claim.save()
        return
    rivals = same_aspect + agreed_to_end + unprotected
    for other in rivals:
        _end(other, Status.REVISED)
        if claim.revises is None and (claim.pk is None or other.pk < claim.pk):
            claim.revises, claim.reason = other, claim.reason or "You set down the opposite."
    claim.status = Status.ACTIVE
    claim.save()
    audit.record("claim_activated", claim.user, actor="person", claimId=claim.pk)


def _may_go_against(claim: ABMItem, other: ABMItem) -> bool:
    """A name or a manner of speaking changes nothing else, whatever the judge may think."""
    if claim.aspect == "name" or (claim.aspect and claim.type == ABMItem.Type.VOICE):
        return not other.aspect and other.type == claim.type
    return True


def _reinforce(claim: ABMItem) -> None:
    claim.importance = min(claim.importance + REINFORCEMENT, 1)
    claim.confidence += (1 - claim.confidence) / 2
    claim.reinforced_at = timezone.now()
    claim.save()


def _end(claim: ABMItem, status: str) -> None:
    claim.status = status
    claim.save(update_fields=["status"])
    audit.record(f"claim_{status}", claim.user, claimId=claim.pk)
