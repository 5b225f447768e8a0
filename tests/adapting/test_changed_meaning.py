"""Changes that leave every threshold alone, and can still give a wrong result or action."""

from io import StringIO
from pathlib import Path
from textwrap import dedent

import pytest

from scoreform import api
from scoreform.adapting.drafting import Edit, adapt
from scoreform.system.errors import ScoreformError
from tests.support import text_of

BASE = """
    format: 1
    id: base
    version: 1
    title: Base
    source: Made up
    status: published
    accuracy: Specificity 80%.
    use_for: People under 60 years.
    notes: It missed 12% of cases.
    not_for: Children.
    questions:
      age: {ask: Age, unit: years, range: 0 to 99}
      waist: {ask: Waist in cm, range: 30 to 200}
      sugar: {ask: Blood sugar, unit: mmol/L, range: 1 to 40, optional: yes}
    applies_if: age < 60
    if_not_applicable: Ask a doctor.
    points:
      wide: {label: Wide, if: waist > 100, add: 1}
      sweet: {label: Sweet, if: sugar > 11, add: 2}
    results:
      high: {if: total >= 3, action: Test and admit.}
      mid: {if: age > 50, action: Test., also_if_worse: yes}
      odd: {if: total = 2, action: Measure again.}
      low: {action: Go home.}
    if_undecided: Ask a nurse in room 12.
"""
FLAG = "results.mid.also_if_worse"


@pytest.fixture(autouse=True)
def base(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("base.yaml").write_text(dedent(BASE), "utf-8")


def edit(key, to, operation="set", **place):
    return Edit(key, to, "Test", operation, **place)


def ours(*edits, **options):
    adapt("base.yaml", edits, id="ours", out=Path("ours.yaml"), overwrite=True, **options)
    return "ours.yaml"


def problems(path):
    try:
        api.check(path)
    except ScoreformError as error:
        return list(error.problems)
    return []


def places(path):
    return {problem.place for problem in problems(path)}


URGENT = {"if": "age < 1", "action": "Refer."}
REORDERED = {
    "high": {"if": "total >= 3", "action": "Test and admit."},
    "odd": {"if": "total = 2", "action": "Measure again."},
    "mid": {"if": "age > 50", "action": "Test.", "also_if_worse": "yes"},
    "low": {"action": "Go home."},
}


@pytest.mark.parametrize(
    ("edits", "place"),
    [
        ([edit("results.mid.action", "Give syrup.")], FLAG),
        ([edit("results.high.action", "Refer.")], FLAG),
        ([edit("results.urgent", URGENT, "add", before="high")], FLAG),
        ([edit("results", REORDERED)], FLAG),
        ([edit("questions.waist.ask", "Waist in inches")], "questions.waist.ask"),
        ([edit("questions.sugar.hint", "Use mg/dL")], "questions.sugar.hint"),
        ([edit("questions.age.ask", "Age in months")], "questions.age.ask"),
        ([edit("points.sweet.label", "Sweet, by g/L")], "points.sweet.label"),
        ([edit("applies_if", "age < 70"), edit("use_for", "People under 65 years.")], "use_for"),
    ],
)
def test_it_must_be_confirmed(edits, place):
    assert places(ours(*edits)) == {place}
    assert places(ours(*edits, confirm=[place])) == set()


@pytest.mark.parametrize(
    "edits",
    [
        [edit("results.low.action", "Rest.")],
        [edit("results.mid.action", "Give syrup."), edit(FLAG, None, "drop")],
        [edit("questions.sugar.hint", "In mmol/L, some hours after food")],
        [edit("questions.waist.ask", "Waist in centimetres")],
        [edit("applies_if", "age < 70"), edit("use_for", "People under 70 years.")],
        [edit("if_undecided", "Ask a nurse.")],  # The note's 12% is not that room.
    ],
)
def test_nothing_is_asked_needlessly(edits):
    assert problems(ours(*edits)) == []


def test_no_at_a_terminal_drops_the_action_in_any_case(cli, monkeypatch):
    typed = StringIO("ours\nn\n")
    typed.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", typed)
    cli("adapt", "base.yaml", "--set", "results.mid.action=Give syrup.", "--why", "Ours")
    assert not api.load("ours.yaml").score.results["mid"].also_if_worse


def test_an_unknown_conversion_is_confirmed_with_a_worked_value():
    added = edit(place := "questions.sugar.other_units", {"mg/dL": "value * 18"}, "add")
    (problem,) = problems(ours(added))
    assert "turns 10 mg/dL into 180 mmol/L" in problem.cause
    assert problems(ours(added, confirm=[place])) == []


@pytest.mark.parametrize(
    ("unit", "other", "wrong", "rounded", "right"),
    [
        ("kg", "lb", "value / 2", "value / 2.2", "value * 0.45359237"),
        ("cm", "in", "value / 2.54", "value * 2.55", "value * 2.54"),
        ("°C", "°F", "(value - 32) * 0.55", "(value - 32) * 0.556", "(value - 32) / 1.8"),
        ("°F", "°C", "value * 1.8", "value * 9 / 5 + 32", "value * 1.8 + 32"),
        ("g/dL", "g/L", "value * 10", "value * 0.1", "value / 10"),
        ("weeks", "days", "value * 7", "value * 0.143", "value / 7"),
    ],
)
def test_a_wrong_conversion_stops_any_score(unit, other, wrong, rounded, right):
    def found(formula):
        question = f"{{ask: X, unit: {unit}, range: 30 to 44, other_units: {{{other}: {formula}}}}}"
        results = "{a: {if: x > 38, action: Test.}, b: {action: Wait.}}"
        Path("s.yaml").write_text(
            text_of(f"questions: {{x: {question}}}\nresults: {results}\n"), "utf-8"
        )
        return [problem.fix for problem in problems("s.yaml")]

    assert found(wrong) == [f"Write '{right}'."]
    assert found(rounded) == found(right) == []


@pytest.mark.parametrize("key", ["use_for", "not_for"])
def test_other_people_do_not_keep_the_published_accuracy(key):
    assert api.load("base.yaml").score.standing == ("published", ("Specificity 80%.",), False)
    assert api.load(ours(edit(key, "Soldiers."))).score.standing == ("local", (), True)


def test_only_losing_the_action_in_any_case_is_a_warning():
    without = ours(edit(FLAG, None, "drop"))
    lost, gained = api.diff("base.yaml", without), api.diff(without, "base.yaml")
    assert [w.partition(":")[0] for w in lost.warnings] == [
        "Some stay undecided, but lose the action that they got in any case"
    ]
    assert gained.warnings == ()
    for found, direction in (lost, "less urgent"), (gained, "more urgent"):
        assert {move.direction for move in found.reclassification.with_unknowns.moves} == {
            direction
        }


def test_a_merged_question_is_reported_in_the_users_own_file():
    adapt(
        "tb-hiv-auld",
        [edit("results.high.from", "12")],
        id="ours",
        languages=["fr"],
        out=Path("ours.yaml"),
    )
    po = Path("translations/ours.fr.po")
    po.parent.mkdir()
    po.write_text(
        'msgctxt "questions.cough.ask"\nmsgid "Do you have a cough?"\n'
        'msgstr "Avez-vous perdu du poids ?"\n'
    )
    assert [problem.file.resolve() for problem in problems("ours.yaml")] == [po.resolve()]
