from collections.abc import Sequence
from typing import cast

from django.conf import settings
from django.contrib.contenttypes.models import ContentType
from django.db import transaction
from django.db.models import QuerySet
from semantic_text_splitter import TextSplitter

from core import jobs, runtime
from core.db.bulk import copy_in
from core.db.locks import lock_until_commit
from core.models import IndexState, Job, Passage, Searchable, User
from core.search.marks import pack
from engines.encoder import Floats
from engines.errors import NotReadyError

# In characters: about what the embedding model reads.
PASSAGE_LENGTH = 900
# Up to this many passages are embedded at once. More are found by keyword until a job gets to them.
EMBED_NOW = 32
EMBED_BATCH = 128

_splitter = TextSplitter(PASSAGE_LENGTH, overlap=80)


@transaction.atomic
def index(user: User, items: Sequence[Searchable]) -> None:
    """Make search agree with `items`, which are all of one model."""
    if not items:
        return
    content_type = ContentType.objects.get_for_model(items[0])
    passages = [
        Passage(
            user=user,
            content_type=content_type,
            object_id=item.pk,
            **{**vars(entry), "text": text},
            terms=pack(f"{entry.title}\n{text}"),
        )
        for item in items
        for entry in item.entries()
        for text in _splitter.chunks(entry.text)
    ]
    if len(passages) > EMBED_NOW or not _try_embedding(passages):
        jobs.enqueue("embed", user, [user.pk])
    revision = _next_revision(user.pk)
    for passage in passages:
        passage.revision = revision
    Passage.objects.filter(content_type=content_type, object_id__in=[item.pk for item in items]).delete()
    copy_in(passages)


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
    _embed(passages)

    def store() -> None:
        revision = _next_revision(user_id)
        for passage in passages:
            changes = {"embedding": passage.embedding, "embedding_model": passage.embedding_model}
            Passage.objects.filter(pk=passage.pk).update(revision=revision, **changes)
        if waiting.exists():
            jobs.enqueue("embed", User.objects.get(pk=user_id), [user_id], Job.Priority.BULK)

    return store


def _try_embedding(passages: list[Passage]) -> bool:
    try:
        if passages:
            _embed(passages)
    except NotReadyError:
        return False
    return True


def _embed(passages: list[Passage]) -> None:
    embedder = runtime.embedder()
    vectors = embedder.passages([f"{passage.title}\n{passage.text}".strip() for passage in passages])
    for passage, vector in zip(passages, vectors, strict=True):
        passage.embedding, passage.embedding_model = cast(Floats, vector), embedder.name


def _next_revision(user_id: int) -> int:
    # Writers commit in the order of their revisions, so a reader that has seen one has seen all before it.
    lock_until_commit(f"memory:{user_id}")
    state, _ = IndexState.objects.get_or_create(user_id=user_id)
    state.revision += 1
    state.save(update_fields=["revision"])
    return state.revision
