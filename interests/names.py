"""One id for all the spellings of a topic."""

import re
import unicodedata

from engines.text.cleaning import fold
from interests.models import MAX_LABEL

SIGNS = {"++": "-plus-plus", "#": "-sharp"}
COMMON_ALIASES = {
    "k8s": "Kubernetes",
    "js": "JavaScript",
    "postgres": "PostgreSQL",
    "golang": "Go",
    "ml": "machine learning",
    "sci-fi": "science fiction",
    "cpp": "C++",
}


def slug_of(label: str) -> str:
    """Lower case with hyphens. C, C++ and C# differ, and every script keeps its letters."""
    text = re.sub(r"(?<=\w)(\+\+|#)", lambda sign: SIGNS[sign[0]], fold(label))
    kept = "".join(mark if unicodedata.category(mark)[0] in "LNM" else " " for mark in text.replace("'", ""))
    return "-".join(kept.split())[:MAX_LABEL]


def usual_name(label: str) -> str:
    return COMMON_ALIASES.get(slug_of(label), label)


def occurs_in(slug: str, text_slug: str) -> bool:
    """Whether a text names the topic, in the singular or plural. Both are given as slugs."""
    if not slug.isascii() and "-" not in slug:  # Some scripts put no spaces between words.
        return slug in text_slug
    stem = re.escape(slug.removesuffix("s") if len(slug) > 4 else slug)
    plural = "(?:e?s)?" if len(slug) > 2 else ""
    return bool(re.search(rf"(?:^|-){stem}{plural}(?:$|-(?!plus-plus|sharp))", text_slug))
