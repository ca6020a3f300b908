"""Markdown from people, models and files, as HTML that can run nothing and load nothing."""

import re
from html import unescape

import nh3
from django.utils.html import strip_tags
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

_parser = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable(["table", "strikethrough"]).disable("image")


def render(text: str) -> SafeString:
    html = nh3.clean(
        _parser.render(text),
        attributes={"a": {"href"}, "ol": {"start"}},
        url_schemes={"http", "https", "mailto"},
        link_rel="noopener noreferrer nofollow",
    )
    return mark_safe(html)


def plain(text: str) -> str:
    """The words alone, a line for each block."""
    return re.sub(r"\n+", "\n", unescape(strip_tags(_parser.render(text)))).strip()


def escape(text: str) -> str:
    """One line of text that stays text inside Markdown."""
    escaped = []
    for mark in " ".join(text.split()):
        if mark in "\\`*_[]<>#|~":
            escaped.append("\\")
        escaped.append(mark)
    return "".join(escaped)
