"""Rows go into a workbook as they would in Excel, and all else stays."""

from io import BytesIO
from zipfile import ZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.comments import Comment
from openpyxl.formatting.rule import FormulaRule
from openpyxl.styles import Font
from openpyxl.workbook.defined_name import DefinedName
from openpyxl.worksheet.datavalidation import DataValidation

from scoreform.embedding.workbook import Splice, spliced
from scoreform.formats.xlsx import archive

TWO_ROWS = Splice("survey", 3, [{1: "=new"}, {2: " <b> "}], [], {4: "added"})


def formatted() -> bytes:
    book = Workbook()
    sheet = book.active
    sheet.title = "survey"
    for row in ["type", "name"], ["a", 1], ["b", 2, '=B3&"B3"&LOG10(B2)'], ["c", 3, "=B4"]:
        sheet.append(row)
    sheet["B1"].font = sheet["A3"].font = Font(bold=True)
    sheet["A3"].comment = Comment("Check this", "Ana")
    sheet.row_dimensions[3].height = 44
    sheet.merge_cells("D4:E4")
    sheet.conditional_formatting.add("A2:A1048576", FormulaRule(["$B2>$B$4"], font=Font(i=True)))
    sheet.add_data_validation(DataValidation("list", '"a,b"', sqref="A2:A4"))
    book.create_sheet("notes")["A1"] = "=SUM(survey!B2:B4)+B4"
    book.defined_names["last"] = DefinedName("last", attr_text="survey!$B$4")
    book.save(saved := BytesIO())
    return saved.getvalue()


def parts(xlsx: bytes) -> dict[str, bytes]:
    with ZipFile(BytesIO(xlsx)) as zipped:
        return {name: zipped.read(name) for name in zipped.namelist()}


def test_formats_and_formulas_move_with_their_rows():
    book = load_workbook(BytesIO(spliced(formatted(), [TWO_ROWS])))
    sheet = book["survey"]

    assert [cell.value for cell in sheet["A"]] == ["type", "a", "=new", None, "b", "c"]
    assert (sheet["A3"].data_type, sheet["B4"].value) == ("s", " <b> ")
    assert (sheet["D1"].value, sheet["D1"].font.b) == ("added", True)
    assert (sheet["A5"].font.b, sheet["A5"].comment.text) == (True, "Check this")
    assert sheet.row_dimensions[5].height == 44
    assert sheet["C5"].value == '=B5&"B3"&LOG10(B2)'
    assert str(sheet.merged_cells) == "D6:E6"
    assert str(sheet.data_validations.dataValidation[0].sqref) == "A2:A6"
    (rule,) = sheet.conditional_formatting
    assert (str(rule.sqref), rule.rules[0].formula) == ("A2:A1048576", ["$B2>$B$6"])
    assert book["notes"]["A1"].value == "=SUM(survey!B2:B6)+B4"
    assert book.defined_names["last"].attr_text == "survey!$B$6"


def test_stored_values_shared_formulas_and_unknown_parts_are_kept():
    before = parts(formatted())
    own = "xl/worksheets/sheet1.xml"
    before[own] = (
        before[own]
        .replace(b"<f>B4</f><v />", b'<f t="shared" si="0"/><v>3</v>')
        .replace(b'<c r="B2" t="n">', b'<c r="B2"><f t="shared" si="0" ref="B2:C4">A2</f>')
    )
    before["custom/thing.bin"] = b"\x00\x01"
    after = spliced(archive(before), [TWO_ROWS])

    assert load_workbook(BytesIO(after))["survey"]["C6"].value == "=B6"
    assert load_workbook(BytesIO(after), data_only=True)["survey"]["C6"].value == 3
    for name in "custom/thing.bin", "xl/styles.xml":
        assert parts(after)[name] == before[name]


def test_a_newer_list_of_allowed_values_moves_too():
    rule = (
        '<extLst><ext uri="u" xmlns:x14="x14" xmlns:xm="xm"><x14:dataValidation><x14:formula1>'
        "<xm:f>survey!$A$2:$A${0}</xm:f></x14:formula1><xm:sqref>B2:B{0}</xm:sqref>"
        "</x14:dataValidation></ext></extLst>"
    )
    before, own = parts(formatted()), "xl/worksheets/sheet1.xml"
    before[own] = before[own].replace(b"</worksheet>", f"{rule.format(4)}</worksheet>".encode())

    after = parts(spliced(archive(before), [TWO_ROWS]))[own].decode()
    assert rule.format(6).partition("<x14:dataV")[2] in after


def test_rows_are_replaced_and_a_missing_sheet_is_added():
    shorter = Splice("survey", 2, [{1: "only"}], [2, 3], {})
    added = Splice("choices", 2, [{1: "yes"}], [], {1: "name"})
    book = load_workbook(BytesIO(spliced(formatted(), [shorter, added])))

    assert [cell.value for cell in book["survey"]["A"]] == ["type", "only", "c"]
    assert book["survey"]["C3"].value == "=B3"
    assert book.sheetnames == ["survey", "notes", "choices"]
    assert list(book["choices"].values) == [("name",), ("yes",)]
