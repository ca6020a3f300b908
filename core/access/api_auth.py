from django.http import HttpRequest
from ninja.security import HttpBearer, SessionAuth

from core.access import accounts, throttle
from core.errors import ForbiddenError
from core.models import ApiToken, User

SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
READ_ONLY = "This token can only read, so use one that may write."


def bearer_token(request: HttpRequest) -> ApiToken | None:
    scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        return None
    found = accounts.find_token(secret.strip())
    if found is None:
        throttle.BAD_TOKENS.spend(request.META.get("REMOTE_ADDR"))
    return found


class Caller(HttpRequest):
    """An API request. `auth` is the person, whether they came with a token or a cookie."""

    auth: User


class Bearer(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> User | None:
        found = bearer_token(request)
        if found and self.writes(request) and found.read_only:
            raise ForbiddenError(READ_ONLY)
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
