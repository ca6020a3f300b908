"""Accounts and the secrets that open them. Only a secret's digest is ever stored."""

import hashlib
import secrets
from datetime import timedelta

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db import transaction
from django.urls import reverse
from django.utils import timezone

from core import audit
from core.background import agents
from core.db.locks import lock_until_commit
from core.errors import InvalidError, NotFoundError
from core.memory_lock import changes_memory
from core.models import ApiToken, Profile, SignInLink, User
from engines.files import write_private
from engines.text.cleaning import storable

LINK_LIFETIME = timedelta(hours=24)


@transaction.atomic
def add_account(name: str, password: str | None = None) -> User:
    """It owns the installation if nobody does, and ends the links that could have made the first account."""
    lock_until_commit("accounts")
    owns = not User.objects.filter(is_superuser=True).exists()
    user = User(username=User.normalize_username(name), is_superuser=owns, is_staff=owns)
    user.set_password(password)
    try:
        user.full_clean()
    except ValidationError as invalid:
        raise InvalidError(invalid.messages[-1]) from None
    user.save()
    SignInLink.objects.filter(user=None).delete()
    audit.record_change_to(user, "account_added")
    return user


def find_account(name: str) -> User:
    try:
        return User.objects.get(username__iexact=storable(name))
    except User.DoesNotExist:
        raise NotFoundError(f"There is no account “{name}”; `kith users list` shows those there are.") from None


@changes_memory
def set_trust(user: User, level: str, by: User | None = None) -> None:
    if Profile.objects.filter(user=user).exclude(trust_level=level).update(trust_level=level):
        audit.record_change_to(user, "trust_changed", by, level=level)


@changes_memory
def erase_account(user: User, by: User | None = None) -> None:
    # Records such as a model call are written without the memory's lock. This keeps new ones from pointing here.
    User.objects.select_for_update().get(pk=user.pk)
    audit.record_management("account_erased", by, userId=user.pk)
    # A session has no foreign key, and may hold a notice that quotes its person.
    own = []
    for session in Session.objects.iterator():
        if session.get_decoded().get(SESSION_KEY) == str(user.pk):
            own.append(session.pk)
    Session.objects.filter(pk__in=own).delete()
    user.delete()


def make_link(user: User | None) -> str:
    """A one-time address that signs `user` in, or makes the first account."""
    secret = secrets.token_urlsafe(24)
    SignInLink.objects.create(user=user, digest=digest_of(secret), expires_at=timezone.now() + LINK_LIFETIME)
    return site_address() + reverse("link", args=[secret])


def find_link(secret: str) -> SignInLink | None:
    link = SignInLink.objects.filter(digest=digest_of(secret), expires_at__gt=timezone.now()).first()
    if link and (link.user.is_active if link.user else not User.objects.exists()):
        return link
    return None


@transaction.atomic
def use_link(secret: str, name: str, password: str) -> User | None:
    """Set the password of the link's account, making it if need be. None if the link no longer works."""
    lock_until_commit("accounts")
    link = find_link(secret)
    if link is None:
        return None
    if link.user is None:
        agents.run_soon("interest-file")  # It is queued as the account commits.
        return add_account(name, password)
    link.user.set_password(password)
    link.user.save(update_fields=["password"])
    SignInLink.objects.filter(user=link.user).delete()
    audit.record("link_used", link.user)
    return link.user


def issue_token(token: ApiToken) -> str:
    """Save a new token and return its secret, which cannot be had again."""
    secret = f"kith_{secrets.token_urlsafe(32)}"
    token.digest = digest_of(secret)
    token.save()
    audit.record("token_made", token.user, tokenId=token.pk)
    return secret


def find_token(secret: str) -> ApiToken | None:
    return (
        ApiToken.objects.filter(digest=digest_of(secret), user__is_active=True).select_related("user__profile").first()
    )


def site_address() -> str:
    path = settings.KITH_HOME / "run" / "address"
    return settings.KITH_URL or (path.read_text() if path.exists() else "http://127.0.0.1:8000")


def remember_address(address: str) -> None:
    write_private(settings.KITH_HOME / "run" / "address", address)


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
