"""Several classifications, doses and tables in bulk, against values worked by hand."""

import csv
from pathlib import Path

import pytest

from scoreform.accuracy.assessment import review
from scoreform.accuracy.report import page
from scoreform.accuracy.tables import document
from scoreform.releasing.release import prepare
from scoreform.system.errors import ScoreformError
from scoreform.tables.batch import batch
from tests.support import MADE_UP, text_of

CHILD = MADE_UP / "sick-child.yaml"
SICK = dict.fromkeys(["convulsions", "no_drink", "sleepy"], "no")
SICK |= dict.fromkeys(["cough", "diarrhoea", "fever", "rdt"], "yes")
SICK |= {"age": "18", "muac": "140", "breaths": "44", "weight": "10"}
SHOWN = "result_danger result_breathing result_malaria amoxicillin_tablets antimalarial_tablets"

PLAIN = """
questions:
  cough: {ask: Cough}
  fever: {ask: Fever}
points:
  cough: {if: cough, add: 2}
  fever: {if: fever, add: 1}
rules:
  - {if: cough, result: high, stop: yes}
results:
  high: {from: 1, action: Test.}
  low: {action: Reassure.}
"""
WITH_DANGER = PLAIN.replace("points:", "  fits: {ask: Fits}\npoints:") + (
    """classifications:
  danger:
    points: {fits: {if: fits, add: 5}, fever: {if: fever, add: 1}}
    results:
      refer: {from: 5, action: Refer.}
      none: {colour: green}
"""
)


@pytest.fixture(autouse=True)
def _scores(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("old.yaml").write_text(text_of(PLAIN))
    Path("new.yaml").write_text(text_of(WITH_DANGER))


def write(*rows):
    with Path("data.csv").open("w", newline="", encoding="utf-8") as file:
        table = csv.DictWriter(file, list({name: None for row in rows for name in row}))
        table.writeheader()
        table.writerows(rows)


def written(columns):
    with Path("out.csv").open(encoding="utf-8") as file:
        return [",".join(row[name] for name in columns.split()) for row in csv.DictReader(file)]


def test_a_bad_cell_empties_only_what_waits_for_it_and_a_dose_goes_with_its_action():
    changes = [{}, {"breaths": "39"}, {"sleepy": "yes", "breaths": "?"}, {"breaths": "44.5"}]
    changes += [{"weight": "31"}, {"rdt": "?"}, {"rdt": ""}, {"sleepy": ""}]
    write(*(SICK | change for change in changes))
    done = batch(CHILD, "data.csv", "out.csv")
    assert written(f"{SHOWN} problem") == [
        "none,pneumonia,malaria,2,1,",
        "none,cold,malaria,,1,",
        "refer,not_applicable,not_applicable,,,",
        "none,,malaria,,1,breaths: not a whole number",
        "none,pneumonia,malaria,,1,weight: outside 2 to 30 kg",
        "none,pneumonia,,2,,rdt: not yes or no",
        "none,pneumonia,undecided,2,,",
        ",,,,,sleepy: blank or unknown, but an answer is needed",
    ]
    assert (done.unscored, done.with_problems, done.results["breathing.pneumonia"]) == (1, 4, 4)


def test_absent_columns_leave_their_classification_and_their_dose_empty(cli):
    write({name: cell for name, cell in SICK.items() if name not in ("rdt", "weight")})
    done = cli("batch", str(CHILD), "data.csv", "--out", "out.csv", "--json")
    assert written(f"{SHOWN} problem") == ["none,pneumonia,,,,"]
    assert done.status == 0
    assert done.json["left_empty"] == {"result_malaria": ["rdt"], "amoxicillin_tablets": ["weight"]}


def test_a_table_that_gives_no_result_is_refused_with_a_draft():
    write({name: cell for name, cell in SICK.items() if name not in ("sleepy", "rdt")})
    with pytest.raises(ScoreformError, match="no column 'sleepy'"):
        batch(CHILD, "data.csv", "out.csv")
    draft = Path("data-mapping.yaml").read_text()
    assert draft.count("Or delete") == draft.count("leaves empty: result_malaria.") == 1


def test_an_old_register_is_scored_and_reviewed_as_before():
    rows = "yes,,positive\nno,yes,negative\nno,no,negative\nno,no,positive\n"
    Path("data.csv").write_text(f"cough,fever,lab_result\n{rows}")
    done = batch("new.yaml", "data.csv", "out.csv")
    assert written("total result result_danger") == [",high,", "1,high,", "0,low,", "0,low,"]
    assert (done.problems, done.left_empty) == ({}, {"result_danger": ("fits",)})
    assert document(review("new.yaml", "data.csv")) == document(review("old.yaml", "data.csv"))


def test_a_review_needs_only_the_answers_of_its_classification():
    rows = "yes,no,positive\nno,yes,positive\nyes,yes,negative\nno,no,negative\nno,no,negative\n"
    Path("data.csv").write_text(f"fits,fever,lab_result\n{rows}")
    found = review("new.yaml", "data.csv", classification="danger")
    row = found.overall.in_force
    assert (row.true_positives, row.false_negatives, row.false_positives) == (1, 1, 1)
    assert (found.cutoff_in_force, [c.from_ for c in found.overall.cutoffs]) == (5, [0, 1, 5, 6])
    assert "whose total reaches" in page(found)
    with pytest.raises(ScoreformError, match="no column 'cough'"):
        review("new.yaml", "data.csv")
    with pytest.raises(ScoreformError, match="one of: danger, breathing, stool, malaria"):
        review(CHILD, "data.csv")


def test_a_classification_is_not_reviewed_on_people_whom_another_result_chose():
    Path("data.csv").write_text("fits,fever,draw,lab_result\nyes,no,1,positive\nno,no,9000,\n")
    with pytest.raises(ScoreformError, match="chose who was tested"):
        review("new.yaml", "data.csv", classification="danger")


def test_an_export_of_two_versions():
    old, new = (prepare(name).fingerprint for name in ("old.yaml", "new.yaml"))
    Path("definitions").mkdir()
    Path("definitions", f"{old}.yaml").write_text(text_of(PLAIN))
    rows = f"no,yes,,high,,{old}\nno,no,yes,low,refer,{new}\n,no,yes,,none,{new}\n"
    Path("data.csv").write_text(f"cough,fever,fits,result,result_danger,fingerprint\n{rows}")
    done = batch("new.yaml", "data.csv", "out.csv")
    assert written("result result_danger total_danger") == ["high,,", "low,refer,5", ",refer,5"]
    assert list(done.problems) == [
        "cough: blank or unknown, but an answer is needed",
        "result_danger: the stored value differs from this one",
    ]
    assert (done.differing, done.unscored, done.with_problems) == (1, 1, 1)


NEWBORN = {"age": "9", "temperature": "37", "glucose": "", "white_cells": "9", "lymphocytes": "5"}


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        ({"glucose": "too_low"}, "3,high,"),
        ({"glucose": "Too high"}, "1,low,"),
        ({"glucose_known": "too_low"}, "3,high,"),
        ({"glucose_known": "no", "glucose_missing": "too_low"}, "3,high,"),
        ({"glucose_missing": "not_measured"}, ",undecided,"),
        ({"glucose": "5", "temperature": "30", "temperature_unit": ""}, "1,low,"),
        (
            {"glucose": "5", "age": "", "age_birth_date": "2024-02-24", "visit_date": "2024-03-01"},
            "1,low,",
        ),
        (
            {"glucose": "5", "glucose_missing": "too_low"},
            ",,glucose: too_low, but it has another answer too",
        ),
        (
            {"glucose": "too low", "glucose_known": "too_high"},
            ",,glucose: too_high, but it has another answer too",
        ),
        ({"temperature": "too_low"}, ",,temperature: not a plain number"),
        (
            {"lymphocytes": "10"},
            ",,white_cells, lymphocytes: Lymphocytes cannot exceed white cells.",
        ),
    ],
)
def test_bedside_measurements(cells, expected):
    write(NEWBORN | cells)
    batch(MADE_UP / "bedside.yaml", "data.csv", "out.csv")
    assert written("total result problem") == [expected]


@pytest.mark.parametrize(("rounds", "total"), [("yes", "10"), ("no", "10.28571429")])
def test_a_prorated_total_keeps_its_fraction_unless_it_is_rounded(rounds, total):
    text = (MADE_UP / "mood.yaml").read_text().partition("examples:")[0]
    Path("mood.yaml").write_text(text.replace("round: yes", f"round: {rounds}"))
    some = dict.fromkeys(["sad", "sleep", "tired", "appetite", "failure", "harm"], "some")
    write(some | {"interest": "often", "focus": "", "slow": ""})
    batch("mood.yaml", "data.csv", "out.csv")
    assert written("total result result_safety") == [f"{total},moderate,at_risk"]


def test_every_row_of_the_longest_table_is_found():
    doses = [key * key % 997 for key in range(20_000)]
    Path("t.csv").write_text("x,dose\n" + "".join(f"{x},{d}\n" for x, d in enumerate(doses)))
    body = """
        questions: {x: {ask: X, range: 0 to 30000, whole: yes, optional: yes}}
        tables: {t: {file: t.csv, by: x}}
        results:
          big: {if: x > 5, action: "Give {t.dose}."}
          small: {action: "Give only {t.dose}."}
        if_undecided: Ask.
    """
    Path("long.yaml").write_text(text_of(body))
    write(*({"x": x} for x in [*range(20_001), "unknown"]))
    batch("long.yaml", "data.csv", "out.csv")
    assert written("t_dose") == [*map(str, doses), "", ""]
