"""A question as an iCalendar to-do (RFC 5545)."""

import re
from datetime import UTC

from curiosity.models import Question
from engines.text.cleaning import printable

# A line may hold 75 bytes, and a character takes up to 4.
LINE_BYTES = 70


def to_do(question: Question) -> str:
    summary = re.sub(r"([\\;,])", r"\\\1", printable(question.text)).replace("\n", "\\n")
    lines = [
        *("BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//Kith//Questions//EN", "BEGIN:VTODO"),
        f"UID:{question.key}",
        f"DTSTAMP:{question.asked_at.astimezone(UTC):%Y%m%dT%H%M%SZ}",
        f"SUMMARY:{summary}",
        *("END:VTODO", "END:VCALENDAR"),
    ]
    return "".join(f"{_folded(line)}\r\n" for line in lines)


def _folded(line: str) -> str:
    parts = [""]
    for character in line:
        if len(parts[-1].encode()) >= LINE_BYTES:
            parts.append("")
        parts[-1] += character
    return "\r\n ".join(parts)
