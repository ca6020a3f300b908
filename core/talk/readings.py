"""A reading as `POST /api/read` and `kith read` show it."""

from datetime import datetime
from typing import Self

from django.utils import timezone

from core.models import User
from core.schemas import Shape
from core.talk import conversations, reading
from engines.reader import Reading, Request, Tag
from engines.text.times import moment_of, repeat_of


class RequestOut(Shape):
    kind: Request
    about: str | None = None
    due: datetime | None = None
    repeats: str | None = None

    @classmethod
    def of(cls, read: Reading, now: datetime) -> Self:
        if read.request == Request.NONE:
            return cls(kind=Request.NONE)
        if read.request != Request.REMIND:
            return cls(kind=read.request, about=read.about or None)
        due = moment_of(read.when, read.language, now)
        repeats = repeat_of(read.when, read.language) if read.own(Tag.EVERY) else None
        return cls(kind=read.request, about=read.about or None, due=due, repeats=repeats)


class PartOut(Shape):
    kind: Tag
    text: str
    start: int
    end: int


class ReadingOut(Shape):
    """`parts` count in characters, and may lie inside one another. One that holds a secret has its text hidden."""

    language: str
    request: RequestOut
    own_words: str
    lasting: list[str]
    passing: list[str]
    standing: list[str]
    has_secret: bool
    parts: list[PartOut]

    @classmethod
    def of(cls, user: User, text: str, at: datetime | None = None) -> Self:
        zone, now = user.profile.zone, at or timezone.now()
        now = now.astimezone(zone) if timezone.is_aware(now) else now.replace(tzinfo=zone)
        read = reading.read(conversations.checked_text(text))
        parts = []
        for part in read.parts:
            parts.append(PartOut(kind=part.tag, text=read.shown(part), start=part.start, end=part.end))
        return cls(
            language=read.language,
            request=RequestOut.of(read, now),
            own_words=read.own_words,
            lasting=[part.text for part in read.own(Tag.FACT)],
            passing=[part.text for part in read.own(Tag.PASSING)],
            standing=[part.text for part in read.own(Tag.STANDING)],
            has_secret=bool(read.tagged(Tag.SECRET)),
            parts=parts,
        )
