"""Markdown from people, models and files, as HTML that can run nothing and load nothing."""

import nh3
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


def escape(text: str) -> str:
    """One line of text that stays text inside Markdown."""
    return "".join(f"\\{mark}" if mark in "\\`*_[]<>#|~" else mark for mark in " ".join(text.split()))
