"""Look-up tables: their values, their files, and the faults that are refused."""

import re
from decimal import Decimal
from itertools import pairwise

import pytest

from scoreform import ScoreformError, api
from tests.support import text_of
from tests.tables.agreeing import as_typed, require_rows_to_agree

SCORE = """
    questions:
      sex: {ask: Sex, choices: {male: Boy, female: Girl}}
      weight: {ask: Weight, unit: kg, range: 1 to 5000, optional: yes}
    tables:
      dose: {file: dose.csv, by: [sex, weight]}
    results:
      treat: {action: "Give {dose.tablets} tablets."}
"""
CLEAN = """\
sex,weight,tablets
male,4 to under 10,0.25
male,10 to 19.5,1.5
female,4 to under 12,0.5
female,12 to 19.5,2
"""


@pytest.fixture
def saved(tmp_path):
    def save(table=CLEAN, score=SCORE):
        (tmp_path / "dose.csv").write_text(table, "utf-8", newline="")
        (tmp_path / "s.yaml").write_text(text_of(score), "utf-8")
        return tmp_path / "s.yaml"

    return save


UNKNOWN = "[amount not known: check Sex, Weight, or ask a clinician]"


@pytest.mark.parametrize(
    ("sex", "weight", "tablets"),
    [
        ("male", 4, "0.25"),
        ("male", 9.999, "0.25"),
        ("male", 10, "1.5"),
        ("female", 10, "0.5"),
        ("female", 19.5, "2"),
        ("female", 19.501, UNKNOWN),
        ("male", 3.99, UNKNOWN),
        ("male", None, UNKNOWN),
    ],
)
def test_a_dose_is_its_rows_and_is_never_rounded_or_taken_as_nothing(saved, sex, weight, tablets):
    found = api.evaluate(saved(), {"sex": sex, "weight": weight})
    assert found.actions == (f"Give {tablets} tablets.",)


def test_a_line_break_in_a_cell_does_not_join_two_numbers(saved):
    with pytest.raises(ScoreformError, match="'1 2'"):
        api.load(saved(CLEAN.replace("1.5", '"1\n2"', 1)))


def test_between_rows_a_value_is_interpolated(saved):
    score = SCORE.replace("[sex, weight]", "weight, interpolate: weight")
    file = saved("weight,tablets\n2,10\n4,20\n8,0\n", score)
    values = [api.evaluate(file, {"sex": "male", "weight": w}).calculated for w in (2, 3, 7, 8, 9)]
    assert [value["dose.tablets"] for value in values] == [10, 15, 5, 0, None]


@pytest.mark.parametrize(
    "table",
    [
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace("\n", ",As the label says\n").replace("As the label says", "Note", 1),
        CLEAN.replace(",", "\t").replace("\n", "\r\n"),
        "\ufeffDoses for 2027,,\n\n"
        + CLEAN.upper().replace("\nFEMALE,4", "\n,,\nFEMALE,4")
        + ",,\n",
        re.sub(r"[^,\n]*\.[^,\n]*", lambda cell: f'"{cell[0].replace(".", ",")}"', CLEAN),
    ],
)
def test_a_file_as_a_spreadsheet_saves_it_gives_the_same_fingerprint(saved, table):
    clean = api.check(saved()).fingerprint
    assert api.check(saved(table)).fingerprint == clean
    assert api.check(saved(CLEAN.replace("0.25", "0.75"))).fingerprint != clean


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("4 to under 10", "4 to 10", 3, "both cover 'sex is male, weight = 10'"),
        ("4 to under 10", "4 to 9", 2, "No row covers 'sex is male, weight > 9 and weight < 10'"),
        ("female,12 to 19.5,2\n", "", 4, "No row covers 'sex is female"),
        ("1.5", "", 3, "'tablets' is missing"),
        ("1.5", "one", 3, "'one' is not a number"),
        ("1.5", "1,5", 3, "more cells than headings"),
        ("1.5", '"1,500"', 3, "decimals or for thousands"),
        ("10 to 19.5", "10 kg up", 3, "neither a number nor a band"),
        ("female,4", "woman,4", 4, "'woman' is not a choice"),
        ("weight", "kg", 1, "No line has the headings"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(saved, old, new, line, cause):
    with pytest.raises(ScoreformError) as refusal:
        api.load(saved(CLEAN.replace(old, new, 1)))
    (problem,) = refusal.value.problems
    assert (problem.file.name, problem.line, bool(problem.fix)) == ("dose.csv", line, True)
    assert cause in problem.cause


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("weight;tablets\n4 or more;1.250\n", r"The mark in '1\.250'"),
        ("weight\ttablets\n4 or more\t1.250\n", r"The mark in '1\.250'"),
        ("weight,tablets,note\n4 or more,1,250\n", "This row .* a bare number as its note"),
    ],
)
def test_a_mark_that_could_be_for_thousands_is_refused(saved, table, cause):
    with pytest.raises(ScoreformError, match=f"line 2: {cause}"):
        api.load(saved(table, SCORE.replace("[sex, weight]", "weight")))


def test_bands_of_whole_numbers_meet_and_those_of_other_numbers_do_not(saved):
    score, table = (
        SCORE.replace("[sex, weight]", "weight"),
        "weight,tablets\n4 to 9,1\n10 to 14,2\n",
    )
    with pytest.raises(ScoreformError, match="gap before this row: 'weight > 9 and weight < 10'"):
        api.load(saved(table, score))
    whole = saved(table, score.replace("optional: yes", "whole: yes"))
    assert api.evaluate(whole, {"sex": "male", "weight": 9}).actions == ("Give 1 tablets.",)


@pytest.mark.parametrize("path", ["../dose.csv", "/etc/hostname", "link.csv"])
def test_a_file_outside_the_folder_is_refused(saved, tmp_path, path):
    saved()
    (inner := tmp_path / "inner").mkdir()
    (inner / "link.csv").symlink_to(tmp_path / "dose.csv")
    (inner / "s.yaml").write_text(text_of(SCORE.replace("dose.csv", path)))
    with pytest.raises(ScoreformError, match=r"line 12, tables\.dose\.file: .* is outside"):
        api.load(inner / "s.yaml")


def test_the_resolved_definition_needs_no_file(saved, tmp_path):
    definition = api.load(saved())
    (tmp_path / "dose.csv").unlink()
    (tmp_path / "alone.yaml").write_text(definition.resolved())
    assert api.check(tmp_path / "alone.yaml").fingerprint == api.check(definition).fingerprint


@pytest.mark.slow_except("False")
@pytest.mark.parametrize("even", [True, False])
def test_every_row_of_a_long_table_is_tried_on_the_form(saved, tmp_path, even):
    edges = [Decimal(n) if even else 2 + Decimal(n * n) / 200 for n in range(2, 753)]
    rows = (f"{a} to under {b},{n * 37 % 101 - 50}.5\n" for n, (a, b) in enumerate(pairwise(edges)))
    file = saved(f"weight,tablets\n{''.join(rows)}", SCORE.replace("[sex, weight]", "weight"))

    test = api.crosstest(file)

    assert (test.mismatches, test.caveats) == (0, ())
    assert test.cases_by_purpose["rows"] >= 3 * 750
    require_rows_to_agree(file, as_typed, tmp_path)
