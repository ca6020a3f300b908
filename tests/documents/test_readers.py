import io
import random
import zipfile

import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from documents import readers
from documents.readers import NoTextError, UnreadableError
from tests.documents.samples import PICTURE, pdf, word

SENTENCE = "O café da São João custa 5 € – “barato”."


def read(name, data):
    return readers.read(name, data).parts


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize(
    ("name", "source", "place"),
    [
        ("a.txt", "{}\r\n", ""),
        ("a.md", "# Preços\r\n\r\n{}\r\n", "Preços"),
        ("a.html", '<meta charset="iso-8859-1">\r\n<h1>Preços</h1><p>{}</p>', "Preços"),
    ],
)
def test_every_encoding_gives_the_same_text(encoding, name, source, place):
    assert read(name, source.format(SENTENCE).encode(encoding)) == [(place, SENTENCE)]


def test_a_page_is_read_in_the_encoding_that_it_declares():
    page = '<html><meta charset="windows-1251"><body><p class="a long line of plain markup">Привет</p></body></html>'
    assert read("a.html", page.encode("cp1251")) == [("", "Привет")]


def test_invisible_characters_do_not_split_words():
    assert read("a.txt", "\x1b[32mlight\xadhouse\0 kee\u200bper\x1b[0m\x1a".encode()) == [("", "lighthouse keeper")]


def test_markdown_is_cited_by_heading_and_code_or_front_matter_is_none():
    source = "---\ntitle: Boats\n---\n# The *Heron*\n```sh\n# not a heading\n```\n\nSails\n-----\nRed."
    assert read("a.md", source.encode()) == [
        ("", "title: Boats"),
        ("The Heron", "```sh\n# not a heading\n```"),
        ("Sails", "Red."),
    ]


def test_code_is_cited_by_line():
    parts = read("a.py", "".join(f"x{number} = 1\n" for number in range(1, 51)).encode())
    assert [(place, text.split()[0]) for place, text in parts] == [("lines 1–40", "x1"), ("lines 41–50", "x41")]


def test_html_gives_what_a_browser_shows():
    source = """<!DOCTYPE html><title>Tab</title><style>p {}</style><script>if (a < b) hide()</script>
        <h2><a href="#">Tides<br>and <em>moons</em></a></h2><p>Press <kbd>F</kbd>5 &amp;
        wait<!-- note --><p>Then go<noscript><style>p {}</style>Enable it</noscript>
        <table><tr><th>Port<th>Height<tr><td>Faro<td>3 m</table><pre>if x:\n  y()</pre>"""
    assert read("saved", source.encode()) == [
        ("Tides and moons", "Press F5 & wait\nThen go\nPort: Faro; Height: 3 m\nif x:\n  y()")
    ]


@pytest.mark.parametrize("password", [None, ""])
def test_a_pdf_is_cited_by_page_whatever_its_name(password):
    assert read("download", pdf("Café", "", "Third", password=password)) == [("page 1", "Café"), ("page 3", "Third")]


def test_a_word_file_gives_its_tables_fields_and_tracked_changes():
    def change(document):
        tracked = f"<w:p {nsdecls('w')}><w:del><w:r><w:delText>May</w:delText></w:r></w:del><w:ins>{{}}</w:ins></w:p>"
        field = f"<w:sdt {nsdecls('w')}><w:sdtContent><w:p>{{}}</w:p></w:sdtContent></w:sdt>"
        for xml, text in ((tracked, "June"), (field, "Signed")):
            document.element.body.insert(-1, parse_xml(xml.format(f"<w:r><w:t>{text}</w:t></w:r>")))
        row = document.add_table(1, 3).rows[0].cells
        row[0].merge(row[1]).text, row[2].text = "Rent", "900"

    assert read("a.docx", word({"Terms": "It starts in"}, change)) == [
        ("Terms", "It starts in\nJune\nSigned\nRent | 900")
    ]


def test_a_word_file_gives_its_footnotes():
    file = io.BytesIO(word({"Terms": "Pets are allowed."}))
    note = "<w:footnote><w:p><w:r><w:t>Except goats.</w:t></w:r></w:p></w:footnote>"
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("word/footnotes.xml", f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>")
    assert read("a.docx", file.getvalue())[-1] == ("Footnotes", "Except goats.")


UNREADABLE = {
    "locked.pdf": (pdf("Secret", password="word"), "encrypted"),
    "scan.pdf": (pdf("", ""), "scanned"),
    "cut.pdf": (pdf("Text")[:200], "corrupt"),
    "error-page.pdf": (b"<html>Not found</html>", "corrupt"),
    "locked.docx": (readers.OLE + bytes(600), "encrypted"),
    "cut.docx": (word({"A": "b"})[:2000], "corrupt"),
    "blank.docx": (word({}), "no text"),
    "letter.rtf": (rb"{\rtf1\ansi Hello}", "save it as .docx"),
    "huge.txt": (b"word " * 4_000_001, "larger than 20 MB"),
    "long.txt": (b"word " * 1_100_000, "characters"),
}


@pytest.mark.parametrize("name", UNREADABLE)
def test_an_unreadable_file_gives_its_reason(name):
    data, reason = UNREADABLE[name]
    with pytest.raises(UnreadableError, match=reason) as raised:
        read(name, data)
    assert not isinstance(raised.value, NoTextError)


def test_a_word_file_that_unpacks_too_far_is_refused(monkeypatch):
    monkeypatch.setattr(readers, "MAX_UNPACKED", 1000)
    with pytest.raises(UnreadableError, match="unpacks"):
        read("a.docx", word({"A": "b"}))


@pytest.mark.parametrize(
    "data",
    [PICTURE, PICTURE + bytes(readers.MAX_BYTES), random.Random(1).randbytes(900).replace(b"\0", b""), b"", b" \n"],
    ids=["picture", "film", "no zeros", "empty", "blank"],
)
def test_a_binary_or_empty_file_is_not_text(data):
    with pytest.raises(NoTextError):
        read("thing", data)
