"""Whether a text speaks of a subject: by its words, and else by what it means."""

from functools import cached_property

from core.inference import runtime
from core.search import meaning
from core.talk import reading
from engines.reader import Tag
from engines.text.sentences import split_sentences
from engines.text.terms import content_words, overlap, passage_terms, word_stems

# Shares of the subject's words, each weighed by how much of the subject it carries.
SURE_WORDS, RELATED_WORDS = 0.75, 0.25
# How close in meaning a sentence must be to count as related, and how sure the judge that it tells the same.
RELATED_MEANING, IMPLIES = 0.45, 0.7
# The closeness that is enough for a later reply in a conversation where the subject came up.
GOES_ON = 0.35
SENTENCES_READ = 8


class Subject:
    """Something that a person wants forgotten, in their words."""

    def __init__(self, about: str) -> None:
        self.about = about
        words = content_words(about)
        # Of “I see a therapist”, “therapist” gives it away and “see” does not.
        carried = meaning.closeness(about, words).clip(min=0.05) ** 2
        self.words: dict[frozenset[str], float] = dict(zip(map(word_stems, words), carried.tolist(), strict=True))

    def share_in(self, text: str) -> float:
        return self._share_among(set(passage_terms(text)))

    def shares_a_topic_with(self, text: str) -> bool:
        """Whom the subject is about does not count: “Ines is pregnant” shares none with “Ines lives in Porto”."""
        topics = set(passage_terms(text)) - self._terms_of_people
        return self._share_among(topics) >= RELATED_WORDS

    def _share_among(self, terms: set[str]) -> float:
        held = sum(weight for stems, weight in self.words.items() if stems & terms)
        return held / sum(self.words.values())

    @cached_property
    def _terms_of_people(self) -> set[str]:
        terms: set[str] = set()
        for part in reading.read(self.about).tagged(Tag.NAME, Tag.KIN, Tag.PLACE):
            for word in content_words(part.text):
                terms |= word_stems(word)
        return terms

    def nearest_sentence(self, text: str) -> tuple[float, str]:
        """With its closeness."""
        sentences = split_sentences(text) or [text]
        sentences = sorted(sentences, key=lambda each: -overlap(self.about, each))[:SENTENCES_READ]
        return max(zip(meaning.closeness(self.about, sentences).tolist(), sentences, strict=True))

    def is_implied_by(self, sentence: str) -> bool:
        return runtime.judge().implies(sentence, f"{self.about.rstrip('.')}.") >= IMPLIES
