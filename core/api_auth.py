from django.http import HttpRequest
from ninja.security import HttpBearer, SessionAuth

from core import accounts, throttle
from core.errors import ForbiddenError
from core.models import User

SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


class Caller(HttpRequest):
    """An API request. `auth` is the person, whether they came with a token or a cookie."""

    auth: User


class Bearer(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        found = accounts.find_token(token)
        if found is None:
            throttle.BAD_TOKENS.spend(request.META.get("REMOTE_ADDR"))
        if found and self.writes(request) and found.read_only:
            raise ForbiddenError("This token can only read, so use one that may write.")
        return found.user if found else None

    def writes(self, request: HttpRequest) -> bool:
        return request.method not in SAFE_METHODS


class WritingBearer(Bearer):
    """For a GET that changes something. A cookie will not do, since any site can make a browser send a GET."""

    def writes(self, request: HttpRequest) -> bool:
        return True


class ReadingBearer(Bearer):
    """For a POST that changes nothing."""

    def writes(self, request: HttpRequest) -> bool:
        return False


class Cookie(SessionAuth):
    def __call__(self, request: HttpRequest) -> object:
        # With no session there is nothing to forge, and the caller should hear 401, not a CSRF failure.
        return super().__call__(request) if request.user.is_authenticated else None
