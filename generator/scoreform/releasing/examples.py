"""Running a definition's worked examples on the evaluator."""

from collections.abc import Iterator
from decimal import ROUND_HALF_UP, Decimal

from scoreform.definition.declarations import qualified
from scoreform.definition.loading import Definition
from scoreform.definition.schema import Example, Expected
from scoreform.expressions.nodes import COMPARED_PLACES, POINTS, PROBABILITY, RESULT, TOTAL
from scoreform.expressions.numbers import Span, parse_span
from scoreform.expressions.types import UNKNOWN
from scoreform.program.answers import example_answers
from scoreform.program.display import has_fixed_values
from scoreform.program.nodes import NOT_APPLICABLE, Key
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
        example, outcome = score.examples[place], evaluator.evaluate(answers)
        if example.of and not _fits_the_visit(definition.program, example, outcome):
            continue
        for key, cause, fix in differences(definition.program, example.expect, outcome):
            where = ("examples", place, *key)
            problems.append(definition.document.problem(where, f"{example.case}: {cause}", fix))
    return problems


def _fits_the_visit(program: Program, example: Example, outcome: Outcome) -> bool:
    """A used score's example says nothing once the visit needs more answers, or leaves it out."""
    expected = dict.fromkeys(example.expect.totals) | dict(example.expect.results)
    found = (
        (outcome.verdicts.get(qualified(RESULT, name)), want) for name, want in expected.items()
    )
    return all(
        v and v.result and (v.result != NOT_APPLICABLE or want == v.result) for v, want in found
    )


def differences(
    program: Program, expect: Expected, outcome: Outcome
) -> Iterator[tuple[Key, str, str]]:
    """Each way in which the outcome is not as expected: the example's key, a cause and a fix."""
    wanted: dict[Key, tuple[str, str]] = (
        {("result",): (RESULT, expect.result)} if expect.result else {}
    )
    wanted |= {
        ("results", name): (qualified(RESULT, name), r) for name, r in expect.results.items()
    }
    for key, (name, _) in wanted.items():
        if name not in program.decisions:
            fix = did_you_mean(
                str(key[-1]), filter(None, (d.classification for d in program.decisions.values()))
            )
            yield (
                ("expect", *key),
                f"there is no '{name}'.",
                f"Under 'results', name a classification. {fix}",
            )
            return
    waited = [name for name, _ in wanted.values()] or [*outcome.verdicts][
        : len(outcome.verdicts) == 1
    ]
    if any(outcome.verdicts[name].result is None for name in waited):
        messages = (program.checks[name].message for name in outcome.contradicted)
        cause = " ".join(messages) or f"there is no answer to {', '.join(outcome.unanswered)}."
        yield ("given",), cause, "Add it, or take it from an earlier case with 'like:'."
        return
    for key, (name, expected) in wanted.items():
        if expected != (result := outcome.verdicts[name].result):
            what = "the result" if name == RESULT else name
            yield ("expect", *key), f"{what} is {result}, not {expected}.", _LOOK_AGAIN
    numbers: list[tuple[Key, str, str | None]] = [
        ((TOTAL,), TOTAL, expect.total),
        ((PROBABILITY,), PROBABILITY, expect.probability),
        *((("totals", name), qualified(TOTAL, name), text) for name, text in expect.totals.items()),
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
    if isinstance(value, str | frozenset):
        return None if expected.lower() == value else str(value)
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
