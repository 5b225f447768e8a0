"""Files as people save them."""

from datetime import date, timedelta
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

import polars as pl
import pytest
from openpyxl import Workbook

from scoreform.system.errors import ScoreformError
from scoreform.tables import delimited, sheets
from scoreform.tables.reading import read_table

ROWS = [("007", "yes", "37.5"), ("008", "no", None)]


@pytest.fixture
def read(tmp_path):
    def run(content, **options):
        path = tmp_path / "table[1].dat"
        if isinstance(content, Workbook):
            content.save(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        table = read_table(path, **options)
        return table.header, table.collect(table.frame).rows()

    return run


def workbook(**sheets):
    book = Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return book


@pytest.mark.parametrize(
    "text",
    [
        "id,cough,temp\n007,yes,37.5\n008,no,\n",
        "\ufeffid;cough;temp\r\n007;yes;37.5\r\n008;no;",
        "id\tcough\ttemp\r007\tyes\t37.5\r008\tno\t\r",
        'sep=|\nid|cough|temp\n"007"|"yes"|37.5\n008|no\n',
        "Registre de Thiès,,\n\nid,cough,temp\n\n007,yes,37.5\n,,\n   \n008,no,\n\n",
    ],
)
def test_however_a_table_is_saved_its_cells_are_the_same(read, text):
    assert read(text) == (("id", "cough", "temp"), ROWS)


def test_expected_names_tell_the_header_from_a_full_row_above_it(read):
    text = "Person,Signs,Signs\nid,cough,temp\n007,yes,37.5\n008,no,\n"
    assert read(text, expected=["cough", "temp"])[1] == ROWS


def test_a_short_first_row_does_not_shorten_the_others(read):
    assert read("a,b,c\n1\n1,2,3\n")[1] == [("1", None, None), ("1", "2", "3")]


def test_empty_repeated_and_pattern_like_headings_keep_their_cells(read):
    header = ("a", "", "a", "*", "^a.*$")
    assert read("a,,a,*,^a.*$\n1,2,3,4,5\n") == (header, [("1", "2", "3", "4", "5")])


def test_a_block_never_ends_inside_a_quoted_cell(read, monkeypatch):
    notes = [f'line\n"{place}"\n' + "x" * (place % 7) for place in range(100)]
    text = "id,note\n" + "".join('1,"{}"\n'.format(note.replace('"', '""')) for note in notes)
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 64)
    assert read(text)[1] == [("1", note) for note in notes]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("id,temp\nAmina,36\nAmina,37,5\n", "line 3: This row has 3 cells, and the header has 2."),
        ('id,note\nAmina,ok\nAmina,"open\n2,ok\n', "line 3: A double quote is out of place"),
        ('id,note\nAmina,5" tall\n2,ok\n3,ok\n', "line 2: A double quote is out of place"),
        ("id,site\nAmina,Thiès\n".encode("cp1252"), "line 2: This is not UTF-8 text."),
        ("id,site\nAmina,Thiès\n".encode("utf-16"), "line 1: This is not UTF-8 text."),
        (b"id,site\n" + b"Amina,x\n" * 700_000 + b"1,\xe8\n", "line 700002: This is not UTF-8"),
        ("id,note\n1,x\n2," + "x" * 6_000_000, "line 3: .* a row is longer than 5,000,000 bytes"),
        ("a," * 5_000 + "a\n", "over 5,000 columns"),
        (" \n\n", "It holds no table."),
        (b"PAR1 Amina", "The file is damaged."),
        (b"PK\x03\x04 Amina", "not a readable spreadsheet"),
    ],
    ids=lambda value: ascii(value[:25]),
)
def test_a_bad_file_is_refused_at_its_line_and_no_cell_is_quoted(read, content, message):
    with pytest.raises(ScoreformError, match=message) as refusal:
        read(content)
    assert "Amina" not in str(refusal.value)


def test_parquet_keeps_its_types(read):
    cells = pl.DataFrame({"id": ["007"], "cough": [True], "temp": [37.5]})
    cells.write_parquet(file := BytesIO())
    assert read(file.getvalue())[1] == [("007", True, 37.5)]


def test_a_spreadsheets_cells_are_read_as_it_shows_them(read):
    rows = [
        [],
        [None, "Register"],
        [None, "id", "n", "third", "day", "flag", "failed"],
        [None, "007", 38, 1 / 3, date(2025, 1, 2), True, "#DIV/0!"],
        [None, "NA", 37.5, None, None, 2, "=A1&B1"],
    ]
    assert read(workbook(data=rows))[1] == [
        ("007", "38", "0.3333333333333333", "2025-01-02", "true", "#DIV/0!"),
        ("NA", "37.5", None, None, "2", "=A1&B1"),
    ]


def test_a_merged_cell_gives_its_value_to_every_cell_that_it_covers(read):
    rows = [
        [None, "Register"],
        [None, "id", "hiv", "a", "b"],
        [None, 1, "yes", "no"],
        [None, 2, None, 3, 4],
    ]
    book = workbook(data=rows)
    for cells in "B1:E1", "C3:C4", "D3:E3":
        book["data"].merge_cells(cells)
    assert read(book)[1] == [("1", "yes", "no", "no"), ("2", "yes", "3", "4")]


def test_dates_and_durations_among_other_things_are_read(read):
    rows = [["id", "day", "wait"], [1, date(2025, 1, 2), timedelta(hours=30)], [2, "lost", 5]]
    assert [row[1] for row in read(workbook(data=rows))[1]] == ["2025-01-02", "lost"]


def test_the_sheet_with_the_expected_columns_is_read_and_two_such_need_a_choice(read):
    sheet = [["cough", "fever"], ["yes", "no"]]
    expected = ["cough", "fever"]
    assert read(workbook(notes=[["a", "b"]], may=sheet), expected=expected)[1] == [("yes", "no")]
    with pytest.raises(ScoreformError, match="Several sheets could hold the table: may, june"):
        read(workbook(may=sheet, june=sheet), expected=expected)
    with pytest.raises(ScoreformError, match="Several sheets"):
        read(workbook(may=[[*sheet[0], "hb"]], june=sheet), expected=[*expected, "hb"])
    assert read(workbook(may=sheet, june=sheet[:1]), sheet="june")[1] == []
    with pytest.raises(ScoreformError, match="Did you mean 'june'"):
        read(workbook(june=sheet), sheet="jun")


def test_a_small_spreadsheet_that_spans_billions_of_cells_is_refused(read):
    book = workbook(data=[["a", "b"]])
    book["data"]["XFD1048576"] = 1
    with pytest.raises(ScoreformError, match="spans more than the limit of 30,000,000 cells"):
        read(book)


def test_a_spreadsheet_that_unpacks_hugely_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(sheets, "MAX_UNPACKED_BYTES", 100_000)
    with ZipFile(tmp_path / "big.xlsx", "w", ZIP_DEFLATED) as packed:
        packed.writestr("xl/sharedStrings.xml", " " * 100_001)
    with pytest.raises(ScoreformError, match="unpacks to more than the limit"):
        read_table(tmp_path / "big.xlsx")
