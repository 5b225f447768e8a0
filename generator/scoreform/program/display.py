"""How a computed number is rounded for display."""

from decimal import ROUND_HALF_UP, Context, Decimal
from itertools import chain, pairwise
from typing import NamedTuple

from scoreform.expressions.nodes import COMPARED_PLACES, RELATIONS, Constant, Variable
from scoreform.expressions.numbers import places, plain
from scoreform.program.lookup import Lookup
from scoreform.program.nodes import Calculated, FirstMatch, Item, Measurement, Setting, Sum
from scoreform.program.program import Program, Threshold

SETTLED_PLACES = 6
"""A figure is first rounded to this many places more than it shows, to drop binary noise."""

_HALF_UP = Context(prec=400, rounding=ROUND_HALF_UP)
_CALCULATED_PLACES = 1
_POINTS_PLACES = 2
_TYPED_PLACES = 3
"""JavaRosa writes a number below 0.001 with an exponent."""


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

    def rounded(self, value: Decimal) -> Decimal:
        """In percent where that applies."""
        scale, step = 100 if self.percent else 1, self.step
        settled = _HALF_UP.quantize(_HALF_UP.multiply(value, scale), step.scaleb(-SETTLED_PLACES))
        near = _HALF_UP.quantize(settled, step)
        true = _HALF_UP.quantize(value, Decimal(1).scaleb(-COMPARED_PLACES)) * scale
        if self.percent and near in (0, 100):
            return near
        for _, operator, limit in self.thresholds:
            if RELATIONS[operator](near, limit) != RELATIONS[operator](true, limit):
                return near + step if true > near else near - step
        return near


def figure(value: Decimal, display: Display | None) -> str:
    """A number as it is shown, without its unit. No estimate is shown as nil or as certain."""
    if display is None:
        return plain(value)
    near = display.rounded(value)
    if display.percent and near in (0, 100):
        return f"< {plain(display.step)}" if near == 0 else f"> {plain(100 - display.step)}"
    return plain(near)


def display_of(program: Program, name: str) -> Display | None:
    """None for sums of literal points, which are shown in full."""
    node = program.nodes[name]
    percent = node.percent
    if isinstance(node, Setting | Measurement):
        wanted = max(_TYPED_PLACES, places(node.value) if isinstance(node, Setting) else 0)
    elif isinstance(node, Sum | Item):
        if has_fixed_values(program, name):
            return None
        wanted = _POINTS_PLACES
    elif isinstance(node, Calculated | Lookup) and node.decimals is not None:
        wanted = node.decimals
    else:
        # An action may give it as a dose, and 0.04 ml must not read as 0.
        usual = _TYPED_PLACES if name in program.quoted else _CALCULATED_PLACES
        wanted = 0 if percent else max(usual, _places_listed(program, name))
    scale = 100 if percent else 1
    thresholds = tuple(t._replace(value=t.value * scale) for t in program.thresholds[name])
    limits = sorted({threshold.value for threshold in thresholds})
    wanted = max([wanted, *map(places, limits)])
    if any(high - low <= Decimal(1).scaleb(-wanted) for low, high in pairwise(limits)):
        wanted += 1
    return Display(percent, min(wanted, COMPARED_PLACES), thresholds)


def _places_listed(program: Program, name: str) -> int:
    """So that a quarter tablet is not 0.3."""
    unlisted = _POINTS_PLACES if isinstance(program.nodes[name], Lookup) else 0
    return max(map(places, numbers_listed(program, name)), default=unlisted)


def numbers_listed(program: Program, name: str) -> list[Decimal]:
    """Those that it takes just as a table or a case gives them."""
    node = program.nodes[name]
    if isinstance(node, Lookup):
        return list(node.literals)
    formulas = [then for _, then in node.branches] if isinstance(node, FirstMatch) else []
    read = (numbers_listed(program, then.name) for then in formulas if isinstance(then, Variable))
    return [*(then.value for then in formulas if isinstance(then, Constant)), *chain(*read)]


def has_fixed_values(program: Program, name: str) -> bool:
    """Whether it is always one of a few literals (or their sum) that rounding would not change."""
    if name in program.sums:
        prorated = program.sums[name].prorated
        is_whole = not prorated or prorated.rounds
        return is_whole and all(has_fixed_values(program, item) for item in program.reads[name])
    node = program.nodes[name]
    if not isinstance(node, FirstMatch | Lookup):
        return False
    by_rule = [node.if_unknown] if isinstance(node, Item) and node.if_unknown else []
    return bool(node.literals) and max(map(places, node.literals + by_rule)) <= COMPARED_PLACES
