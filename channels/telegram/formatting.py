"""Markdown as the little HTML that Telegram takes, in parts that fit its limit."""

from dataclasses import dataclass
from html import escape
from typing import Any

from django.utils.html import strip_tags
from markdown_it import MarkdownIt
from markdown_it.token import Token
from semantic_text_splitter import MarkdownSplitter, TextSplitter

# Telegram allows 4,096, counted in UTF-16. The rest is room for bullets and line breaks.
PART_LENGTH = 3500
# What stands for each piece of Markdown that Telegram has no tag for.
STAND_INS = {
    "heading_open": "<b>",
    "heading_close": "</b>\n\n",
    "paragraph_open": "",
    "bullet_list_open": "",
    "bullet_list_close": "\n",
    "ordered_list_open": "",
    "ordered_list_close": "\n",
    "list_item_close": "",
    "blockquote_open": "",
    "blockquote_close": "",
    "softbreak": "\n",
    "hardbreak": "\n",
    "hr": "—\n\n",
}


@dataclass(frozen=True)
class MessagePart:
    source: str
    html: str


def markdown_parts(text: str) -> list[MessagePart]:
    parts = []
    for source in MarkdownSplitter.from_callback(_length, PART_LENGTH).chunks(text):
        html = _parser.render(source).strip()
        # Telegram refuses a message that shows nothing, as the bare fence of a long code block would.
        parts.append(MessagePart(source, html if strip_tags(html).strip() else escape(source, quote=False)))
    return parts


def plain_parts(text: str) -> list[MessagePart]:
    sources = TextSplitter.from_callback(_length, PART_LENGTH).chunks(text)
    return [MessagePart(source, escape(source, quote=False)) for source in sources]


def _length(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _stand_in(renderer: Any, tokens: list[Token], place: int, *details: Any) -> str:
    token = tokens[place]
    if token.type == "list_item_open":
        return f"{token.info}. " if token.info else "• "
    if token.type == "paragraph_close":
        return "\n" if token.hidden else "\n\n"
    if token.type == "link_open":
        return f'<a href="{escape(str(token.attrs["href"]))}">'
    return STAND_INS[token.type]


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.startswith(("http://", "https://"))


_parser = _Parser("commonmark", {"html": False}).enable("strikethrough").disable("image")
for _name in (*STAND_INS, "list_item_open", "paragraph_close", "link_open"):
    _parser.add_render_rule(_name, _stand_in)
