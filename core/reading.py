"""What a person meant. Every app asks here, and `engines.reader` does the reading."""

from core import runtime
from core.memory_lock import slow
from core.models import Message
from core.search import meaning
from engines import reader
from engines.errors import NotReadyError
from engines.reader import Reading, Request
from engines.text.secret_shapes import hide_secrets

# A text with no digit is read for secrets only if it comes this close to one of these.
SPEAKS_OF_SECRETS = 0.22
SECRETS = ("my password is", "the code to unlock it", "I log in with", "the answer to my security question")


@slow
def read(text: str, prompt: str = "") -> Reading:
    """`prompt` is the companion's question that the text answers."""
    return reader.read(runtime.judge(), text, prompt)


@slow
def skim(text: str) -> Reading:
    """Enough to know what a message asks, while the person waits."""
    return reader.read(runtime.judge(), text, ends_only=True)


def request_in(message: Message) -> Request:
    """What a message asks of Kith. That was settled as it was said, unless it was recorded from elsewhere."""
    if message.role != Message.Role.USER:
        return Request.NONE
    return Request(message.request) if message.request else skim(message.text).request


@slow
def without_secrets(text: str) -> str:
    """For titles and excerpts, which are too many to read them all."""
    try:
        if any(map(str.isdigit, text)) or meaning.closest(text, SECRETS) >= SPEAKS_OF_SECRETS:
            return read(text).without_secrets
    except NotReadyError:
        pass
    return hide_secrets(text)
