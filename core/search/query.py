from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.inference import runtime
from core.memory_lock import slow
from core.models import Kind, Message, Passage, Project, User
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
        self._left_out: list[int] = []

    def leave_out(self, message: Message) -> None:
        """The message that asks. It would be its own best match, and crowd out all that is only like it."""
        self._left_out += message.passages.values_list("pk", flat=True)

    def search(self, kinds: Sequence[str] = Kind.values, k: int = 10, *, floor: float = RELATED) -> list[Hit]:
        """The best `k` passages, general or of the query's project."""
        if not self.text.strip():
            return []
        revision = snapshots.revision_of(self.user.pk)
        searched = {}
        for kind in kinds:
            if kind != Kind.FACT or self.user.profile.learns_facts:
                searched[kind] = snapshots.current(self.user.pk, kind, revision, self._subjects)
        while True:
            candidates = self._best(searched, k, floor)
            if not any(candidate.relevance >= floor for candidate in candidates):
                return []
            # The snapshots only rank. What is shown comes from the database, so nothing deleted ever is.
            rows = Passage.objects.filter(user=self.user, pk__in=[candidate.id for candidate in candidates])
            found = {passage.pk: passage for passage in rows.defer("embedding", "terms")}
            hits = []
            stale = set()
            for candidate in candidates:
                if candidate.id not in found:
                    stale.add(candidate.kind)
                elif candidate.score >= NEAR_BEST * candidates[0].score:
                    hits.append(Hit(found[candidate.id], candidate.score, candidate.relevance))
            if not stale:
                return hits
            for kind in stale:
                searched[kind] = snapshots.swept(self.user.pk, kind, searched[kind])

    @cached_property
    def followed(self) -> following.Followed:
        """The passages about whoever the query names."""
        return following.follow(self.user, self.text) if self._follows_people else following.Followed()

    def _best(self, searched: dict[str, Snapshot], k: int, floor: float) -> list[_Candidate]:
        candidates = []
        for kind, snapshot in searched.items():
            for candidate in self._candidates(kind, snapshot, k):
                # A turn may be wanted for its neighbours' sake. Anything else stands alone.
                if kind == Kind.MESSAGE or candidate.relevance >= floor or floor < RELATED:
                    candidates.append(candidate)
        return sorted(candidates, key=lambda candidate: (-candidate.score, -candidate.id))[:k]

    def _candidates(self, kind: str, snapshot: Snapshot, k: int) -> list[_Candidate]:
        visible = snapshot.alive & (
            (snapshot.projects == 0) | (snapshot.projects == (self.project.pk if self.project else 0))
        )
        if self._left_out and kind == Kind.MESSAGE:
            visible &= ~np.isin(snapshot.ids, self._left_out)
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
        candidates = []
        for row in best:
            if scores[row] > 0:
                candidates.append(
                    _Candidate(int(snapshot.ids[row]), kind, float(scores[row]), float(match.relevances[row]))
                )
        return candidates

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
