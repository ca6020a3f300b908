"""The stretches of a message that may state a fact about its writer, with no secrets or pasted text in them."""

from core import runtime
from core.models import Message
from core.search.marks import FIRST_PERSON
from engines.judge import Remark
from engines.text.authorship import own_words, self_statements, split_clauses
from engines.text.secrets import has_secret, redact
from engines.text.sentences import split_sentences
from ucm import thresholds

# The judge reads a few sentences at a time, and a very long message is mostly not about its writer.
REMARK_WORDS, MAX_REMARKS = 50, 30


def worth_reading(message: Message, bars: thresholds.Bars) -> list[Remark]:
    return [remark for remark in _remarks(message) if _may_state_fact(remark, bars)]


def _may_state_fact(remark: Remark, bars: thresholds.Bars) -> bool:
    """A few words about the writer are easily lost in a request, so they are also judged by themselves."""
    odds = runtime.judge().states_fact
    if odds(remark) >= bars.worth_a_call:
        return True
    own_sentences = [each for each in split_sentences(remark.text) if FIRST_PERSON.search(each) and each != remark.text]
    pieces = dict.fromkeys([*self_statements(remark.text), *own_sentences])
    return any(odds(Remark(words)) >= thresholds.BURIED for words in pieces)


def _remarks(message: Message) -> list[Remark]:
    before = message.prompted_by()
    prompt = " ".join(split_sentences(redact(before.text))[-2:]) if before else ""
    groups: list[str] = []
    for sentence in split_sentences(redact(own_words(message.text))):
        if has_secret(sentence):  # Left in, it makes the judge doubt whatever was said beside it.
            sentence = ", ".join(clause for clause in split_clauses(sentence) if not has_secret(clause))
        if not sentence:
            continue
        if groups and len(f"{groups[-1]} {sentence}".split()) <= REMARK_WORDS:
            groups[-1] += f" {sentence}"
        else:
            groups.append(sentence)
    if before and _asks_for_secret(prompt):
        return []
    return [Remark(text, prompt, message.project.name if message.project else "") for text in groups[:MAX_REMARKS]]


def _asks_for_secret(prompt: str) -> bool:
    return prompt.endswith("?") and has_secret(f"{split_sentences(prompt)[-1].rstrip('?')} is 0000")
