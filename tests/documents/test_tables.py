import io

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from openpyxl.comments import Comment
from pypdf import PdfWriter
from pypdf.annotations import FreeText
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, TextStringObject

from core.models import Project
from documents import library, readers
from documents.models import Document
from documents.readers import tables
from engines.text import chunks
from tests.documents.samples import PICTURE, pdf, word

HEADER = ["Village", "Households", "Wells"]
ROWS = [[f"Hamlet{number}", str(100 + number), str(number % 7)] for number in range(80)]
ROWS[62] = ["Normere", "653", "7"]


def as_word():
    def add_table(document):
        table = document.add_table(0, 3)
        for row in (HEADER, *ROWS):
            for cell, text in zip(table.add_row().cells, row, strict=True):
                cell.text = text

    return word({"Census": "As counted."}, add_table)


def as_xlsx():
    book = openpyxl.Workbook()
    for row in (["Census"], [], HEADER, *([name, int(households), int(wells)] for name, households, wells in ROWS)):
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


def joined(start, between, end, rows=(HEADER, *ROWS)):
    return "".join(start + between.join(row) + end for row in rows).encode()


TABLES = {
    "a.csv": lambda: joined("", ",", "\n"),
    "b.csv": lambda: b"sep=;\r\nCensus, as counted;;\r\n\r\n" + joined("", ";", "\r\n"),
    "a.md": lambda: joined("| ", " | ", " |\n", [HEADER, ["---"] * 3, *ROWS]),
    "a.html": lambda: b"<table>" + joined("<tr><td><p>", "<td>", ""),
    "a.docx": as_word,
    "a.xlsx": as_xlsx,
}


@pytest.mark.parametrize("name", TABLES)
def test_the_row_that_is_asked_for_reaches_the_model_with_its_column_names(ana, model, either_size, name):
    ana.post("projects", name="Census")
    library.add_file(Project.objects.get(), name, TABLES[name](), library.Report())
    ana.post("persona_chat", message="How many households has Normere?", project="Census")
    assert "Village: Normere; Households: 653; Wells: 7" in model.prompt()
    text = str(readers.read(name, TABLES[name]()).parts)
    assert [cell for row in ROWS for cell in row if cell not in text] == []


def test_a_form_of_two_columns_is_not_given_a_header():
    page = b"<table><tr><td>Name<td>Ana<tr><td>City<td>Porto</table>"
    assert readers.read("a.html", page).parts == [("", "Name | Ana\nCity | Porto")]


def test_a_filled_form_gives_its_values():
    writer = PdfWriter(clone_from=io.BytesIO(pdf("Tenant:")))
    for kind, name, value in (("/Tx", "Tenant", TextStringObject("Zoë Quill")), ("/Btn", "Pets", NameObject("/Yes"))):
        field = {"/Subtype": NameObject("/Widget"), "/FT": NameObject(kind), "/T": TextStringObject(name), "/V": value}
        writer.add_annotation(0, DictionaryObject({NameObject(key): each for key, each in field.items()}))
    writer.write(file := io.BytesIO())
    assert readers.read("a.pdf", file.getvalue()).parts == [("page 1", "Tenant:\nTenant: Zoë Quill\nPets: ticked")]


def test_an_embedded_picture_is_no_text_and_a_long_line_is_cut_whole():
    source = f"Before ![A map](data:image/png;base64,{'QUJD' * 50_000}) after."
    assert readers.read("a.md", source.encode()).parts == [("", "Before ![A map](embedded) after.")]
    assert "".join(chunks.cut("xyz" * 20_000, 900)) == "xyz" * 20_000


def attach(person, files, **fields):
    uploads = [SimpleUploadedFile(name, data) for name, data in files.items()]
    return person.browser.post("/attach/", {"files": uploads, **fields}, headers={"HX-Request": "true"})


def test_a_file_attached_in_the_chat_joins_its_project_and_is_deleted_with_one_control(ana, ben):
    ana.post("projects", name="Survey")
    conversation = ana.say("Hello.", "one").conversation
    assert attach(ana, {"survey.txt": b"Rusty bolts."}, session_id="one").json()["project"] == "survey 2"
    assert "skipped" in attach(ana, {"log.txt": b"Calm.", "a.png": PICTURE}, session_id="one").json()["notice"]
    conversation.refresh_from_db()
    assert [str(each) for each in conversation.project.documents.all()] == ["log.txt", "survey.txt"]

    delete = f"/projects/files/{Document.objects.first().pk}/delete/"
    assert [person.browser.post(delete).status_code for person in (ben, ana)] == [404, 302]
    assert Document.objects.count() == 1


@pytest.mark.parametrize(("files", "fields"), [({"a.png": PICTURE}, {}), ({"a.txt": b"Hi."}, {"off_record": "on"})])
def test_a_refused_attachment_leaves_no_project(ana, files, fields):
    assert (attach(ana, files, **fields).status_code, Project.objects.count()) == (422, 0)


def test_a_header_of_two_rows_names_each_column_with_its_group():
    rows = [
        ["Village", "Spring", "", "Autumn", ""],
        ["", "Sown", "Lost", "Sown", "Lost"],
        ["Normere", "6", "1", "4", "2"],
    ]
    assert (
        tables.lines_of(rows)[-1] == "Village: Normere; Spring Sown: 6; Spring Lost: 1; Autumn Sown: 4; Autumn Lost: 2"
    )


def text_of(name, data):
    return "\n".join(text for _, text in readers.read(name, data).parts)


def test_a_cell_that_spans_rows_stands_in_each():
    page = (
        "<table><tr><th rowspan=2>Field<th colspan=2>Bales<tr><th>2021<th>2022"
        "<tr><td rowspan=2>Top<td>5<td>6<tr><td>7<td>8</table>"
    )
    rows = ["Field: Top; Bales 2021: 5; Bales 2022: 6", "Field: Top; Bales 2021: 7; Bales 2022: 8"]
    assert text_of("a.html", page.encode()).splitlines() == rows


def test_a_second_table_has_its_own_names_and_an_odd_row_starts_none():
    two = b"Item,Cost\nRope,4\nTar,9\n\nGuest,Nights\nOla,2\n"
    assert text_of("a.csv", two).splitlines()[-1] == "Guest: Ola; Nights: 2"
    spaced = b"Item,Cost\n\nRope,4\n\nTar,n/a\n\nOar,2\n"
    assert text_of("a.csv", spaced).splitlines()[-1] == "Item: Oar; Cost: 2"


def test_a_markdown_cell_with_no_column_is_kept():
    assert (
        text_of("a.md", b"| Item | Cost |\n|---|---|\n| Rope \\| cord | 4 | frayed |")
        == "Item: Rope | cord; Cost: 4; frayed"
    )


def test_a_spreadsheets_currencies_leading_zeros_and_comments_are_kept():
    book = openpyxl.Workbook()
    book.active.append(["Postcode", "Rent"])
    book.active.append([1234, 950.5])
    book.active["A2"].number_format, book.active["B2"].number_format = "00000", '"£"#,##0.00'
    book.active["B2"].comment = Comment("Rises in May.", "")
    book.save(file := io.BytesIO())
    assert text_of("a.xlsx", file.getvalue()) == "Postcode: 01234; Rent: £950.5\nB2: Rises in May."


def test_a_word_files_page_header_is_kept():
    def add_header(document):
        document.sections[0].header.paragraphs[0].text = "Draft for Quince"

    assert "Draft for Quince" in text_of("a.docx", word({"Census": "As counted."}, add_header))


def test_what_was_typed_onto_a_pdf_and_the_words_of_a_choice_are_kept():
    writer = PdfWriter(io.BytesIO(pdf("Order")))
    writer.add_annotation(0, FreeText(text="Deliver on Friday", rect=(0, 0, 90, 20)))
    option = ArrayObject([TextStringObject("2"), TextStringObject("Oak")])
    choice = {"/Subtype": NameObject("/Widget"), "/T": TextStringObject("Wood"), "/V": TextStringObject("2")}
    choice["/Opt"] = ArrayObject([option])
    writer.add_annotation(0, DictionaryObject({NameObject(key): value for key, value in choice.items()}))
    writer.write(file := io.BytesIO())
    assert text_of("a.pdf", file.getvalue()).splitlines()[-2:] == ["Deliver on Friday", "Wood: Oak"]
