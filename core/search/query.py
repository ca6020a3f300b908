import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

import numpy as np
from django.utils import timezone

from core import runtime
from core.models import IndexState, Kind, Message, Passage, Project, User
from core.search import ranking, shelves
from core.search.ranking import Wanted
from core.search.shelf import Shelf
from engines.encoder import Floats
from engines.errors import NotReadyError
from engines.text.cleaning import fold, storable
from engines.text.dates import asks_when, find_period
from engines.text.terms import query_terms

MAX_QUERY = 1000
MAX_TERMS = 32
# A search finds nothing unless some passage is this relevant; see `Hit.relevance`.
RELATED = 0.2
# A hit must have at least this share of the best one's score.
NEAR_BEST = 0.3
ROLES = {
    Message.Role.USER: r"\b(?:i (?:said?|told|tell|mention\w*|ask\w*|wr[io]te)|eu (?:disse|falei|contei|perguntei))\b",
    Message.Role.ASSISTANT: r"\b(?:you (?:said?|told|tell|mention\w*|suggest\w*|recommend\w*|wr[io]te)"
    r"|voce (?:disse|falou|sugeriu|recomendou)|disseste|sugeriste)\b",
}


@dataclass(frozen=True)
class Hit:
    passage: Passage
    score: float
    # How much the passage by itself has to do with the query: near 0 for unrelated, near 1 for the same.
    relevance: float


@dataclass(frozen=True)
class _Candidate:
    id: int
    score: float
    relevance: float


class Query:
    """A text to search for. It is embedded once, however many searches use it."""

    def __init__(self, user: User, text: str, project: Project | None = None) -> None:
        self.user, self.project = user, project
        self.text = storable(text)[:MAX_QUERY]
        self._revision = IndexState.objects.filter(user=user).values_list("revision", flat=True).first() or 0
        self._vectors: dict[str, Floats] = {}
        try:
            self._embedder = runtime.embedder()
        except NotReadyError:
            self._embedder = None  # type: ignore[assignment]

    def search(
        self,
        kinds: Sequence[str] = Kind.values,
        k: int = 10,
        *,
        exclude: Collection[int] = (),
        floor: float = RELATED,
    ) -> list[Hit]:
        """The best `k` passages, general or of the query's project. `exclude` holds ids of passages."""
        if not self.text.strip():
            return []
        kinds = [kind for kind in kinds if kind != Kind.FACT or self.user.profile.learns_facts]
        while True:
            candidates = [each for kind in kinds for each in self._candidates(kind, k, exclude)]
            candidates = sorted(candidates, key=lambda each: -each.score)[:k]
            if not any(each.relevance >= floor for each in candidates):
                return []
            candidates = [each for each in candidates if each.score >= NEAR_BEST * candidates[0].score]
            ids = [each.id for each in candidates]
            # The shelves only rank. What is shown comes from the database, so nothing deleted ever is.
            found = {p.pk: p for p in Passage.objects.filter(user=self.user, pk__in=ids).defer("embedding", "terms")}
            if len(found) == len(ids):
                return [Hit(found[each.id], each.score, each.relevance) for each in candidates]
            shelves.discard(self.user.pk, [pk for pk in ids if pk not in found])

    def _candidates(self, kind: str, k: int, exclude: Collection[int]) -> list[_Candidate]:
        dimension = self._embedder.dimension if self._embedder else 0
        shelf = shelves.current(self.user.pk, kind, self._revision, dimension)
        visible = shelf.alive & ((shelf.projects == 0) | (shelf.projects == (self.project.pk if self.project else 0)))
        if exclude:
            visible &= ~np.isin(shelf.ids, list(exclude))
        if not visible.any():
            return []
        wanted, topic = self._read(shelf) if kind == Kind.MESSAGE else (Wanted(self._terms(self.text)), self.text)
        scores = ranking.score(shelf, wanted, self._meaning(shelf, topic), visible)
        best = np.argpartition(-scores.rank, min(k, len(visible) - 1))[:k]
        return [
            _Candidate(int(shelf.ids[row]), float(scores.rank[row]), scores.relevance(row))
            for row in best
            if scores.rank[row] > 0
        ]

    def _read(self, shelf: Shelf) -> tuple[Wanted, str]:
        """Take who and when out of the query, and leave what it is about."""
        topic, period = self.text, None
        if found := find_period(topic, timezone.localdate(timezone=self.user.profile.zone)):
            period = self._midnight(found.first), self._midnight(found.last + timedelta(1))
            topic = f"{topic[: found.start]}{topic[found.end :]}"
        folded = fold(topic)
        speakers = {role for role, pattern in ROLES.items() if re.search(pattern, folded)}
        named = {
            name: match.start()
            for name in shelf.names - set(ROLES)
            if (match := re.search(rf"\b{re.escape(fold(name))}\b", folded))
        }
        words = self.text
        if named:
            speakers = {min(named, key=named.__getitem__)}  # type: ignore[arg-type]
            words = re.sub("|".join(rf"\b{re.escape(fold(name))}\b" for name in named), " ", fold(words))
        return Wanted(self._terms(words), frozenset(speakers), period, asks_when(self.text)), topic

    def _meaning(self, shelf: Shelf, text: str) -> Floats:
        if not self._embedder:
            return np.zeros(len(shelf.ids), np.float32)
        if text not in self._vectors:
            self._vectors[text] = self._embedder.query(text)
        return self._embedder.closeness(shelf.similarity(self._vectors[text]))

    def _terms(self, text: str) -> list[frozenset[str]]:
        return query_terms(text)[:MAX_TERMS]

    def _midnight(self, day: date) -> float:
        return datetime.combine(day, time(), self.user.profile.zone).timestamp()
