"""How many places a computed number is shown with."""

from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from scoreform.definition.scalars import places
from scoreform.expressions.nodes import COMPARED_PLACES, POINTS, TOTAL, Constant
from scoreform.program.program import Program, Threshold

_CALCULATED_PLACES = 1
_POINTS_PLACES = 2


class Display(NamedTuple):
    """Each threshold lies on the grid of shown values, with a value between it and the next.

    So rounding can land on a threshold but never cross one. A value that lands there from the
    wrong side is shown one step back: a BMI of 18.478 shows as 18.4.
    """

    percent: bool
    places: int
    """After any multiplication by 100, like the thresholds."""
    thresholds: tuple[Threshold, ...]

    @property
    def step(self) -> Decimal:
        return Decimal(1).scaleb(-self.places)


def display_of(graph: Program, name: str) -> Display | None:
    """None for points and totals that are sums of literals: they are shown in full."""
    calculated = graph.score.calculated.get(name)
    percent = graph.score.is_percent(name)
    if name == TOTAL or name.startswith(POINTS):
        if has_fixed_values(graph, name):
            return None
        wanted = _POINTS_PLACES
    elif calculated and calculated.decimals is not None:
        wanted = calculated.decimals
    else:
        wanted = 0 if percent else _CALCULATED_PLACES
    scale = 100 if percent else 1
    thresholds = tuple(t._replace(value=t.value * scale) for t in graph.thresholds[name])
    limits = sorted({threshold.value for threshold in thresholds})
    wanted = max([wanted, *map(places, limits)])
    if any(high - low <= Decimal(1).scaleb(-wanted) for low, high in pairwise(limits)):
        wanted += 1
    return Display(percent, min(wanted, COMPARED_PLACES), thresholds)


def has_fixed_values(graph: Program, name: str) -> bool:
    """Whether it is always one of a few literals (or their sum) that rounding would not change."""
    if name == TOTAL:
        return all(has_fixed_values(graph, item) for item in graph.reads[TOTAL])
    values = [branch.then for branch in graph.branches[name]]
    item = graph.score.points.get(name.removeprefix(POINTS)) if name.startswith(POINTS) else None
    if item and item.if_unknown:
        values.append(Constant(item.if_unknown))
    return all(isinstance(v, Constant) and places(v.value) <= COMPARED_PLACES for v in values)
