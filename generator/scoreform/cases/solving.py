"""Answers that put a computed number exactly on a threshold, and just either side of it."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import cache
from itertools import islice, pairwise
from typing import Literal, NamedTuple

from scoreform.cases.levels import HAIR, can_enter, step_of
from scoreform.expressions.nodes import COMPARED_PLACES, Expression, Variable, names
from scoreform.expressions.numbers import Span, plain
from scoreform.program.answers import Answers
from scoreform.reference.evaluator import Evaluator, Values, number
from scoreform.system.errors import ScoreformError

LAST_PLACE = Decimal(1).scaleb(-COMPARED_PLACES)

# Distances from a threshold, in units of the last place that is kept.
_ON = Decimal("0.1")
_NEAR = tuple(side * Decimal(far) for far in ("0.3", "2") for side in (-1, 1))
"""Keeping one place more, or one fewer, would put these on the other side."""
_IN_DOUBT = Decimal("0.45"), Decimal("0.55")
"""A phone's arithmetic could round these either way."""

_SOLVED = Decimal("1e-13")
_DIGITS = 13
"""Collect takes 15 characters."""
_STORED_AS_WHOLE = Decimal("1e-8")
"""JavaRosa drops what a number has beyond a whole one, if that is a tenth of this."""
_MOST_PLACES = 10
_MOST_STEPS = 40


class Aim(NamedTuple):
    """Two numbers that are to meet."""

    left: Expression
    right: Expression
    end: Literal["low", "high"] | None = None
    """The end that is to meet the other number, of one that is a range."""
    last_place: Decimal = LAST_PLACE
    """What they are rounded to."""

    def gap(self, values: Values) -> Decimal | None:
        sides = [values[s.name] if isinstance(s, Variable) else number(s, values) for s in self[:2]]
        if self.end and not any(isinstance(side, Span) for side in sides):
            return None
        left, right = (getattr(s, self.end or "", s) for s in sides)
        return left - right if isinstance(left, Decimal) and isinstance(right, Decimal) else None


def around(evaluator: Evaluator, aim: Aim, answers: Answers, name: str) -> Iterator[Answers]:
    """Variants of `answers` in which question `name` brings the two numbers together."""
    question = evaluator.program.measurements[name]

    @cache
    def gap(value: Decimal) -> Decimal | None:
        try:
            return aim.gap(evaluator.evaluate({**answers, name: value}).values)
        except (ArithmeticError, ScoreformError):  # A test that another one guards.
            return None

    def distance(value: Decimal) -> Decimal:
        return abs(gap(value) or Decimal(0)) / aim.last_place

    def is_in_doubt(value: Decimal) -> bool:
        if _IN_DOUBT[0] < distance(value) < _IN_DOUBT[1]:
            return True
        if not evaluator.program.waits_for_scoring(names(aim.left, aim.right)):
            return False
        # The total comes rounded, so a tie in its rounding shows only as a jump in the gap.
        below, at, above = (gap(value * (1 + side * _SOLVED)) or Decimal(0) for side in (-1, 0, 1))
        return abs(below + above - 2 * at) > _SOLVED

    root = _root(gap, *question.range, answers.get(name))
    if root is None:
        return
    step = step_of(question)
    nearest = root.quantize(step)
    candidates = [nearest - step, nearest, nearest + step]
    if not question.whole:
        roundings = (round(root, places) for places in range(_MOST_PLACES + 1))
        candidates += islice((value for value in roundings if distance(value) <= _ON), 1)
        nudge = (abs(root) + 1) * 100 * HAIR
        # On a flat stretch, as of a rounded number, no nudge comes nearer.
        if (grown := distance(root + nudge)) > nudge * HAIR:
            typed = _DIGITS - len(str(int(root)))
            near = (round(root + far * nudge / grown, typed) for far in _NEAR)
            candidates += (value for value in near if abs(value) % 1 > _STORED_AS_WHOLE)
    for value in dict.fromkeys(candidates):
        if can_enter(question, value) and not is_in_doubt(value):
            yield {**answers, name: Decimal(plain(value))}


def _root(
    gap: Callable[[Decimal], Decimal | None], low: Decimal, high: Decimal, inside: object
) -> Decimal | None:
    """By the Illinois method, on one side of the present answer where the gap changes sign."""
    points = sorted({low, high, inside if isinstance(inside, Decimal) else low})
    gaps = [(point, found) for point in points if (found := gap(point)) is not None]
    bracket = next((pair for pair in pairwise(gaps) if pair[0][1] * pair[1][1] < 0), None)
    if bracket is None:
        return next((point for point, found in gaps if found == 0), None)
    (a, gap_a), (b, gap_b) = bracket
    for _ in range(_MOST_STEPS):
        c = (a * gap_b - b * gap_a) / (gap_b - gap_a)
        if (gap_c := gap(c)) is None or abs(gap_c) < _SOLVED:
            return c
        a, gap_a = (b, gap_b) if gap_c * gap_b < 0 else (a, gap_a / 2)
        b, gap_b = c, gap_c
    return b
