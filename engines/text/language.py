"""Which language a text is in."""

from functools import lru_cache
from typing import Any

from engines.loading import loaded_once

Language = str  # Its English name, in lower case.

# Those that the judge was trained on, and that Kith has words of its own in.
NAMES: dict[str, Language] = {
    "en": "english",
    "pt": "portuguese",
    "es": "spanish",
    "fr": "french",
    "de": "german",
    "it": "italian",
    "zh": "chinese",
}
# These compete with them, so that Dutch is not taken for German. Rarer ones would make every short text unsure.
OTHERS = [
    "nl",
    "sv",
    "da",
    "pl",
    "cs",
    "ro",
    "hu",
    "fi",
    "tr",
    "id",
    "vi",
    "ru",
    "uk",
    "el",
    "ar",
    "he",
    "hi",
    "th",
    "ja",
    "ko",
]
# A text is taken for English unless another language is this likely, and this many times likelier.
LIKELY, LIKELIER = 0.25, 8
SAMPLE_LENGTH = 500


def code_of(text: str) -> str:
    """A two-letter code, which is "en" for a text too short to tell."""
    return guess(text) or "en"


def language_of(text: str) -> Language:
    """One of `NAMES`. Any other language counts as English."""
    return NAMES.get(code_of(text), "english")


def guess(text: str, sure: float = LIKELY) -> str:
    """A two-letter code, or nothing if no language stands out."""
    code, probability, english = _likeliest(text[:SAMPLE_LENGTH])
    stands_out = probability >= sure and (code == "en" or probability >= LIKELIER * english)
    return code if stands_out else ""


@lru_cache(maxsize=1024)
def _likeliest(text: str) -> tuple[str, float, float]:
    """With its probability, and that of English."""
    ranked = _identifier().rank(text)
    code, probability = ranked[0]
    return code, probability, dict(ranked)["en"]


@loaded_once
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier  # It takes half a second and 80 MB.

    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    identifier.set_languages([*NAMES, *OTHERS])
    return identifier
