"""Running a definition's worked examples on the evaluator."""

from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal

from scoreform.definition.loading import Definition
from scoreform.definition.schema import Expected
from scoreform.expressions.nodes import COMPARED_PLACES, POINTS, PROBABILITY, TOTAL
from scoreform.expressions.numbers import Span, parse_span
from scoreform.expressions.types import UNKNOWN
from scoreform.program.answers import example_answers
from scoreform.program.display import has_fixed_values
from scoreform.program.nodes import Key
from scoreform.program.program import Program
from scoreform.reference.evaluator import Evaluator, Outcome, rounded
from scoreform.system.errors import InvalidValueError, Problem, ScoreformError, did_you_mean

_NOTHING = ("none", UNKNOWN)
_LOOK_AGAIN = "Work the case by hand from the source, then correct the definition or the example."


def require_examples_to_pass(*definitions: Definition) -> None:
    if problems := [problem for each in definitions for problem in failing_examples(each)]:
        raise ScoreformError(*problems)


def failing_examples(definition: Definition) -> list[Problem]:
    score, evaluator = definition.score, Evaluator(definition.program)
    problems = []
    for place, answers in enumerate(example_answers(definition.program)):
        example = score.examples[place]
        for key, cause, fix in differences(
            definition.program, example.expect, evaluator.evaluate(answers)
        ):
            where = ("examples", place, *key)
            problems.append(definition.document.problem(where, f"{example.case}: {cause}", fix))
    return problems


def differences(
    program: Program, expect: Expected, outcome: Outcome
) -> Iterator[tuple[Key, str, str]]:
    """Each way in which the outcome is not as expected: the example's key, a cause and a fix."""
    if outcome.unanswered:
        cause = f"there is no answer to {', '.join(outcome.unanswered)}."
        yield ("given",), cause, "Add it, or take it from an earlier case with 'like:'."
        return
    if expect.result and expect.result != (result := outcome.verdict.result):
        cause = f"the result is {result}, not {expect.result}."
        yield ("expect", "result"), cause, _LOOK_AGAIN
    numbers: list[tuple[Key, str, str | None]] = [
        ((TOTAL,), TOTAL, expect.total),
        ((PROBABILITY,), PROBABILITY, expect.probability),
        *((("points", item), POINTS + item, text) for item, text in expect.points.items()),
        *((("calculated", name), name, text) for name, text in expect.calculated.items()),
    ]
    for key, name, text in numbers:
        try:
            if text is not None and (found := _disagreeing(program, name, text, outcome)):
                yield ("expect", *key), f"{name} is {found}, not {text}.", _LOOK_AGAIN
        except InvalidValueError as error:
            yield ("expect", *key), error.cause, error.fix


def _disagreeing(program: Program, name: str, expected: str, outcome: Outcome) -> str | None:
    if name not in program.reads and name not in (TOTAL, PROBABILITY):
        raise InvalidValueError(
            f"nothing is called '{name}'.", did_you_mean(name, program.formulas)
        )
    value = outcome.values.get(name)
    if value is None:
        return None if expected.lower() in _NOTHING else "none"
    if isinstance(value, str):
        return None if expected.lower() == value else value
    found = Span(*map(rounded, value if isinstance(value, Span) else (value, value)))
    if expected.lower() in _NOTHING:
        return str(found)
    # Sums of literals must match exactly; computed numbers match to the places written.
    is_exact = (name in program.sums or name in program.items) and has_fixed_values(program, name)
    ends = zip(found, parse_span(expected), strict=True)
    return None if all(a == b if is_exact else _rounds_to(a, b) for a, b in ends) else str(found)


def _rounds_to(found: Decimal, written: Decimal) -> bool:
    places = min(-int(written.as_tuple().exponent), COMPARED_PLACES)
    step = Decimal(1).scaleb(-places)
    return abs(found - written.quantize(step, ROUND_HALF_UP)) <= step / 2
