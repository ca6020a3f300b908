"""Tells the companion's own voice from code, quotations and dialogue, sentence by sentence."""

import re

from abm.style_rules import EMOJI
from core.inference import runtime
from core.memory_lock import slow
from engines.judge.tasks import Task
from engines.text.sentences import is_fence

QUOTE_MARKS = re.compile(r"[\"“”«»]")
CODE_OR_SINGLE_QUOTES = re.compile(r"`+[^`]*`+|(?<!\w)['‘]\S+ \S+ .*?['’](?!\w)")
# A line that is quoted, indented as code, or spoken by a character.
SOMEONE_ELSE = re.compile(
    r"(?: {4}|\t)\s*(?![-*+] |\d+[.)] )\S|\s*(?:>|[—–]\s"
    r"|\**(?!(?:Note|Nota|Answer|Resposta|Update|Confession|Honestly|Also|Yes|No|Kith)\b)"
    r"(?:[A-ZÀ-Þ][A-ZÀ-Þ .'-]{1,24}|[A-ZÀ-Þ]\w+(?: [A-ZÀ-Þ\d]\w*)?)\**:\**\s)"
)
OPENS_LETTER = re.compile(
    r"\s*(?:\**(?:Subject|Assunto)\**:|(?:Dear|Querid[oa]|Car[oa]|Prezad[oa]|Exm[oa]\.?) [^\n]{1,40},\s*$)"
)


@slow
def manner_of(sentence: str) -> str:
    return runtime.judge().label(Task.MANNER, sentence)


class OwnVoice:
    """Feed it a reply's sentences in order: quotations and code blocks run across them."""

    def __init__(self) -> None:
        self._in_code = self._in_quote = self._in_draft = self._in_borrowed_line = False

    def words(self, sentence: str) -> str:
        """What the companion itself says in this sentence, which may be nothing."""
        if is_fence(sentence):
            self._in_code = not self._in_code
            return ""
        self._in_draft |= not self._in_code and bool(OPENS_LETTER.match(sentence))
        borrowed = self._in_borrowed_line or bool(SOMEONE_ELSE.match(sentence))
        self._in_borrowed_line = borrowed and not sentence.endswith("\n")
        if self._in_code or self._in_draft or borrowed:
            return ""
        self._in_draft = sentence.rstrip().endswith((":", "：")) and manner_of(sentence.strip()) == "introduces"
        own = self._outside_quotes(CODE_OR_SINGLE_QUOTES.sub("…", sentence))
        if not sentence.strip():  # A blank line ends a quotation that was never closed.
            self._in_quote = False
        says_something = re.search(r"\w", own) or EMOJI.search(own)
        return re.sub(r"^\s*(?:[-*+#]+|\d+[.)])\s+|[*_]{1,2}", "", own).strip() if says_something else ""

    def _outside_quotes(self, sentence: str) -> str:
        kept = []
        if not self._in_quote and sentence.count('"') == 1:
            sentence = re.sub(r'(?<=\d)"', " inch", sentence)
        for place, piece in enumerate(QUOTE_MARKS.split(sentence)):
            self._in_quote ^= place > 0
            # A word or two in quotes is a name or a title, and part of what is said.
            is_title = 0 < place < len(QUOTE_MARKS.findall(sentence)) and len(piece.split()) <= 2
            kept.append(piece if not self._in_quote or is_title else "…")
        return "".join(kept)
