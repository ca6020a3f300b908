"""The words of a text as keyword search compares them."""

import re
import threading
from functools import lru_cache

import Stemmer

from engines.text.cleaning import fold
from engines.text.common_words import common_words
from engines.text.language import NAMES, Language, language_of

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# A run of a script that has no spaces, or else a word.
TOKEN = re.compile(rf"(?P<unspaced>[{UNSPACED}]+)|((?:[^\W_{UNSPACED}]++|[\u0900-\u0dff])+(?:\+\+|#(?!\w))?)")
# A capital that does not begin a sentence.
NAME = re.compile(r"(?<=[\w,] )[A-ZÀ-Þ][^\W\d]{2,}")
CAMEL_CASE = re.compile(r"\b[A-Za-z]*[a-z][A-Z][a-z]\w*")
HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
# The Portuguese stemmer knows these endings only with their accents, which people often leave out, and
# misses some plurals.
ENDINGS = {
    "coes": "ções",
    "cao": "ção",
    "oes": "ões",
    "aes": "ães",
    "ao": "ão",
    "encia": "ência",
    "avel": "ável",
    "ais": "al",
    "ns": "m",
}
# Stemming cannot join these forms to their verb or singular.
_IRREGULAR_PAIRS = """ate:eat eaten:eat became:become began:begin begun:begin bought:buy broke:break broken:break
    brought:bring built:build came:come caught:catch children:child chose:choose chosen:choose drank:drink
    drawn:draw drew:draw driven:drive drove:drive fed:feed feet:foot fell:fall felt:feel flew:fly flown:fly
    forgot:forget fought:fight found:find gave:give given:give gone:go got:get gotten:get grew:grow grown:grow
    heard:hear held:hold kept:keep knew:know known:know led:lead lost:lose made:make men:man met:meet
    paid:pay ran:run rode:ride said:say sang:sing sat:sit saw:see seen:see sent:send slept:sleep sold:sell
    spent:spend spoke:speak swam:swim taken:take taught:teach teeth:tooth thought:think threw:throw told:tell
    took:take went:go women:woman won:win wore:wear written:write wrote:write"""
IRREGULAR = dict(pair.split(":") for pair in _IRREGULAR_PAIRS.split())

_stemmers = {language: Stemmer.Stemmer(language) for language in NAMES.values() if language != "chinese"}
_stemming = threading.Lock()  # A stemmer keeps state between calls.


def passage_terms(text: str, language: Language = "") -> list[str]:
    language = language or language_of(text)
    return [stem(word, language) for word in _words(text, language, lone_characters=True)]


def content_words(text: str) -> list[str]:
    """The words that search would look for, each once."""
    # One word does not show its language.
    language = language_of(text) if " " in text.strip() else "english"
    return list(dict.fromkeys(_words(text, language, lone_characters=False)))


def query_terms(text: str) -> list[frozenset[str]]:
    """Each word's stems in every language, since a query is often too short to tell its own."""
    return [word_stems(word) for word in content_words(text)]


def word_stems(word: str) -> frozenset[str]:
    return frozenset(stem(word, language) for language in _stemmers)


def overlap(text: str, other: str) -> float:
    """The share of `text`'s words that `other` holds too."""
    wanted, present = query_terms(text), set(passage_terms(other))
    if not wanted:
        return 0.0
    shared = [stems for stems in wanted if stems & present]
    return len(shared) / len(wanted)


def adds_details(text: str, said: str) -> bool:
    """Whether `text` holds a name or number that `said` does not."""
    numbers, known = _numbers_in(text), _numbers_in(said)
    unheard = [name for name in NAME.findall(text) if not _is_heard(name, said)]
    # With no digits in what was said, a number may have been spelled out there.
    return bool(unheard or (known and numbers - known))


def first_word(text: str) -> str:
    """In a script without spaces, everything up to the first mark."""
    found = TOKEN.search(text)
    return found.group() if found else ""


def _numbers_in(text: str) -> set[str]:
    return set(re.findall(r"\d+", text.replace(",", "")))


def _is_heard(name: str, said: str) -> bool:
    """In any form, or cut short, as “oct” is of October."""
    return bool(overlap(name, said)) or fold(name)[:4] in fold(said) or fold(name)[:3] in content_words(said)


@lru_cache(maxsize=50_000)
def stem(word: str, language: Language) -> str:
    if language not in _stemmers:  # Its foreign words are mostly English.
        language = "english"
    if language == "english":
        word = IRREGULAR.get(word, word)
    elif language == "portuguese" and (ending := next(filter(word.endswith, ENDINGS), None)):
        word = word.removesuffix(ending) + ENDINGS[ending]
    with _stemming:
        return fold(_stemmers[language].stemWord(word))


def _words(text: str, language: Language, *, lone_characters: bool) -> list[str]:
    parts = []
    if HUMP.search(text):
        for name in CAMEL_CASE.findall(text):
            parts.append(HUMP.sub(" ", name))
    words: list[str] = []
    common = common_words(language)
    for run, word in TOKEN.findall(fold(" ".join([text, *parts]))):
        if run:
            # Nothing marks where these scripts' words end, so pairs of characters stand in for them.
            words += [run[start : start + 2] for start in range(len(run) - 1)]
            if lone_characters or len(run) == 1:
                words.extend(run)
        elif word not in common:
            words.append(word)
    return words
