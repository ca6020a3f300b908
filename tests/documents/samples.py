"""Real files of each format, made in memory."""

import io

import docx
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

PICTURE = b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR" + bytes(range(256))


def pdf(*pages, password=None):
    """An empty page stands for a scanned one."""
    writer = PdfWriter()
    font = _names(Type="/Font", Subtype="/Type1", BaseFont="/Helvetica", Encoding="/WinAnsiEncoding")
    for text in pages:
        page, content = writer.add_blank_page(595, 842), DecodedStreamObject()
        content.set_data(f"BT /F1 12 Tf 72 720 Td ({text}) Tj ET".encode("cp1252"))
        page[NameObject("/Resources")] = _names(Font=_names(F1=font))
        page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "the owner's", algorithm="AES-128")
    writer.write(file := io.BytesIO())
    return file.getvalue()


def word(sections, change=lambda document: None):
    document = docx.Document()
    for heading, text in sections.items():
        document.add_heading(heading)
        document.add_paragraph(text)
    change(document)
    document.save(file := io.BytesIO())
    return file.getvalue()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def _names(**values):
    return DictionaryObject(
        {NameObject(f"/{key}"): NameObject(value) if isinstance(value, str) else value for key, value in values.items()}
    )
