"""What the researcher and the explorations read: memories, project files and, where allowed, the web."""

from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache

from django.conf import settings
from django.utils import timezone

from core.models import Kind, Message, Owned, Project, TrustLevel, User
from core.search.query import Query
from core.talk import markdown
from core.talk.reading import without_secrets
from curiosity.models import Preferences
from engines import web_search
from engines.text.cleaning import clip

RELEVANT = 0.25


@dataclass(frozen=True)
class Clue:
    label: str
    words: str
    url: str
    memory: Owned | None = None  # None for the web.

    @property
    def line(self) -> str:
        return f"- [{markdown.escape(self.label)}](<{self.url}>): {markdown.escape(self.words)}"


@dataclass(frozen=True)
class Evidence:
    clues: list[Clue]
    web_problem: str = ""
    rate_limited: bool = False

    @property
    def memories(self) -> list[Owned]:
        return [clue.memory for clue in self.clues if clue.memory]


def gather(user: User, topic: str, project: Project | None = None, *, limit: int = 5, web: bool = True) -> Evidence:
    """With `web`, the topic may leave this machine. Nothing else does."""
    evidence = Evidence(_remembered(user, topic, project)[:limit])
    if not web or Preferences.of(user).research_mode != Preferences.Research.WEB:
        return evidence
    if reason := _reason_to_stay_local(user):
        return replace(evidence, web_problem=reason)
    try:
        pages = _search(settings.KITH_SEARXNG_URL, without_secrets(topic), timezone.localdate())
    except web_search.SearchError as error:
        return replace(evidence, web_problem=str(error), rate_limited=isinstance(error, web_search.RateLimitedError))
    from_the_web = [Clue(page.title, page.excerpt, page.url) for page in pages]
    return Evidence(evidence.clues + from_the_web)


def may_use_the_web(user: User) -> bool:
    return not _reason_to_stay_local(user) and Preferences.of(user).research_mode == Preferences.Research.WEB


@lru_cache(maxsize=32)
def _search(url: str, topic: str, day: date) -> list[web_search.Page]:
    """Kept for the day, or a step that waits for the model would search again with each try."""
    return web_search.search(url, topic)


def _reason_to_stay_local(user: User) -> str:
    if not user.profile.is_trusted_to(TrustLevel.SUPERVISED_AUTO):
        return "Web research needs the trust level supervised_auto or higher."
    return "" if settings.KITH_SEARXNG_URL else "Web research needs KITH_SEARXNG_URL."


def _remembered(user: User, topic: str, project: Project | None) -> list[Clue]:
    kinds = [Kind.FACT, Kind.DOCUMENT]
    if user.profile.recall:
        kinds.append(Kind.MESSAGE)
    clues: dict[str, Clue] = {}  # By their words, since a fact often repeats its message.
    for hit in Query(user, topic, project).search(kinds, 20):
        passage, item = hit.passage, hit.passage.item
        is_unfit = isinstance(item, Message) and (item.outdated or item.role != Message.Role.USER)
        if item and hit.relevance >= RELEVANT and not is_unfit:
            label = passage.title or f"You, {passage.at.astimezone(user.profile.zone):%-d %b %Y}"
            words = clip(without_secrets(passage.text[:400]), 300)
            clues.setdefault(words, Clue(label, words, item.get_absolute_url(), item))
    return list(clues.values())
