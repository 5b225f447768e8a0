import re
from io import BytesIO

import polars as pl
import pytest
from pypdf import PdfReader

from scoreform.formats.xlsx import workbook
from tests.support import text_of

SCORE = text_of("""
    questions:
      cough: {ask: Cough}
      hb: {ask: Haemoglobin, unit: g/dL, range: 2 to 22, other_units: {g/L: value / 10}}
    points:
      cough: {if: cough, add: 2}
      anaemia: {if: hb < 8, add: 1}
    results:
      test: {from: 2, action: Test.}
      wait: {action: Wait.}
""")
# Coded 1 for yes and 2 for no, in g/L. The totals are 3, 2, 1 and 0, and 16 of 100 have TB.
PEOPLE = {
    ("1", "70", "1"): 8,
    ("1", "70", "2"): 2,
    ("1", "120", "1"): 4,
    ("1", "120", "2"): 16,
    ("2", "70", "1"): 3,
    ("2", "70", "2"): 17,
    ("2", "120", "1"): 1,
    ("2", "120", "2"): 49,
}
HEADER = ["Name", "Coughing?", "Hgb", "Xpert"]
ROWS = [["SECRET", *row] for row, times in PEOPLE.items() for _ in range(times)]
CSV = "\n".join(map(",".join, [HEADER, *ROWS]))
COLUMNS = {"column:cough": "1", "column:hb": "2", "column:lab_result": "3"}
MATCHED = COLUMNS | {
    "unit:hb": "g_l",
    "code:cough:1:0": "yes",
    "code:cough:1:1": "no",
    "code:lab_result:3:0": "positive",
    "code:lab_result:3:1": "negative",
}


def parquet():
    pl.DataFrame(ROWS, HEADER, orient="row").write_parquet(file := BytesIO())
    return file.getvalue()


def figures(page):
    return re.findall(r"<b>([\d.–]+)</b>", page.html)


@pytest.fixture
def page(opened):
    return opened({"score.yaml": SCORE})


@pytest.mark.parametrize("table", [CSV, workbook({"a": [HEADER, *ROWS]}), parquet()], ids=type)
def test_matched_columns_give_tested_found_and_missed_per_thousand(page, table):
    assert "3 still to match" in page.upload(register=table).text
    assert not figures(page.post("match", COLUMNS))
    assert "“2” means" in page.text
    assert figures(page.post("match", MATCHED)) == ["300", "120", "40"]
    assert "Only 16 people are positive" in page.text
    assert "SECRET" not in page.html


def test_the_cut_off_can_be_moved_and_then_used(page):
    page.upload(register=CSV).post("match", MATCHED)
    slider = re.search('type="range" id="(.+?)"', page.html)[1]
    assert figures(page.post("match", MATCHED | {slider: "1"})) == ["500", "150", "10"]
    page.type({"put": re.search('id="adopt".*? value="(.+?)"', page.html)[1]})
    assert page.value("results.test.from:0") == "1"
    assert "Before the changes 30012040 With the changes 50015010" in page.text


def test_the_figures_can_be_put_at_another_prevalence(page):
    page.upload(register=CSV).post("match", MATCHED | {"prevalence": "8"})
    assert figures(page)[1:] == ["60", "20"]  # The sensitivity is 12 of 16.
    assert "between 0 and 100" in page.post("match", MATCHED | {"prevalence": "800"}).beside(
        "prevalence"
    )


def test_outcomes_above_the_cut_off_alone_say_nothing_of_who_is_missed(page):
    blind = re.sub(r"(?m)^(SECRET,2,\d+,).", r"\1", CSV)
    page.upload(register=blind).post("match", MATCHED)
    assert "No sensitivity can be stated" in page.text
    assert re.search("The score as it stands .*Not known “Tested”", page.text)


def test_a_lab_file_and_a_mapping_file_are_used(page):
    register = "client_id,days,hb\n1,20,7\n2,20,12\n3,0,12\n4,0,12"
    lab = "client_id,lab_result\n1,positive\n2,negative\n3,positive\n4,negative"
    mapping = "format: 1\ncolumns: {cough: {formula: days > 14}}"
    page.upload(register=register, lab=lab, mapping=mapping)
    assert figures(page) == ["500", "250", "250"]


def test_a_table_that_cannot_be_read_is_explained_without_quoting_it(page):
    assert "UTF-8" in page.upload(register=CSV.encode("utf-16")).beside("register")
    assert "no table" in page.upload(register="").beside("register")
    page.upload(register=CSV + "\nSECRET,1,70,1,1,1").post("match", MATCHED)
    assert "line 102" in page.beside("register")
    assert "SECRET" not in page.html


def test_a_register_can_be_forgotten(page):
    page.upload(register=CSV).post("match", MATCHED).post("upload", {"forget": "yes"})
    assert "Hgb" not in page.post("match", MATCHED).html


@pytest.mark.slow
def test_the_zip_has_the_counts_and_none_of_the_rows(page):
    page.type({"results.test.from:0": "1", "results.test.from:why": "Too many are missed."})
    zipped = page.upload(register=CSV).post("match", MATCHED).download()
    (pack,) = (name for name in zipped.namelist() if "-pack-" in name)
    printed = " ".join(sheet.extract_text() for sheet in PdfReader(zipped.open(pack)).pages)
    assert "20 of 100" in printed
    assert "SECRET" not in printed
    assert not any(b"SECRET" in zipped.read(name) for name in zipped.namelist())
    assert "made-up.yaml" in zipped.namelist()
