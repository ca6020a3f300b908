import io
import logging
from typing import Any

from documents.readers.parts import Part, UnreadableError

DEEPEST_FIELD = 10

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # Its warnings quote the file.


def read(data: bytes) -> list[Part]:
    from pypdf import PdfReader

    try:
        pdf = PdfReader(io.BytesIO(data))
        # One that is only protected against printing or copying opens with an empty password.
        locked = pdf.is_encrypted and not pdf.decrypt("")
        pages = []
        if not locked:
            for number, page in enumerate(pdf.pages, 1):
                pages.append((f"page {number}", _text_of(page)))
    except Exception as error:  # A damaged file can make the parser raise anything.
        raise UnreadableError("it is corrupt; export the PDF again") from error
    if locked:
        raise UnreadableError("it is encrypted; save a copy without its password")
    if not any(text.strip() for _, text in pages):
        raise UnreadableError("it is scanned, with no text to read; run it through OCR first")
    return pages


def _text_of(page: Any) -> str:
    """What was typed into a form or a comment is not part of the page's own text."""
    entries = []
    for annotation in page.annotations or []:
        widget = annotation.get_object()
        if widget.get("/Subtype") == "/Widget" and (value := _value_of(widget)):
            entries.append(f"{_inherited(widget, '/TU') or _inherited(widget, '/T') or 'Field'}: {value}")
        elif widget.get("/Subtype") in ("/FreeText", "/Text", "/Highlight") and "/Contents" in widget:
            entries.append(str(widget["/Contents"]))
    return "\n".join([page.extract_text(), *dict.fromkeys(entries)])


def _value_of(widget: Any) -> str:
    value = _inherited(widget, "/V")
    if _inherited(widget, "/FT") == "/Btn":
        return {"/Off": "not ticked", "/Yes": "ticked", "/On": "ticked"}.get(value, str(value or "").lstrip("/"))
    # A choice may be stored as a code, beside the words that the form shows for it.
    shown = {}
    for reference in _inherited(widget, "/Opt") or []:
        option = reference.get_object()
        if isinstance(option, list) and option:
            shown[str(option[0])] = str(option[-1])
    chosen = value if isinstance(value, list) else [value]
    words = []
    for choice in chosen:
        if isinstance(choice, str):
            words.append(shown.get(choice, choice))
    return ", ".join(words)


def _inherited(field: Any, key: str) -> Any:
    for _ in range(DEEPEST_FIELD):
        if key in field or "/Parent" not in field:
            break
        field = field["/Parent"]
    return field[key] if key in field else None  # noqa: SIM401 (`get` would not follow a reference)
