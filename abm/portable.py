"""The companion: in an archive, and from a character card."""

from collections.abc import Iterator, Sequence

from abm import canon, comparison
from abm.cards import UNUSED, Card, claims_in, unknown_macros
from abm.models import GOES_AGAINST, ABMItem, Canon, Echo, GuardIssue, Persona
from abm.persona import KITHS_OWN_WORDS, NAME, SUPERSEDED, persona_of
from core.memory_lock import changes_memory
from core.models import User
from core.transfer.ledger import Ledger
from core.transfer.tables import Part, Table, always
from engines.text.cleaning import clip

Status = ABMItem.Status

MAX_CARD_CLAIMS = 60
OTHER_CARD = "Another character card took its card's place."
# A card's first sentences lead the canon, and its last are still too important to be pruned.
FIRST_IMPORTANCE, LAST_IMPORTANCE = 0.88, 0.5
FACTORY = {NAME.format(name=Persona().name), *KITHS_OWN_WORDS}


def adopt_card(ledger: Ledger, card: Card) -> None:
    """The card's sentences become claims, and revise the learned ones that they go against."""
    user, card = ledger.user, card.data or card
    persona = persona_of(user)
    name = clip(card.nickname or card.name, 40) or persona.name
    known = list(ABMItem.objects.filter(user=user))
    earlier = [claim for claim in known if claim.status == Status.ACTIVE]
    if name != persona.name:
        old_names = [claim for claim in earlier if claim.aspect == "name"]
        claim = ABMItem(type=ABMItem.Type.C_PET, aspect="name", text=NAME.format(name=name), importance=1)
        _add(ledger, claim, old_names[:1])
    ledger.change(persona, name=name)
    rivals = [claim for claim in earlier if claim.aspect not in ("name", "tools")]
    for place, (kind, text) in enumerate(claims_in(card, card.name or name)):
        if place >= MAX_CARD_CLAIMS:
            ledger.report.skip(text, f"A card gives at most {MAX_CARD_CLAIMS} claims.")
        elif same := comparison.with_same_words(text, known):
            if same.reason == OTHER_CARD:  # The person has gone back to this card.
                ledger.change(same, status=Status.ACTIVE, reason="")
            else:
                ledger.found(ABMItem)
        else:
            importance = max(round(FIRST_IMPORTANCE - place / 100, 2), LAST_IMPORTANCE)
            known.append(claim := ABMItem(type=kind, text=text, importance=importance))
            _add(ledger, claim, _to_revise(ledger, claim, _opposed(text, rivals)))
    for field, part in UNUSED.items():
        if getattr(card, field):
            ledger.report.skip(field, f"A card's claims do not come from {part}.")
    for macro in unknown_macros(card):
        ledger.report.skip(macro, "These macros have no lasting value, and were dropped.")
    canon.rebuild(user)


def drop_card(ledger: Ledger, claims: Sequence[ABMItem]) -> None:
    """Its claims become history, and those that they went against are no longer in doubt."""
    for claim in claims:
        for doubted in ABMItem.objects.filter(user=ledger.user, reason=GOES_AGAINST.format(claim)).active():
            ledger.change(doubted, counted=False, reason="")
        ledger.change(claim, status=Status.REVISED, reason=OTHER_CARD)


@changes_memory
def settle(user: User) -> None:
    """Bring the canon level with claims that came or went, under a version that is not taken."""
    if latest := _latest(user):
        Persona.objects.filter(pk=persona_of(user).pk, canon_version__lt=latest).update(canon_version=latest)
        canon.rebuild(user)


def _add(ledger: Ledger, claim: ABMItem, revised: Sequence[ABMItem]) -> None:
    for old in revised:
        ledger.change(old, status=Status.REVISED)
        claim.revises, claim.reason = old, "A character card says otherwise."
    claim.user, claim.by_hand = ledger.user, True
    claim.save()
    ledger.added([claim])


def _to_revise(ledger: Ledger, claim: ABMItem, opposed: Sequence[ABMItem]) -> list[ABMItem]:
    """A protected claim stays, and is marked for the person to decide."""
    unprotected = []
    for old in opposed:
        if not old.is_protected:
            unprotected.append(old)
        elif not old.opposed_text:
            ledger.change(old, counted=False, reason=GOES_AGAINST.format(claim))
            ledger.report.changed["claims that it goes against, which stay until you decide in the admin"] += 1
    return unprotected


def _opposed(text: str, claims: Sequence[ABMItem]) -> list[ABMItem]:
    active = [claim for claim in claims if claim.status == Status.ACTIVE]
    return comparison.opposed(text, active)


def _reconcile(ledger: Ledger) -> None:
    """Where a companion was here already, the archive's claims revise those of its own that they go against."""
    made, active = ledger.made_earlier(ABMItem), ABMItem.objects.filter(user=ledger.user).active()
    if not (ours := list(active.exclude(pk__in=made))):
        return
    for claim in active.filter(pk__in=made):
        same_aspect, own = [], []
        for standing in ours:
            if claim.aspect and standing.aspect == claim.aspect:
                same_aspect.append(standing)
            if standing.text not in FACTORY:
                own.append(standing)
        for old in same_aspect or _to_revise(ledger, claim, _opposed(claim.text, own)):
            ledger.change(old, status=Status.REVISED)
    if made:
        settle(ledger.user)


def _latest(user: User) -> int:
    return Canon.objects.filter(user=user).values_list("version", flat=True).first() or 0


def _keep_counting(persona: Persona) -> None:
    persona.canon_version = max(persona.canon_version, _latest(persona.user))


def _update_claim(claim: ABMItem) -> None:
    if claim.aspect and claim.status == Status.ACTIVE:
        claim.text = SUPERSEDED.get(claim.text, claim.text)
    if claim.opposed_text in SUPERSEDED:  # It names its rival by its words.
        claim.reason = GOES_AGAINST.format(SUPERSEDED[claim.opposed_text])


def _update_canon(version: Canon) -> None:
    if version.version == persona_of(version.user).canon_version:
        for old, new in SUPERSEDED.items():
            version.text = version.text.replace(old, new)


def _pages(user: User) -> Iterator[tuple[str, str]]:
    if persona := Persona.objects.filter(user=user).first():
        current = Canon.objects.filter(user=user).first()
        lines = [f"# {persona}", "", current.text if current else "", ""]
        for claim in ABMItem.objects.filter(user=user):
            lines.append(f"- {claim} ({claim.type}, {claim.status})")
        yield "companion.md", "\n".join(lines)


PART = Part(
    [
        Table("companion", Persona, gives_way=always, adjust=_keep_counting),
        Table(
            "claims",
            ABMItem,
            lambda row: row.aspect if row.aspect == "tools" else row.text,
            gives_way=lambda row: row.text in FACTORY and row.status == Status.ACTIVE,
            adjust=_update_claim,
        ),
        Table("canons", Canon, lambda row: row.version, marks={"last_claim_id": ABMItem}, adjust=_update_canon),
        Table("speech-patterns", Echo, lambda row: row.text),
        Table("guard-issues", GuardIssue, lambda row: (row.claim_id, row.message_id, row.sentence)),
    ],
    _pages,
    _reconcile,
)
