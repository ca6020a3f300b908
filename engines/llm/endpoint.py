import ipaddress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

OPENAI_URL = "https://api.openai.com/v1"


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    model: str
    api_key: str = field(default="", repr=False)
    context: int = 4096

    @property
    def remote_host(self) -> str:
        """The machine that text is sent to, or nothing when it is this one."""
        host = urlsplit(self.base_url).hostname or ""
        try:
            return "" if ipaddress.ip_address(host).is_loopback else host
        except ValueError:
            return "" if host == "localhost" else host

    @property
    def name(self) -> str:
        return self.remote_host or "this machine"


def checked_url(url: str) -> str:
    """A web address without its closing slash. Raises ValueError for anything else."""
    parts = urlsplit(url)
    is_plain = url.isprintable() and " " not in url
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or not is_plain:
        raise ValueError("Give an address that starts with http:// or https://.")
    return url.rstrip("/")
