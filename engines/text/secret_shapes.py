"""Keys, card numbers and account numbers, which their shape gives away. Other secrets take the reader."""

import re
from collections.abc import Iterator

from stdnum import iban, luhn
from stdnum.us import ssn

from engines.loading import loaded_once

HIDDEN = "[hidden]"

# What detect-secrets has no shape for: other makers' keys, a whole private key, and any long run of letters and digits.
OTHER_KEYS = re.compile(
    r"\b(?:sk|pk|rk|ghp|gho|github_pat|hf|kith)[-_][\w-]{12,}|\bAIza[\w-]{20,}|-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]*"
    r"|\b(?=[a-zA-Z]*\d)(?=\d*[a-zA-Z])[a-zA-Z0-9]{28,}\b"
)
# A number of one of these shapes is a secret if its check holds, so that a parcel's or a phone's is none.
CHECKED_NUMBERS = {
    re.compile(r"(?<![\d+])\d(?:[ -]?\d){13,18}(?!\d)"): lambda number: luhn.is_valid(re.sub(r"\D", "", number)),
    re.compile(r"\b[A-Z]{2}\d{2}(?: ?[A-Z0-9]{4}){2,7}(?: ?[A-Z0-9]{1,3})?\b"): iban.is_valid,
    re.compile(r"\b\d{3}-\d{2}-\d{4}\b"): ssn.is_valid,
}


def find_secrets(text: str) -> Iterator[tuple[int, int]]:
    """Where each starts and ends. They may overlap."""
    for shape in (re.compile(re.escape(HIDDEN)), OTHER_KEYS, *_known_keys()):
        for match in shape.finditer(text):
            yield match.span()
    for shape, is_valid in CHECKED_NUMBERS.items():
        for match in shape.finditer(text):
            if is_valid(match[0]):
                yield match.span()


@loaded_once
def _known_keys() -> list[re.Pattern[str]]:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.base import RegexBasedDetector

    # An address is no secret, and Artifactory's shape fits many a word in capitals.
    unwanted = ("Public IP (ipv4)", "Artifactory Credentials")
    shapes: list[re.Pattern[str]] = []
    for name, detector in get_mapping_from_secret_type_to_class().items():
        if name not in unwanted and issubclass(detector, RegexBasedDetector):
            shapes += detector.denylist
    return shapes


def hide_secrets(text: str) -> str:
    hidden, done = "", 0
    for start, end in sorted(find_secrets(text)):
        if start >= done:
            hidden += text[done:start] + HIDDEN
        done = max(done, end)
    return hidden + text[done:]
