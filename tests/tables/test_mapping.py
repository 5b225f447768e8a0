"""Mapping files, and what is never guessed without one."""

from collections import Counter
from datetime import date
from pathlib import Path
from textwrap import dedent

import pytest

from scoreform.system.errors import ScoreformError
from scoreform.tables.columns import Register
from scoreform.tables.scoring import score_rows
from tests.support import study_data

BAIK_MAPPING = Path(__file__).parents[2] / "docs" / "examples" / "baik-raw-mapping.yaml"


@pytest.fixture
def register(tmp_path):
    def make(table, mapping="columns: {}"):
        (tmp_path / "table.csv").write_text(table, encoding="utf-8")
        (tmp_path / "map.yaml").write_text(f"format: 1\n{dedent(mapping).strip()}", "utf-8")
        return Register(tmp_path / "table.csv", tmp_path / "map.yaml")

    return make


def values(register, expression):
    return register.collect(register.frame.select(expression)).to_series().to_list()


def test_codes_are_replaced_and_other_cells_are_kept(register):
    made = register(
        "id,Wt (kg),TB?\n1,999,2.0\n2,61.5, pos\n3,,\n",
        """
        columns:
          weight: {from: wt (KG), codes: {999: unknown}}
          tb: {from: "TB?", codes: {POS: yes, 2: no, blank: no}}
        """,
    )
    assert values(made, made.number("weight").value) == [None, 61.5, None]
    assert values(made, made.number("weight").unreadable) == [False] * 3
    assert values(made, made.yes_no("tb").value) == [False, True, False]


def test_beside_codes_for_yes_and_no_an_unlisted_zero_is_not_taken_for_no(register):
    made = register("id,x\n1,0\n2,1\n", "columns: {tb: {from: x, codes: {1: yes, 2: no}}}")
    assert values(made, made.yes_no("tb").unreadable) == [True, False]
    assert values(made, made.column("tb").problem)[0] == "x: a code that the mapping does not list"


@pytest.mark.parametrize(
    ("recipe", "expected"),
    [
        ("formula: a / 10", ["8", "0.1", None]),
        ("formula: 'max(a, b)'", ["80", None, None]),
        ("formula: 'min(a, b)'", ["0", None, None]),
        ("formula: a / b", ["?", None, None]),
        ("formula: a * 0.1 * 3 <= 0.3", ["no", "yes", None]),
        ("formula: a > 50 or b", ["yes", None, "yes"]),
        ("formula: not b and kind is dry", ["yes", "no", "no"]),
        ("cases: [{if: b, value: 1}, {value: 2}]", ["2", None, "1"]),
        ("cases: [{if: a > 50, value: a}]", ["80", None, None]),
        ("formula: a > 50, codes: {yes: old, no: young}", ["old", "young", None]),
        ("always: unknown", ["unknown"] * 3),
    ],
)
def test_a_blank_cell_is_unknown_in_a_formula(register, recipe, expected):
    made = register(
        "a,b,kind\n80,0,Dry\n1,,wet\nNA,1,\n",
        f"columns: {{kind: {{codes: {{wet: wet}}}}, x: {{{recipe}}}}}",
    )
    assert values(made, made.text("x")) == expected


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("a / b", ["?", "?", "?"]),
        ("a / b > 5", [None, "yes", "no"]),
        ("not a / b > 5", [None, "no", "yes"]),
        ("a / b != 5", [None, "yes", "yes"]),
        ("a / b > 5 or b = 0", ["yes", "yes", "yes"]),
        ("max(a / b, 1)", ["?", "?", "1"]),
        ("1 / (a / b) + 2", ["?", "2", "2"]),
    ],
)
def test_zero_over_zero_compares_as_unknown_and_infinity_as_a_number(register, formula, expected):
    made = register("a,b\n0,0\n1,0\n-1,0\n", f"columns: {{x: {{formula: '{formula}'}}}}")
    assert values(made, made.text("x")) == expected


def test_an_unreadable_cell_is_named_through_any_number_of_formulas(register):
    chain = "".join(f"\n  x{n + 1}: {{formula: x{n} + x{n}}}" for n in range(30))
    made = register("id,Hb\n1,low\n2,1\n", f"columns:\n  x0: Hb{chain}")
    assert values(made, made.column("x30").problem) == ["Hb: not a plain number", None]
    assert values(made, made.number("x30").unreadable) == [True, False]
    assert values(made, made.number("x30").value) == [None, 2**30]


@pytest.mark.parametrize(
    ("mapping", "day"),
    [
        ("columns: {}", None),
        ("dates: day_first", date(2025, 4, 3)),
        ("dates: month_first", date(2025, 3, 4)),
    ],
)
def test_day_and_month_are_not_guessed(register, mapping, day):
    made = register("id,seen\n1,03/04/2025\n2,03/04/25\n", mapping)
    assert values(made, made.date("seen").value) == [day, None]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("x: coughs", "table.csv has no column 'coughs'.\n  Fix: Did you mean 'cough'"),
        ("x: {formula: feverr > 1}", "table.csv has no column 'feverr'"),
        ("x: {formula: cough + 1 and cough}", "'cough \\+ 1' is a number, not a condition"),
        ("x: {formula: (cough > 1) + 1}", "'cough > 1' is not a number"),
        ("x: {from: cough, always: no}", "A column needs one source"),
        ("x: {form: cough}", "Did you mean 'from'"),
    ],
)
def test_a_slip_in_a_mapping_is_reported_at_its_line(register, entry, message):
    with pytest.raises(ScoreformError, match=f"(?s)map.yaml, line 3, columns.x.*{message}"):
        register("id,cough\n1,1\n", f"columns:\n  {entry}")


@pytest.mark.parametrize("cells", ["12", "0122", "0" * 19 + "12"])
def test_a_column_with_ones_and_twos_is_refused(register, cells):
    made = register("id,tb\n" + "".join(f"x,{cell}\n" for cell in cells))
    with pytest.raises(ScoreformError, match="column tb: The table is coded 1 and 2"):
        made.yes_no("tb")


def test_one_two_among_many_zeros_is_only_an_unreadable_cell(register):
    made = register("id,tb\n" + "x,0\n" * 20 + "x,1\nx,2\n")
    assert values(made, made.yes_no("tb").value)[-3:] == [False, True, None]


def test_a_column_of_ones_is_refused_where_other_columns_have_twos(register):
    table = "cough,fever\n1,1\n2,1\n"
    with pytest.raises(ScoreformError, match="column fever"):
        register(table).refuse_ones_and_twos(["cough", "fever"])
    with pytest.raises(ScoreformError, match="column fever"):
        register(table, "columns: {cough: {codes: {1: no, 2: yes}}}").yes_no("fever")


def test_the_example_mapping_gives_the_counts_of_baiks_recoded_data():
    made = Register(study_data("baik-south-africa-raw.csv"), BAIK_MAPPING)
    rows = made.collect(score_rows("tb-empiric-baik", made, {"tb": made.yes_no("tb").value}))
    counts = Counter(rows["tb", "total"].iter_rows())
    with_tb, without = ([counts[tb, total] for total in range(1, 11)] for tb in (True, False))
    assert with_tb == [6, 34, 62, 109, 144, 136, 126, 61, 23, 1]
    assert without == [63, 171, 185, 123, 89, 43, 17, 12, 2, 0]
    assert rows["problem"].null_count() == 1634
