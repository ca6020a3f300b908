"""A request such as "be briefer" revises the companion's voice at once."""

import re

from abm import claims
from core.models import Message
from engines.text.authorship import own_words
from engines.text.cleaning import fold

BE = r"(?:be|talk|speak|sound|answer|reply|ser?|seja|falar|responder|fala|fale|responde|responda)(?: a (?:bit|little|lot)| um pouco| de forma)?"
ANSWERS = r"(?:answers|replies|responses|messages|respostas)"
# Aspect, the claim, and the requests for it. Matched against folded text.
STYLES = [
    (
        "length",
        "I keep my answers short, in a sentence or two.",
        rf"{BE} (?:briefer|brief|shorter|terser?|(?:more )?(?:concise|brief|succinct)(?:ly)?|less (?:wordy|verbose)|"
        rf"(?:mais )?(?:breve|curt[oa]|concis[oa]|diret[oa]))|keep (?:your {ANSWERS}|things|it) (?:short|brief)(?:er)?|"
        rf"your {ANSWERS} are (?:way |far )?too long|"
        rf"(?:give me |i (?:want|prefer) )?shorter {ANSWERS}|you talk too much|(?:quero |prefiro )?{ANSWERS} (?:mais )?curtas",
    ),
    (
        "length",
        "I give full, detailed answers.",
        rf"{BE} (?:more (?:detailed|thorough)|mais detalhad[oa])|(?:give me |i (?:want|prefer) )?(?:longer|more detailed) {ANSWERS}"
        rf"|(?:quero |prefiro )?{ANSWERS} mais (?:longas|detalhadas)",
    ),
    ("emoji", "I don't use emojis.", r"(?:no(?: more)?|stop (?:using|with the)|(?:don't|never) use|sem|nao uses?|par[ae] de usar) emojis?"),
    ("emoji", "I use emojis freely.", r"(?:you (?:can|may) )?(?:use|usar?) (?:more |mais )?emojis(?: again| de novo)?"),
    ("formality", "I speak formally.", rf"{BE} (?:more formal(?:ly)?|formal(?:ly)?|less casual|mais formal)"),
    ("formality", "I speak casually.", rf"{BE} (?:(?:more )?(?:casual|informal)(?:ly)?|less formal(?:ly)?|menos formal|mais (?:informal|descontraid[oa]))|(?:don't be|stop being) so formal"),
    ("humour", "I stay serious and make no jokes.", rf"{BE} (?:more serious|mais seri[oa])|(?:no more|stop (?:making|with the)) jokes|sem piadas"),
    ("humour", "I am playful and like a joke.", rf"{BE} (?:funnier|more playful|mais (?:engracad[oa]|divertid[oa]))"),
    ("questions", "I don't end my replies with questions.", r"stop asking (?:me )?(?:so many )?questions|par[ae] de (?:me )?fazer (?:tantas )?perguntas"),
]  # fmt: skip
# The request must be the whole of a clause, so that "should I be more formal with her?" is none.
LEAD = r"(?:^|[.!?,;] *)(?:(?:please|pls|just|(?:can|could|would) you|try to|from now on|por favor|podes?|and) )*"
TAIL = r"(?: (?:please|pls|with me|from now on|in (?:the )?future|por favor|comigo|a partir de agora))* *(?:[.!?,;]|$)"


def follow_request(message: Message) -> None:
    if message.conversation.off_record:
        return
    said = fold(own_words(message.text))[:500]
    for aspect, text, pattern in STYLES:
        if re.search(f"{LEAD}(?:{pattern}){TAIL}", said):
            claims.adopt_style(message, aspect, text)
