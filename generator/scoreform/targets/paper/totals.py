"""From the paper's total to the results and the probability."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import combinations

from scoreform.expressions.nodes import (
    Comparison,
    Constant,
    Variable,
)
from scoreform.program.display import display_of, has_fixed_values
from scoreform.program.grid import Grid, round_numbers
from scoreform.program.program import Threshold
from scoreform.targets.paper.formulas import Formulas
from scoreform.targets.paper.sheet import FlowStep, Probabilities, SheetItem, Test, Within, within
from scoreform.targets.paper.tables import last_to_hold
from scoreform.targets.paper.values import shown

_MOST_COLUMNS = 24
_SHARES = "0.01 0.02 0.05 0.1 0.2 0.3 0.4 0.5 0.6 0.7 0.8 0.9 0.95 0.98 0.99"
"""The probabilities to give the totals for, where the totals are too many to list."""
_SHORT = 6
"""The most parts of a short rule."""


@dataclass(frozen=True)
class Totals:
    formulas: Formulas
    step: Decimal
    error: Decimal
    in_steps: bool
    """Every total on paper is a multiple of `step`. Points from the phone can be any number."""

    @cached_property
    def total(self) -> str:
        return self.formulas.program.decision.total or ""

    @cached_property
    def probability(self) -> str:
        return self.formulas.program.decision.probability or ""

    @cached_property
    def ends(self) -> tuple[Decimal, Decimal]:
        low, high = (round(Decimal(end), 8) for end in self.formulas.bounds.of(self.total))
        return low, high

    @property
    def start_at_zero(self) -> bool:
        return self._are_known and not self.ends[0]

    @property
    def _are_known(self) -> bool:
        """Whether the paper always has a total, or a range, that lies within the ends."""
        return not self.error and has_fixed_values(self.formulas.program, self.total)

    @cached_property
    def grid(self) -> Grid:
        """The phone's totals, finely enough."""
        step = self.step / 100 if self.error else self.step
        return Grid.between(*self.ends, step) or Grid.between(
            self.ends[0] - step, self.ends[1], step
        )

    @cached_property
    def attainable(self) -> Grid | list[Decimal]:
        listed = self.formulas.bounds.values.get(self.total)
        return [Decimal(str(total)) for total in listed] if listed else self.grid

    @cached_property
    def gives_probability(self) -> bool:
        return bool(self.probability) and self.formulas.inputs(Variable(self.probability)) == [
            self.total
        ]

    def surely(self, limit: Threshold) -> Test | None:
        """The totals on paper at which the phone finds that the limit is met."""
        return self._limit(limit, 1)

    def possibly(self, limit: Threshold) -> Test | None:
        return self._limit(limit, -1)

    def _limit(self, limit: Threshold, strictness: int) -> Test | None:
        name, relation, value = limit
        is_as_on_phone = name in self.formulas.program.items or (
            name == self.total and not self.in_steps
        )
        if is_as_on_phone and not self.error:
            return within(limit)
        if not (self.in_steps or self.error):
            return None
        follows = name == self.total or (name == self.probability and self.gives_probability)
        if not follows or relation in ("=", "!="):
            return None
        holds = self._along(Comparison(relation, Variable(name), Constant(value)))
        totals = self.grid if name == self.total else self.attainable
        at_most = holds(totals[0]) and not holds(totals[-1])
        edge = last_to_hold(totals, holds, at_most)
        if edge is None:
            edge = totals[-1] + self.step
        margin = self.error and strictness * (self.error + self.grid.step)
        steps = (edge - margin) / self.step if at_most else (edge + margin) / self.step
        edge = self.step * (math.floor(steps) if at_most else math.ceil(steps))
        return within(Threshold(self.total, "<=" if at_most else ">=", edge))

    def _along(self, condition: Comparison) -> Callable[[Decimal], bool]:
        function = self.formulas.function(condition)
        return lambda total: function({self.total: total})

    def can_reach(self, test: Test | None) -> bool:
        if not (self._are_known and isinstance(test, Within) and test.name == self.total):
            return True
        low = max(self.ends[0], test.lower.value) if test.lower else self.ends[0]
        return low <= (min(self.ends[1], test.upper.value) if test.upper else self.ends[1])

    def probabilities(self) -> Probabilities | None:
        if not self.gives_probability:
            return None
        program = self.formulas.program
        settings = [
            n for n in self.formulas.reached(Variable(self.probability)) if n in program.settings
        ]
        setting = settings[0] if len(settings) == 1 else None
        totals, display = self._columns(), display_of(program, self.probability)
        function = self.formulas.function(Variable(self.probability))

        def row(given: dict[str, Decimal]) -> tuple[Decimal, ...]:
            exact = (function({**given, self.total: total}) for total in totals)
            return tuple(shown(Decimal(share), display) for share in exact)

        if not setting:
            return Probabilities(totals, None, ((None, row({})),))
        rows = tuple((value, row({setting: value})) for value in self._values_of(setting))
        return Probabilities(totals, setting, rows)

    def _columns(self) -> tuple[Decimal, ...]:
        if not self.error and len(self.attainable) <= _MOST_COLUMNS:
            return tuple(self.attainable)
        totals = (self.error and Grid.between(*self.ends, self.step)) or self.attainable
        shares = [*map(Decimal, _SHARES.split())]
        shares += (limit.value for limit in self.formulas.program.thresholds[self.probability])
        found = []
        for share in shares:
            holds = self._along(Comparison(">=", Variable(self.probability), Constant(share)))
            found.append(last_to_hold(totals, holds, holds(totals[0]) and not holds(totals[-1])))
        return tuple(sorted({total for total in found if total is not None})) or (totals[0],)

    def _values_of(self, name: str) -> list[Decimal]:
        """The site's own, and three round ones from the middle of the range."""
        setting = self.formulas.program.settings[name]
        low, high = setting.range
        if high <= 0:
            return [setting.value]
        low = max(low, high / 50)
        middle = math.log(low * high) / 2
        nearest = sorted(round_numbers(low, high), key=lambda value: abs(math.log(value) - middle))
        return sorted({setting.value, *nearest[:3]})


def short_rule(
    total: str, items: Sequence[SheetItem], results: Sequence[FlowStep]
) -> tuple[tuple[str, ...], ...]:
    """The few items, and pairs of items, that reach the lowest cut-off, if nothing else does."""
    points = {item.name: item.lines[0].points for item in items if len(item.lines) == 1}
    earned = {name: add for name, add in points.items() if isinstance(add, Decimal) and add > 0}
    bands = [step.test for step in results if isinstance(step.test, Within)]
    is_plain = len(earned) == len(items) and len(bands) == len(results) > 1
    if not is_plain or any(band.name != total for band in bands) or len({*earned.values()}) < 2:
        return ()
    if not bands[-1].upper or (bands[-1].lower and bands[-1].lower.value):
        return ()
    most = bands[-1].upper.value
    small = [name for name in earned if earned[name] <= most]
    if len(items) > 2 * _SHORT or len(small) == len(earned):
        return ()
    enough: list[tuple[str, ...]] = [(name,) for name in earned if name not in small]
    for size in range(2, len(small) + 1):
        for names in combinations(small, size):
            adds = [earned[name] for name in names]
            if sum(adds) - min(adds) <= most < sum(adds):
                enough.append(names)
    return tuple(enough) if len(enough) <= _SHORT and len(enough[-1]) <= 2 else ()
