"""Each person's companion: how it starts out, and the claims that follow from what is really wired in."""

import re

from django.dispatch import Signal
from django.utils.translation import gettext, gettext_noop

from abm.models import ABMItem, Persona
from core.memory_lock import changes_memory
from core.models import Profile, User

Type = ABMItem.Type

NAME = gettext_noop("I am {name}, an AI companion.")
REACH = gettext_noop("I can't browse the web, make calls or send messages to other people.")
REACH_WITH_WEB = gettext_noop(
    "I search the web only for research in the background, and can't make calls or send messages to other people."
)
STARTING = [
    (Type.C_PET, "body", gettext_noop("I have no body, family or pets."), 0.9),
    (Type.C_PET, "reach", REACH, 0.9),
    (Type.VOICE, "length", gettext_noop("I speak warmly and plainly, in a few sentences."), 0.8),
    (Type.POLICY, "", gettext_noop("I never make up things about your life."), 0.8),
    (Type.COMMITMENT, "", gettext_noop("I will tell you when I don't know something."), 0.8),
]
REMEMBERS = gettext_noop("I can remember what you tell me, read your project files and set reminders.")
READS = gettext_noop("I can read your project files and set reminders.")
KITHS_OWN_WORDS = [REACH_WITH_WEB, REMEMBERS, READS, *(text for _, _, text, _ in STARTING)]
# What release 0.1.0 gave every companion, which an archive may still hold.
SUPERSEDED = {
    "I can't browse the web, make calls, send messages or set reminders.": REACH,
    "I can remember what you tell me and read your project files.": REMEMBERS,
    "I can read your project files.": READS,
}

# With `user`. An app above this one answers True if it may search the web for them.
may_search_the_web = Signal()


def persona_of(user: User) -> Persona:
    return Persona.objects.filter(user=user).first() or _create(user)


def abilities(profile: Profile) -> str:
    return REMEMBERS if profile.recall or profile.learns_facts else READS


def reach(user: User) -> str:
    for _, may_search in may_search_the_web.send(None, user=user):
        if may_search:
            return REACH_WITH_WEB
    return REACH


def name_in(claim: str) -> str:
    """Nothing, unless the claim gives it in Kith's own words."""
    before, after = NAME.split("{name}")
    if claim.startswith(before) and claim.endswith(after):
        return claim.removeprefix(before).removesuffix(after)
    return ""


def gives_name(claim: str, name: str) -> bool:
    """As a whole word: “Kith” does not give the name “Kit”."""
    return bool(re.search(rf"(?<![a-z]){re.escape(name)}(?![a-z])", claim))


def translated(claim: str) -> str:
    """In the active language, if it is one of Kith's own."""
    if name := name_in(claim):
        return gettext(NAME).format(name=name)
    return gettext(claim)


@changes_memory
def _create(user: User) -> Persona:
    persona, created = Persona.objects.get_or_create(user=user)
    if created:
        own = [
            (Type.C_PET, "name", NAME.format(name=persona.name), 1.0),
            (Type.TOOLS, "tools", abilities(user.profile), 0.9),
        ]
        claims = []
        for kind, aspect, text, importance in own + STARTING:
            claims.append(ABMItem(user=user, type=kind, aspect=aspect, text=text, importance=importance, by_hand=True))
        ABMItem.objects.bulk_create(claims)
    return persona
