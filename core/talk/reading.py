"""What a person meant. Every app asks here, and `engines.reader` does the reading."""

from dataclasses import replace

from core.inference import runtime
from core.memory_lock import slow
from core.models import Message
from core.search import meaning
from engines import reader
from engines.errors import NotReadyError
from engines.reader import Part, Reading, Request, Tag
from engines.text.secret_shapes import find_secrets, hide_secrets
from engines.text.sentences import stream_sentences

# A text with no digit is read for secrets only if it comes this close to one of these.
SPEAKS_OF_SECRETS = 0.22
# The judge takes some odd words for passwords (“The queue is rabbitmq”), so a plain word needs talk this close too.
TELLS_A_SECRET = 0.3
SECRETS = (
    "my password is",
    "the code to unlock it",
    "I log in with",
    "the answer to my security question",
    "the secret word is",
    "user and pw:",
)


@slow
def read(text: str, prompt: str = "") -> Reading:
    """`prompt` is the companion's question that the text answers."""
    return _with_secrets_checked(reader.read(runtime.judge(), text, prompt), prompt)


@slow
def skim(text: str) -> Reading:
    """Enough to know what a message asks, while the person waits."""
    return _with_secrets_checked(reader.read(runtime.judge(), text, ends_only=True))


def request_in(message: Message) -> Request:
    """What a message asks of Kith. That was settled as it was said, unless it was recorded from elsewhere."""
    if message.request:
        return Request(message.request)
    return skim(message.text).request if message.role == Message.Role.USER else Request.NONE


@slow
def without_secrets(text: str) -> str:
    """For titles and excerpts, which are too many to read them all."""
    try:
        if any(map(str.isdigit, text)) or meaning.closest(text, SECRETS) >= SPEAKS_OF_SECRETS:
            return read(text).without_secrets
    except NotReadyError:
        pass
    return hide_secrets(text)


def _with_secrets_checked(reading: Reading, prompt: str = "") -> Reading:
    plain_words = [part for part in reading.tagged(Tag.SECRET) if _is_plain(part.text)]
    if not plain_words or any(find_secrets(reading.text)):
        return reading
    harmless = [word for word in plain_words if not _is_told_as_secret(word, reading.text, prompt)]
    kept = tuple(part for part in reading.parts if part not in harmless)
    return replace(reading, parts=kept)


def _is_plain(text: str) -> bool:
    """A word, or a stray mark."""
    return text.isalpha() or len(text) == 1


def _is_told_as_secret(word: Part, text: str, prompt: str) -> bool:
    """By its own sentence, or the one before or after it."""
    before = [prompt, *stream_sentences([text[: word.end]])][-2:]
    after = list(stream_sentences([text[word.end :]]))[:2]
    return any(meaning.closest(words, SECRETS) >= TELLS_A_SECRET for words in (*before, *after) if words.strip())
