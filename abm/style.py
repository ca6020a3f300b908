"""A request such as "be briefer" revises the companion's voice at once."""

from django.utils.translation import gettext_noop

from abm import claims
from core.models import Message
from core.talk import reading
from engines.reader import Request
from engines.text.sentences import split_sentences

# The aspect and the claim for each request.
STYLES = {
    Request.SHORTER: ("length", gettext_noop("I keep my answers short, in a sentence or two.")),
    Request.LONGER: ("length", gettext_noop("I give full, detailed answers.")),
    Request.NO_EMOJI: ("emoji", gettext_noop("I don't use emojis.")),
    Request.EMOJI: ("emoji", gettext_noop("I use emojis freely.")),
    Request.FORMAL: ("formality", gettext_noop("I speak formally.")),
    Request.CASUAL: ("formality", gettext_noop("I speak casually.")),
    Request.NO_JOKES: ("humour", gettext_noop("I stay serious and make no jokes.")),
    Request.JOKES: ("humour", gettext_noop("I am playful and like a joke.")),
    Request.NO_QUESTIONS: ("questions", gettext_noop("I don't end my replies with questions.")),
}
MAX_SENTENCES = 4


def follow_request(message: Message) -> None:
    request = reading.request_in(message)
    if message.conversation.off_record or request not in STYLES:
        return
    # Where there is one such request, there may be another.
    requests = [request]
    for sentence in split_sentences(message.text)[:MAX_SENTENCES]:
        requests.append(reading.skim(sentence).request)
    for wish in dict.fromkeys(requests):
        if wish in STYLES:
            claims.adopt_style(message, *STYLES[wish])
