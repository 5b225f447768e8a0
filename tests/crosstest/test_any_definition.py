"""Made-up definitions of every shape agree with the evaluator on the form, on paper and in bulk."""

from functools import cache
from random import Random
from typing import get_args

import pytest
from pydantic import BaseModel

from scoreform.api import crosstest
from scoreform.building.bundle import bundles
from scoreform.definition import schema as model
from scoreform.definition.library import library_ids, load
from scoreform.expressions.nodes import MIRRORED, Expression, walk
from scoreform.expressions.operators import OPERATORS
from scoreform.releasing.release import prepare
from tests.inventor import invented
from tests.support import MADE_UP, defined
from tests.tables.agreeing import as_typed, require_rows_to_agree

ALL = 200


@cache
def definition_from(seed):
    return invented(Random(seed))


@pytest.mark.slow_except("1", "8", "9")
@pytest.mark.parametrize("seed", range(ALL))
def test_any_definition_agrees_on_the_form_on_paper_and_in_batch(seed, tmp_path):
    definition = definition_from(seed)

    (bundle,) = bundles([prepare(definition)])

    assert bundle.crosstest.mismatches == 0
    assert bundle.paper.cases > bundle.paper.left_to_phone
    require_rows_to_agree(definition, as_typed, tmp_path)


def constructs_in(value):
    """Each key that is not at its default, each kind of expression, and each operator."""
    if isinstance(value, BaseModel):
        for name, field in type(value).model_fields.items():
            if (inner := getattr(value, name)) != field.default:
                yield type(value), name
                yield from constructs_in(inner)
    elif isinstance(value, Expression):
        for node in walk(value):
            yield from (type(node), getattr(node, "operator", None))
    elif isinstance(value, dict | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from constructs_in(inner)


@pytest.mark.slow
def test_every_construct_and_operator_gets_generated():
    # Examples, adaptations and translations say nothing new to a target.
    apart = {"examples", "adapted_from", "language", "languages", *model.NOT_FINGERPRINTED}
    # These are written out before the schema is read, as questions, rows and classifications.
    apart |= {"questionnaires", "file", "use", "rename"}
    # These need files beside the definition, and have tests of their own.
    apart |= {"image", "audio", "choice_images", "choice_audio", "choices_file"}
    parts = [
        model.Score,
        model.SettingSpec,
        model.EntrySpec,
        model.ScreenSpec,
        model.CalculatedSpec,
        model.ItemSpec,
    ]
    parts += [
        model.YesNoSpec,
        model.ChoiceSpec,
        model.MeasurementSpec,
        model.ValueCase,
        model.PointsCase,
    ]
    parts += [model.RuleSpec, model.ResultSpec]
    parts += [model.ClassificationSpec, model.TableSpec, model.ColumnSpec, model.CheckSpec]
    parts += [model.ProratingSpec, model.FollowUpSpec]
    keys = {(part, name) for part in parts for name in part.model_fields if name not in apart}
    operators = {*OPERATORS, *MIRRORED}

    generated = {found for n in range(ALL) for found in constructs_in(definition_from(n).score)}

    assert {*keys, *operators, *get_args(Expression)} - generated == set()


@pytest.mark.slow_except(
    "tb-hiv-auld",
    "tb-symptoms-who",
    "linked.yaml",
    "tree.yaml",
    "questionnaire.yaml",
    "early-warning.yaml",
    "sick-child.yaml",
    "z-score.yaml",
    "bedside.yaml",
)
@pytest.mark.parametrize("score", [*library_ids(), *(path.name for path in MADE_UP.glob("*.yaml"))])
def test_each_score_agrees_with_javarosa_and_reaches_every_result(score):
    definition = load(MADE_UP / score if "." in score else score)
    test = crosstest(definition)
    assert test.mismatches == 0, "\n".join(map(str, test.diagnoses))
    assert test.cases_by_result.keys() >= definition.score.results.keys()


def test_a_long_list_of_open_cases_agrees_on_the_form_and_in_batch(tmp_path):
    gives = [f"{n % 5 - 2}" if n % 4 else "c / 2" for n in range(14)]
    cases = "".join(f"    - {{if: {'ab'[n % 2]} = {n}, add: {g}}}\n" for n, g in enumerate(gives))
    number = "range: 0 to 15, whole: yes, optional: yes"
    definition = defined(
        "questions:\n"
        + "".join(f"  {name}: {{ask: {name.upper()}, {number}}}\n" for name in "abc")
        + f"points:\n  long:\n    label: Long\n    cases:\n{cases}    - {{add: 3}}\n"
        "results:\n  high: {from: 2, action: Refer.}\n  low: {action: Go home.}\n"
        "if_undecided: Measure it.\n"
    )

    test = crosstest(definition)

    assert (test.mismatches, {*test.cases_by_result}) == (0, {"high", "low", "undecided"})
    require_rows_to_agree(definition, as_typed, tmp_path)


def test_long_lists_of_values_and_of_choices_agree_on_the_form_and_in_batch(tmp_path):
    gives = [f"{n % 2}" if n % 4 else "c / 2" for n in range(14)]
    cases = ", ".join(f"{{if: {'ab'[n > 10]} = {n}, value: {g}}}" for n, g in enumerate(gives))
    choices = ", ".join(f"k{n}: Kind {n}" for n in range(15))
    points = ", ".join(f"k{n}: {n % 4}" for n in range(15))
    number = "range: 0 to 15, whole: yes, optional: yes"
    definition = defined(
        "questions:\n"
        + "".join(f"  {name}: {{ask: {name.upper()}, {number}}}\n" for name in "abc")
        + f"  kind: {{ask: Kind, optional: yes, choices: {{{choices}}}}}\n"
        f"calculated:\n  long: {{show: yes, cases: [{cases}, {{value: 1}}]}}\n"
        f"points:\n  kind: {{by: kind, table: {{{points}}}}}\n  long: {{if: long >= 1, add: 1}}\n"
        "results:\n  high: {from: 2, action: Refer.}\n  low: {action: Go home.}\n"
        "if_undecided: Measure it.\n"
    )

    test = crosstest(definition)

    assert (test.mismatches, {*test.cases_by_result}) == (0, {"high", "low", "undecided"})
    require_rows_to_agree(definition, as_typed, tmp_path)
