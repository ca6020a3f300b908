"""Parts what a client sends into the person's own words, the replies to them, and what the client wrapped them in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from channels.completions.schemas import ChatMessage
from engines.files import fingerprint
from engines.llm.request import Turn, turn

# The elements in which clients paste files, search results and their own state.
PASTED = (
    *("context", "source", "sources", "attached_files", "attached_knowledge", "attachment", "attachments"),
    *("file", "files", "file_content", "file_contents", "document", "documents", "environment_details"),
)
OPENS_PASTED = re.compile(rf"^[ \t]*<({'|'.join(PASTED)})(?:\s[^<>]*)?>", re.MULTILINE)
ONLY_PASTED = "📎"
# What clients add to a reply as they show it.
OPENS_ADDITION = re.compile(r"^[ \t]*<(details|think)(?:\s[^<>]*)?>", re.MULTILINE)


@dataclass(frozen=True)
class Exchange:
    """One message of the person's, with all that came after it before their next."""

    message: ChatMessage
    following: Sequence[ChatMessage]

    @cached_property
    def words(self) -> str:
        return self._parted[0] or ONLY_PASTED

    @property
    def material(self) -> str:
        return self._parted[1]

    @cached_property
    def digest(self) -> str:
        return digest_of(self.words)

    @cached_property
    def reply(self) -> str:
        for message in reversed(self.following):
            if message.role == "assistant" and message.text:
                return _without(OPENS_ADDITION, message.text)[0]
        return ""

    def turns(self) -> list[Turn]:
        turns = [turn("user", self.words)]
        if self.reply:
            turns.append(turn("assistant", self.reply))
        return turns

    @cached_property
    def _parted(self) -> tuple[str, str]:
        text = self.message.text
        before, is_marked, rest = text.rpartition("<user_query>")
        query, is_closed, after = rest.partition("</user_query>")
        if is_marked and is_closed and not before.rpartition("\n")[2].strip():
            return query.strip(), before + after
        # Open WebUI puts its own instructions before the context, and the person's words after it.
        before, has_context, after = text.rpartition("\n</context>")
        if has_context and "<source" in before and after.strip():
            words, pasted = _without(OPENS_PASTED, after)
            return words, before.rpartition("<context>\n")[2] + pasted
        return _without(OPENS_PASTED, text)


def exchanges_in(messages: Sequence[ChatMessage]) -> list[Exchange]:
    groups: list[list[ChatMessage]] = []
    for message in messages:
        if message.role == "user":
            groups.append([message])
        elif groups and message.role not in ("system", "developer"):
            groups[-1].append(message)
    return [Exchange(group[0], group[1:]) for group in groups]


def digest_of(text: str) -> str:
    """Clients trim and rewrap, so spacing does not count."""
    return fingerprint("".join(text.split()))


def _without(opening: re.Pattern[str], text: str) -> tuple[str, str]:
    """The text outside these elements, and the elements."""
    outside, inside, done = "", "", 0
    while found := opening.search(text, done):
        closing = f"</{found[1]}>"
        end = text.find(closing, found.end())
        if end < 0:
            break
        outside += text[done : found.start()]
        done = end + len(closing)
        inside += text[found.start() : done] + "\n"
    return (outside + text[done:]).strip(), inside
