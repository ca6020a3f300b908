import io
import logging

from documents.readers.parts import Part, UnreadableError

logging.getLogger("pypdf").setLevel(logging.CRITICAL)  # Its warnings quote the file.


def read(data: bytes) -> list[Part]:
    from pypdf import PdfReader

    try:
        pdf = PdfReader(io.BytesIO(data))
        # One that is only protected against printing or copying opens with an empty password.
        locked = pdf.is_encrypted and not pdf.decrypt("")
        pages = [] if locked else [(f"page {n}", page.extract_text()) for n, page in enumerate(pdf.pages, 1)]
    except Exception as error:  # A damaged file can make the parser raise anything.
        raise UnreadableError("it is corrupt; export the PDF again") from error
    if locked:
        raise UnreadableError("it is encrypted; save a copy without its password")
    if not any(text.strip() for _, text in pages):
        raise UnreadableError("it is scanned, with no text to read; run it through OCR first")
    return pages
