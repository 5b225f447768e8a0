"""Each mistake is made once in a small definition that is otherwise sound."""

import json

import jsonschema
import pytest
import yaml

from scoreform import ScoreformError
from scoreform.authoring.checking import check, json_schema
from scoreform.system.resources import SCORES
from tests.support import MADE_UP, defined

SOUND = """\
questions:
  cough: {ask: Cough}
  sex: {ask: Sex, choices: {female: Female, male: Male}}
  weight: {ask: Weight, unit: kg, range: 15 to 250}
  days: {ask: Days, range: 0 to 99, whole: yes}
calculated:
  heavy: {formula: weight / 10}
points:
  cough: {if: cough, add: 2}
  male: {if: sex is male, add: 1}
  days:
    cases:
      - {if: days >= 14, add: 2}
      - {if: days >= 7, add: 1}
results:
  high: {from: 3, action: Test.}
  low: {action: Wait.}
examples:
  - case: A man
    given: {cough: yes, sex: male, weight: 60, days: 1}
    expect: {total: 3, result: high}
"""


def changed(old, new):
    assert SOUND.count(old) == 1
    return SOUND.replace(old, new)


def problems_in(body):
    with pytest.raises(ScoreformError) as refusal:
        check(defined(body))
    return refusal.value.problems


@pytest.mark.parametrize(
    ("old", "new", "line", "message"),
    [
        ("if: cough,", "if: cuogh,", 16, "Did you mean 'cough'?"),
        ("if: sex is male", "if: male", 17, "points.male"),
        ("is male", "is man", 17, "not a choice of 'sex'"),
        ("if: sex is male", "if: sex", 17, "sex is <female or male>"),
        ("{female: Female, male: Male}}\n", "[female, male]}\n", 10, "{mild: Mild"),
        ("if: cough,", "if: weight,", 16, "is a number, not a condition"),
        ("weight / 10", "cough * 2", 14, "'cough' is not a number"),
        ("if: cough,", "if: cough is unknown,", 16, "if_unknown"),
        ("unit: kg", "units: kg", 11, "Did you mean 'unit'?"),
        ("from: 3,", "from: 3, color: red,", 23, "Did you mean 'colour'?"),
        ("{action: Wait.}", "{label: Low}", 24, "'action' is missing"),
        ("15 to 250", "250 to 15", 11, "runs backwards"),
        ("15 to 250", "15-250", 11, "is not a range"),
        (", range: 15 to 250", "", 11, "'range' is missing"),
        ("  heavy:", "  Heavy Weight:", 14, "cannot be a name"),
        ("  heavy:", "  result:", 14, "already used"),
        ("  heavy:", "  points_male:", 14, "already used by points.male"),
        ("female: Female", "unknown: Unknown", 10, "optional: yes"),
        ("weight / 10", "heavy + 1", 14, "circle"),
        ("add: 2}\n  male", "add: total}\n  male", 16, "circle"),
        ("weight / 10", "weight / days", 14, "'weight / days' can divide by zero"),
        ("weight / 10", "ln(days)", 14, "logarithm of zero"),
        ("weight / 10", "sqrt(weight - 20)", 14, "square root of a negative"),
        ("weight / 10", "exp(weight * 9)", 14, "too large"),
        ("if: cough,", "if: 1 / days > 2,", 16, "divide by zero"),
        ("if: cough,", "if: weight < 2.5,", 16, "outside the range of 'weight', 15 to 250 kg"),
        ("if: cough,", "if: heavy > 30,", 16, "holds for nobody"),
        ("days >= 7", "days >= 21", 21, "Nobody can reach this case"),
        ("days >= 7", "13 < days < 14", 21, "Nobody can reach this case"),
        ("from: 3", "from: 6", 23, "The total runs from 0 to 5"),
        ("from: 3", "from: 0", 24, "Nobody can reach this result"),
        ("from: 3", "if: 2 < total < 3", 23, "Nobody can reach this result"),
        ("{action: Wait.}", "{from: 1, action: Wait.}", 24, "for everyone else"),
        ("{ask: Cough}", "{ask: Cough, optional: yes}", 22, "if_undecided"),
        ("{ask: Cough}", "{ask: Cough, if_unknown: no}", 9, "never unknown"),
        ("{ask: Cough}", "{ask: Cough, ask_if: days > 1, if_not_asked: no}", 9, "asked later"),
        ("whole: yes}", "whole: yes, ask_if: cough}", 12, "if_not_asked"),
        ("unit: kg", "unit: kg, other_units: {lb: value ^ 2}", 11, "straight line"),
        ("results:", "probability: total * 10\nresults:", 22, "outside 0 to 1"),
        ("results:", "probability: abs(total - 2) / 5\nresults:", 22, "falls in another"),
        ("results:", "applies_if: cough\nresults:", 22, "go together"),
        ("results:", "rules: [{if: cough, result: hihg}]\nresults:", 22, "Did you mean 'high'?"),
        (
            "results:",
            "rules: [{if: total > 4, result: high, stop: yes}]\nresults:",
            22,
            "what is asked",
        ),
        (
            "results:",
            "screens: {one: {questions: [cough, days]}}\nresults:",
            22,
            "follow one another",
        ),
        ("{if: sex is male, add: 1}", "{by: sex, table: {male: 1}}", 17, "female, male"),
        ("total: 3,", "total: 4,", 28, "A man: total is 3, not 4"),
        ("result: high}", "result: low}", 28, "the result is high, not low"),
        ("weight: 60,", "weight: 600,", 27, "outside the range"),
        ("weight: 60, ", "", 27, "no answer to weight"),
    ],
)
def test_a_mistake_is_named_with_its_line(old, new, line, message):
    (problem,) = problems_in(changed(old, new))
    assert message in str(problem)
    assert problem.line == line
    assert problem.fix


def test_slips_of_different_kinds_are_reported_together():
    body = (
        changed("if: cough,", "if: cuogh,").replace("unit:", "untit:").replace("from: 3", "from: x")
    )
    assert [problem.line for problem in problems_in(body)] == [11, 16, 23]


def test_a_flood_of_problems_is_cut_short():
    problems = problems_in(SOUND + "".join(f"key_{number}: 1\n" for number in range(5_000)))
    assert (len(problems), problems[-1].cause) == (101, "There are more problems.")


def test_a_yes_no_value_may_stand_for_one_that_is_defined_further_down():
    body = changed("  heavy:", "  ill: {formula: unwell}\n  unwell: {formula: not cough}\n  heavy:")
    assert check(defined(body.replace("if: cough,", "if: not ill,"))).examples == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("{if: cough, add: 2}", "{if: days > 0, add: 2 + ln(days)}"),
        ("{if: cough, add: 2}", "{if: days != 0 and weight / days > 2, add: 2}"),
        ("weight / 10", "1 / (weight - weight + 1)"),
        ("weight / 10", "(weight - 100)^2"),
    ],
)
def test_a_formula_that_cannot_fail_is_accepted(old, new):
    assert check(defined(changed(old, new))).examples == 1


def test_a_result_is_reachable_if_any_value_of_a_setting_reaches_it():
    def with_range(limits):
        setting = f"settings: {{cutoff: {{value: 9, range: {limits}}}}}\n"
        return setting + changed("from: 3", "if: total >= cutoff").split("examples:")[0]

    assert defined(with_range("5 to 9"))
    assert "Nobody can reach" in problems_in(with_range("6 to 9"))[0].cause


def test_check_remarks_on_what_nothing_uses():
    assert check(defined(SOUND)).remarks == ("Nothing uses 'heavy'. Was an item left out?",)


@pytest.mark.parametrize(
    "path", sorted([*SCORES.glob("*.yaml"), *MADE_UP.glob("*.yaml")]), ids=lambda p: p.stem
)
def test_each_score_passes_its_examples_and_the_json_schema(path):
    assert check(path).examples
    as_an_editor_types_it = json.dumps(yaml.safe_load(path.read_text("utf-8")), default=str)
    if "adapts" not in (written := json.loads(as_an_editor_types_it)):
        jsonschema.validate(written, json_schema())


def test_the_json_schema_refuses_a_misspelt_key():
    data = yaml.safe_load((SCORES / "sepsis-qsofa.yaml").read_text("utf-8"))
    data["questions"]["gcs"]["optinal"] = True
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(data, json_schema())
