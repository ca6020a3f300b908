"""The owner's `user-interests.md` in Kith's home. It is only ever read."""

from pathlib import Path

from django.conf import settings

from archive import limits
from core.models import User
from engines.text.decoding import decode
from interests.files import sync_listing


def path() -> Path:
    return Path(settings.KITH_HOME) / "user-interests.md"


def owner() -> User | None:
    """Whose file it is, if there is one."""
    return User.objects.filter(is_superuser=True).order_by("pk").first() if path().is_file() else None


def sync() -> str:
    """Says what came of it. A file that cannot be read never stops Kith."""
    if (user := owner()) is None or not user.profile.interests:
        return "There is no user-interests.md to read, or interests are switched off."
    try:
        with path().open("rb") as file:
            data = file.read(limits.TEXT + 1)
    except OSError as error:
        return f"user-interests.md could not be read ({error.strerror})."
    # An editor may leave it empty for a moment while saving.
    if len(data) > limits.TEXT or not (text := decode(data)) or not text.strip():
        return "user-interests.md is empty, too large or not text, so it was left alone."
    if (report := sync_listing(user, text)) is None:
        return "user-interests.md has not changed."
    skipped = sum(each.count for each in report.skipped)
    return f"Interests added: {report.added['interests']}, changed: {report.changed['interests']}. Skipped: {skipped}."
