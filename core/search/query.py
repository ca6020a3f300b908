from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.inference import runtime
from core.memory_lock import slow
from core.models import Kind, Passage, Project, User
from core.search import following, parsing, snapshots
from core.search.ranking import Match
from core.search.snapshot import Snapshot
from core.search.subjects import Subjects, subjects_for
from core.search.turns import rank_turns
from engines.encoder import Floats
from engines.errors import NotReadyError
from engines.text.cleaning import storable

MAX_QUERY = 1000
# A search finds nothing unless some passage is this relevant; see `Hit.relevance`.
RELATED = 0.2
# A hit must have at least this share of the best one's score.
NEAR_BEST = 0.3
RANKINGS = {Kind.MESSAGE.value: rank_turns, Kind.FACT.value: Match.as_facts}


@dataclass(frozen=True)
class Hit:
    passage: Passage
    score: float
    # How much the passage by itself has to do with the query: near 0 for unrelated, near 1 for the same.
    relevance: float


@dataclass(frozen=True)
class _Candidate:
    id: int
    kind: str
    score: float
    relevance: float


class Query:
    """A text to search for. It is embedded once, however many searches use it."""

    def __init__(self, user: User, text: str, project: Project | None = None, *, follows_people: bool = True) -> None:
        self.user, self.project = user, project
        self._follows_people = follows_people
        self.text = storable(text)[:MAX_QUERY]
        self._vectors: dict[str, Floats] = {}

    def search(self, kinds: Sequence[str] = Kind.values, k: int = 10, *, floor: float = RELATED) -> list[Hit]:
        """The best `k` passages, general or of the query's project."""
        if not self.text.strip():
            return []
        revision = snapshots.revision_of(self.user.pk)
        searched = {
            kind: snapshots.current(self.user.pk, kind, revision, self._subjects)
            for kind in kinds
            if kind != Kind.FACT or self.user.profile.learns_facts
        }
        while True:
            candidates = [each for kind in searched for each in self._candidates(kind, searched[kind], k)]
            # A turn may be wanted for its neighbours' sake. Anything else stands alone.
            candidates = [
                each for each in candidates if each.kind == Kind.MESSAGE or each.relevance >= floor or floor < RELATED
            ]
            candidates = sorted(candidates, key=lambda each: (-each.score, -each.id))[:k]
            if not any(each.relevance >= floor for each in candidates):
                return []
            # The snapshots only rank. What is shown comes from the database, so nothing deleted ever is.
            rows = Passage.objects.filter(user=self.user, pk__in=[each.id for each in candidates])
            found = {passage.pk: passage for passage in rows.defer("embedding", "terms")}
            if not (stale := {each.kind for each in candidates if each.id not in found}):
                near = [each for each in candidates if each.score >= NEAR_BEST * candidates[0].score]
                return [Hit(found[each.id], each.score, each.relevance) for each in near]
            searched |= {kind: snapshots.swept(self.user.pk, kind, searched[kind]) for kind in stale}

    @cached_property
    def followed(self) -> following.Followed:
        """The passages about whoever the query names."""
        return following.follow(self.user, self.text) if self._follows_people else following.Followed()

    def _candidates(self, kind: str, snapshot: Snapshot, k: int) -> list[_Candidate]:
        visible = snapshot.alive & (
            (snapshot.projects == 0) | (snapshot.projects == (self.project.pk if self.project else 0))
        )
        if not visible.any():
            return []
        if kind == Kind.MESSAGE:
            asked = parsing.among_messages(self.text, snapshot.names, self.user.profile.zone)
        else:
            asked = parsing.about(self.text)
        subject = None if asked.anything else self._subject(asked.topic)
        followed = self.followed if kind in (Kind.MESSAGE, Kind.FACT) else following.Followed()
        match = Match(snapshot, asked, subject, visible, followed)
        scores = match.following_people(RANKINGS.get(kind, Match.as_texts)(match)) * visible
        best = np.argpartition(-scores, min(k, len(scores) - 1))[:k]
        return [
            _Candidate(int(snapshot.ids[row]), kind, float(scores[row]), float(match.relevances[row]))
            for row in best
            if scores[row] > 0
        ]

    def _subject(self, text: str) -> Floats | None:
        if self._subjects and text not in self._vectors:
            self._vectors[text] = subject_of(text)
        return self._vectors.get(text)

    @cached_property
    def _subjects(self) -> Subjects | None:
        return open_subjects()


@slow
def open_subjects() -> Subjects | None:
    """None while the model is being set up, which leaves search by keyword."""
    try:
        return subjects_for(runtime.embedder())
    except NotReadyError:
        return None


@slow
def subject_of(text: str) -> Floats:
    embedder = runtime.embedder()
    return subjects_for(embedder).of(embedder.query(text))
