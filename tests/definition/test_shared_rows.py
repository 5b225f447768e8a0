"""An adaptation shares its base's table rows, and reads only the entries that it changes."""

import pytest

from scoreform.adapting.drafting import Edit, adapt
from scoreform.definition.library import load
from scoreform.reference.evaluator import Evaluator
from scoreform.system.errors import ScoreformError

BASE = """\
format: 1
id: dosing
version: 1
title: Dosing
source: Made up
status: local
use_for: Tests
review: {prevalence: 0.1}
questions:
  weight: {ask: Weight, range: 2 to 30, unit: kg}
  cough: {ask: Coughs}
tables:
  dose: {by: weight, file: dose.csv}
points:
  heavy: {if: dose.tablets >= 2, add: 2}
  cough: {if: cough, add: 1}
results:
  high: {from: 2, action: Refer}
  low: {action: Go home}
"""
TABLE = "weight,tablets\nunder 10,1.0\n10 to under 20,2\n20 or more,3\n"


@pytest.fixture
def base(tmp_path):
    (tmp_path / "dose.csv").write_text(TABLE)
    (tmp_path / "dosing.yaml").write_text(BASE)
    return load(tmp_path / "dosing.yaml")


def adapted(base, key, to, id="local"):
    return adapt(base, [Edit(key, to, "Our reason")], id=id).definition


def tablets(definition):
    return [row["tablets"] for row in definition.score.tables["dose"].rows]


def test_rows_that_are_not_changed_are_not_copied(base):
    rows = [
        each.document.data["tables"]["dose"]["rows"]
        for each in (base, adapted(base, "results.high.from", "3"))
    ]
    assert rows[0] is rows[1]


def test_a_changed_cell_is_tidied_and_stays_out_of_the_base(base):
    changed = adapted(base, "tables.dose.rows.2.tablets", "1.50")
    assert tablets(changed) == ["1", "1.5", "3"]
    assert tablets(adapted(base, "results.high.from", "3")) == ["1", "2", "3"]
    answers = {"weight": changed.program.measurements["weight"].range.high / 2, "cough": "no"}
    assert Evaluator(changed.program).evaluate(answers).exact("dose.tablets") == 1.5


def test_shared_rows_keep_their_lines_in_the_file(base, tmp_path):
    twice = adapted(adapted(base, "results.high.from", "3"), "points.heavy.add", "3", "again")
    problem = twice.document.problem(("tables", "dose", "rows", 2, "tablets"), "")
    assert (problem.file, problem.line) == (tmp_path / "dose.csv", 4)


def test_all_the_rows_can_be_replaced(base):
    rows = [{"weight": "under 15", "tablets": "1"}, {"weight": "15 or more", "tablets": "4"}]
    assert tablets(adapted(base, "tables.dose.rows", rows)) == ["1", "4"]


def test_shared_rows_are_checked_against_a_changed_key(base):
    with pytest.raises(ScoreformError, match="under 10"):
        adapted(base, "questions.weight", {"ask": "Is heavy"})


@pytest.mark.parametrize(
    ("key", "to", "is_change"),
    [
        ("points.heavy.add", "2.0", False),
        ("points.heavy.if", "dose.tablets>=2.0", False),
        ("points.cough", {"label": "Coughs", "if": "cough", "add": "1"}, False),
        ("tables.dose.rows.1.tablets", "1.00", False),
        ("points.heavy.add", "3", True),
        ("tables.dose.rows.1.tablets", "0.5", True),
    ],
)
def test_another_spelling_is_no_change_also_on_top_of_an_adaptation(base, key, to, is_change):
    for earlier in base, adapted(base, "results.low.action", "Rest", "first"):
        assert adapted(earlier, key, to).score.adapted_from[-1].logic_differs == is_change
