from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.db.models import QuerySet

from core.background import jobs
from core.db.bulk import copy_in
from core.inference import runtime
from core.memory_lock import changes_memory, slow
from core.models import IndexState, Job, Passage, Searchable, User
from core.search.marks import pack, pack_roughly
from engines.encoder import Floats
from engines.errors import NotReadyError
from engines.text.chunks import cut

# In characters: about what the embedding model reads.
PASSAGE_LENGTH, OVERLAP = 900, 80
# Up to this many passages are embedded at once. More are found by keyword until a job gets to them.
EMBED_NOW = 32
EMBED_BATCH = 128


@dataclass(frozen=True)
class _Piece:
    text: str
    terms: bytes
    vector: Floats | None = None


@changes_memory
def index(user: User, items: Sequence[Searchable]) -> None:
    """Make search agree with `items`, which are all of one model."""
    if not items:
        return
    content_type = ContentType.objects.get_for_model(items[0])
    entries, titled_texts = [], []
    for item in items:
        for entry in item.entries():
            entries.append((item, entry))
            titled_texts.append((entry.title, entry.text))
    all_pieces = _cut(tuple(titled_texts)) if entries else []
    revision = _next_revision(user.pk)
    passages = []
    for (item, entry), pieces in zip(entries, all_pieces, strict=True):
        for piece in pieces:
            passage = Passage(user=user, content_type=content_type, object_id=item.pk, revision=revision, **vars(entry))
            passage.text, passage.terms = piece.text, piece.terms
            if piece.vector is not None:
                passage.embedding, passage.embedding_model = piece.vector, settings.KITH_EMBEDDING_MODEL
            passages.append(passage)
    if not all(passage.embedding_model for passage in passages):
        jobs.enqueue("embed", user, [user.pk])
    Passage.objects.filter(content_type=content_type, object_id__in=[item.pk for item in items]).delete()
    copy_in(passages)


def think_ahead_about(texts: Iterable[str]) -> None:
    """Do the slow part of indexing these messages or facts, before the change that stores them gets far."""
    if untitled := tuple(("", text) for text in texts):
        _cut(untitled)


@changes_memory
def make_general(user: User, passages: QuerySet[Passage]) -> None:
    """Take passages out of their project, with no need to embed them again."""
    passages.update(project=None, revision=_next_revision(user.pk))


def unembedded() -> QuerySet[Passage]:
    """Passages with no vector, or one from another model."""
    return Passage.objects.exclude(embedding_model=settings.KITH_EMBEDDING_MODEL)


def queue_embedding() -> None:
    """Notice a change of embedding model."""
    for user in User.objects.filter(pk__in=unembedded().values("user")):
        jobs.enqueue("embed", user, [user.pk], Job.Priority.BULK)


def embed_batch(user_id: int) -> jobs.Store | None:
    """Embed some of a person's passages, newest first, and queue the rest behind whatever is more urgent."""
    waiting = unembedded().filter(user=user_id)
    passages = list(waiting.order_by("-pk").only("title", "text")[:EMBED_BATCH])
    if not passages:
        return None
    vectors = _embed([(passage.title, passage.text) for passage in passages])
    # They were split roughly, or by a release that knew fewer languages.
    all_terms = [pack(f"{passage.title}\n{passage.text}") for passage in passages]

    def store() -> None:
        revision = _next_revision(user_id)
        for passage, vector, terms in zip(passages, vectors, all_terms, strict=True):
            row = Passage.objects.filter(pk=passage.pk)
            row.update(revision=revision, terms=terms, embedding=vector, embedding_model=settings.KITH_EMBEDDING_MODEL)
        if waiting.exists():
            jobs.enqueue("embed", User.objects.get(pk=user_id), [user_id], Job.Priority.BULK)

    return store


@slow
def _cut(titled_texts: tuple[tuple[str, str], ...]) -> list[list[_Piece]]:
    """Each text's passages, with their vectors if they are few and the model is ready."""
    chunked = []
    count = 0
    for title, text in titled_texts:
        chunks = cut(text, PASSAGE_LENGTH, OVERLAP)
        chunked.append((title, chunks))
        count += len(chunks)
    make_piece = _finished_piece if count <= EMBED_NOW else _rough_piece
    all_pieces = []
    for title, chunks in chunked:
        all_pieces.append([make_piece(title, chunk) for chunk in chunks])
    return all_pieces


def _rough_piece(title: str, text: str) -> _Piece:
    return _Piece(text, pack_roughly(f"{title}\n{text}"))


def _finished_piece(title: str, text: str) -> _Piece:
    terms = pack(f"{title}\n{text}")
    try:
        return _Piece(text, terms, _embed([(title, text)])[0])
    except NotReadyError:
        return _Piece(text, terms)


def _embed(titled_texts: list[tuple[str, str]]) -> Floats:
    return runtime.embedder().passages([f"{title}\n{text}".strip() for title, text in titled_texts])


def _next_revision(user_id: int) -> int:
    # Under the lock, writers commit in the order of their revisions: a reader that has seen one has seen all before it.
    state, _ = IndexState.objects.get_or_create(user_id=user_id)
    state.revision += 1
    state.save(update_fields=["revision"])
    return state.revision
