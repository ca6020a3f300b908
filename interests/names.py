"""One id for all the spellings of a topic."""

import re
import unicodedata

from engines.text.cleaning import fold
from engines.text.terms import UNSPACED
from interests.models import MAX_LABEL

# What carries a word on. In scripts without spaces, nothing marks where one ends.
LETTER = f"[^-{UNSPACED}]"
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
    text = re.sub(r"(?<=\w)(\+\+|#)", lambda sign: f"{SIGNS[sign[0]]} ", fold(label))
    kept = []
    for character in text.replace("'", ""):
        is_part_of_word = unicodedata.category(character)[0] in "LNM"
        kept.append(character if is_part_of_word else " ")
    words = "".join(kept).split()
    return "-".join(words)[:MAX_LABEL]


def usual_name(label: str) -> str:
    return COMMON_ALIASES.get(slug_of(label), label)


def occurs_in(slug: str, text_slug: str) -> bool:
    """Whether a text names the topic, in the singular or plural. Both are given as slugs."""
    stem = slug.removesuffix("s") if len(slug) > 4 else slug
    if stem not in text_slug:
        return False
    if re.search(f"[{UNSPACED}]", slug):
        return True
    if len(slug) <= 2:
        ending = ""
    elif slug.isascii():
        ending = "(?:e?s)?"
    else:  # Other alphabets' endings are not known here, so any short one will do.
        ending = f"{LETTER}{{0,2}}"
    return bool(re.search(rf"(?<!{LETTER}){re.escape(stem)}{ending}(?!{LETTER}|-plus-plus|-sharp)", text_slug))
