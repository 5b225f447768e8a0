"""The printed steps against the reference evaluator, and cells as people type them."""

import csv

import pytest

from scoreform.definition.library import library_ids
from scoreform.system.errors import ScoreformError
from scoreform.tables.columns import Register
from scoreform.tables.scoring import score_rows
from tests.support import MADE_UP, defined
from tests.tables.agreeing import as_exported, as_typed, require_rows_to_agree

SCORES = [*library_ids(), *sorted(MADE_UP.glob("*.yaml"))]


@pytest.mark.slow_except(
    "tb-hiv-auld",
    "tb-empiric-baik",
    "tb-child-who-a",
    "bedside",
    "early-warning",
    "linked",
    "mood",
    "questionnaire",
    "sick-child",
    "tree",
    "z-score",
)
@pytest.mark.parametrize("written", [as_typed, as_exported])
@pytest.mark.parametrize("score", SCORES, ids=lambda score: getattr(score, "stem", score))
def test_every_row_gets_what_the_evaluator_gives(score, written, tmp_path):
    require_rows_to_agree(score, written, tmp_path)


SCORE = defined("""
    questions:
      danger: {ask: Danger sign}
      sex: {ask: Sex, choices: {female: Woman, male: Man}}
      age: {ask: Age, unit: years, range: 0 to 120, from_birth_date: years}
      days: {ask: Ill, unit: days, range: 0 to 2000, optional: yes, other_units: {weeks: value * 7}}
      pulse: {ask: Pulse, range: 20 to 250, whole: yes, optional: yes}
    points:
      male: {if: sex is male, add: 1}
      age: {if: age >= 18, add: 10}
      days: {if: days > 14, add: 100}
      pulse: {if: pulse > 100, add: 1000}
    rules:
      - {if: danger, result: high, stop: yes}
    results:
      high: {from: 1000, action: Refer.}
      low: {action: Reassure.}
    if_undecided: Count the pulse.
""")
SOUND = {"danger": "no", "sex": "female", "age": "1", "days": "1", "pulse": "60"}


@pytest.fixture
def scored(tmp_path):
    def run(cells, separator=",", score=SCORE, base=SOUND):
        row = {name: cell for name, cell in (base | cells).items() if cell is not None}
        with (tmp_path / "one.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file, delimiter=separator).writerows([row, row.values()])
        register = Register(tmp_path / "one.csv", expected=base)
        return register.collect(score_rows(score, register)).row(0, named=True)

    return run


WELL = dict.fromkeys(["ever_smoked", "cough", "fever", "night_sweats", "weight_loss"], "no")
WELL |= {
    "sex": "female",
    "temperature": "37.5",
    "weight": "60",
    "height": "160",
    "haemoglobin": "8",
}


def test_a_unit_that_the_table_states_must_be_the_questions(scored):
    rows = [scored({"haemoglobin_unit": u}, ",", "tb-hiv-auld", WELL) for u in ("g/dl", "mmol/L")]
    assert [row["result"] for row in rows] == ["low", None]
    assert rows[1]["problem"] == "haemoglobin_unit: not one of the question's units"


def test_a_bmi_exactly_on_the_threshold_is_not_underweight(scored):
    totals = [
        scored({"weight": kg}, ",", "tb-hiv-auld", WELL)["total"] for kg in ("47.36", "47.35")
    ]
    assert totals == [0, 2]


@pytest.mark.parametrize(
    ("cells", "total"),
    [
        *(({"danger": no}, 0) for no in ("No", " NO ", "n", "FALSE", "0", "0.0", "no\xa0")),
        *(({"sex": male}, 1) for male in ("MALE", " man")),
        *(({"days": days}, 100) for days in ("14.5", "14,5", " 15 ", "15 days", "3 Weeks", "1e2")),
        ({"days": "2weeks"}, 0),
        ({"days": "3", "days_unit": "weeks"}, 100),
        ({"days": "", "days_in_weeks": "3"}, 100),
        ({"age": None, "age_birth_date": "2007-03-15", "visit_date": "15 March 2025"}, 10),
        ({"age": None, "age_birth_date": "16/03/2007", "visit_date": "2025-03-15T09:00"}, 0),
    ],
)
def test_cells_are_read_as_people_type_them(scored, cells, total):
    assert scored(cells)["total"] == total


@pytest.mark.parametrize("blank", ["", " ", "unknown", "NA", "n/a", "NaN", "Not measured"])
def test_a_blank_optional_answer_is_unknown_and_never_zero(scored, blank):
    row = scored({"pulse": blank})
    assert (row["total"], row["total_max"], row["result"]) == (None, 1000, "undecided")


@pytest.mark.parametrize(
    ("cells", "problem"),
    [
        ({"danger": "maybe"}, "danger: not yes or no"),
        ({"danger": "-"}, "danger: not yes or no"),
        ({"danger": "unknown"}, "danger: blank or unknown, but an answer is needed"),
        ({"age": ""}, "age: blank or unknown, but an answer is needed"),
        ({"sex": "1"}, "sex: not one of female, male"),
        *(({"days": d}, "days: not a plain number") for d in ("1,250", "inf", "<5", "3 months")),
        ({"days": "2001"}, "days: outside 0 to 2000 days"),
        ({"days": "300 weeks"}, "days: outside 0 to 285.7 weeks"),
        ({"days_unit": "hours"}, "days_unit: not one of the question's units"),
        ({"pulse": "60.5"}, "pulse: not a whole number"),
        ({"pulse": "", "pulse_known": "yes"}, "pulse: blank, but pulse_known is yes"),
        ({"pulse_known": "no"}, "pulse: filled in, but pulse_known is no"),
        (
            {"age": "", "age_birth_date": "03/04/2007", "visit_date": "2025-03-15"},
            "age_birth_date: not a possible date such as 2025-12-31, which the age needs",
        ),
        (
            {"age": "", "age_birth_date": "2007-04-03"},
            "visit_date: not a possible date such as 2025-12-31, which the age needs",
        ),
        (
            {"age": "", "age_birth_date": "2026-01-01", "visit_date": "2025-03-15"},
            "age: the date of birth gives an age outside 0 to 120 years",
        ),
        ({"sex": "x", "pulse": "0"}, "sex: not one of female, male; pulse: outside 20 to 250"),
    ],
)
def test_a_row_with_a_problem_says_where_and_why_and_has_no_values(scored, cells, problem):
    row = scored(cells)
    assert row.pop("problem") == problem
    assert set(row.values()) == {None}


def test_questions_that_are_not_asked_need_no_answer(scored):
    row = scored({"danger": "yes", "sex": "", "age": "-"})
    assert (row["result"], row["total"], row["problem"]) == ("high", None, None)


def test_between_semicolons_the_point_is_what_could_separate_thousands(scored):
    assert scored({"days": "1,250"}, ";")["total"] == 0
    assert scored({"days": "14.5"}, ";")["total"] == 100
    assert scored({"days": "1.250"}, ";")["problem"] == "days: not a plain number"


def test_a_misspelt_optional_column_is_an_error_and_not_unknown(scored):
    with pytest.raises(ScoreformError, match=r"no column 'pulse'.\n  Fix: Did you mean 'Pulze'"):
        scored({"pulse": None, "Pulze": "60"})


def test_a_prefix_is_a_group_only_in_an_export(scored):
    with pytest.raises(ScoreformError, match="no column 'age'"):
        scored({"age": None, "mother-age": "30"})
