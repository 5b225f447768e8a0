"""The values that a measurement is recorded in, and round numbers among them."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from scoreform.expressions.numbers import places
from scoreform.program.program import Program

_MOST_PLACES = 6
_ABOUT_A_TENTH_APART = "1 1.2 1.4 1.6 1.8 2 2.25 2.5 2.75 3 3.5 4 4.5 5 6 7 8 9"


@dataclass(frozen=True)
class Grid:
    step: Decimal
    multiples: range

    @classmethod
    def between(cls, low: Decimal, high: Decimal, step: Decimal) -> Self:
        return cls(step, range(math.ceil(low / step), math.floor(high / step) + 1))

    def __len__(self) -> int:
        return len(self.multiples)

    def __getitem__(self, place: int) -> Decimal:
        return self.multiples[place] * self.step

    def __iter__(self) -> Iterator[Decimal]:
        return (multiple * self.step for multiple in self.multiples)

    def nearest(self, value: Decimal) -> Decimal:
        return min(max(round(value / self.step) * self.step, self[0]), self[-1])

    def landmarks(self, most: int) -> list[Decimal]:
        """Every value if there are few. Otherwise the two ends, and round numbers between."""
        low, high = self[0], self[-1]
        if len(self) <= most:
            return list(self)
        if len(self) > 20 * most and 0 <= low < high / 30:
            # A range this wide is there to catch typing slips. People lie well below its top.
            ladder = round_numbers(max(low, self.step), high, _ABOUT_A_TENTH_APART)
            ladder.sort(key=lambda value: abs(math.log(8 * value / high)))
            return self._with_ends(ladder[: most - 2])
        steps = round_numbers(max(self.step, (high - low) / most), 3 * (high - low))
        listings = (self._with_ends(Grid.between(low, high, step)) for step in steps)
        return next(listed for listed in listings if len(listed) <= most)

    def three_figure_values(self) -> list[Decimal]:
        """Every value if there are few. Otherwise those with three significant figures."""
        low, high = self[0], self[-1]
        found: list[Decimal] = []
        step = self.step
        while 100 * step <= max(-low, high) or not found:
            found += Grid.between(max(low, -1000 * step), min(high, 1000 * step), step) or [low]
            step *= 10
        return list(self) if len(self) <= 1000 else self._with_ends(found)

    def _with_ends(self, values: Iterable[Decimal]) -> list[Decimal]:
        return sorted({self[0], self[-1], *(value for value in values if not value % self.step)})


def grid_of(program: Program, name: str) -> Grid:
    """By the question's `decimals`. Without them, a hundred steps or more."""
    question = program.measurements[name]
    low, high = question.range
    wanted = 0 if question.whole else question.decimals
    if wanted is None:
        limits = (places(threshold.value) for threshold in program.thresholds[name])
        wanted = max(0, 2 - (high - low).adjusted(), min(max(limits, default=0), _MOST_PLACES))
    elif not question.whole:
        wanted = max(wanted, -(high - low).adjusted())
    return Grid.between(low, high, Decimal(1).scaleb(-wanted))


def round_numbers(low: Decimal, high: Decimal, figures: str = "1 2 5") -> list[Decimal]:
    """These figures at every power of ten, from a positive `low` to `high`."""
    powers = range(low.adjusted(), high.adjusted() + 1)
    numbers = (Decimal(figure).scaleb(power) for power in powers for figure in figures.split())
    return [number for number in numbers if low <= number <= high]
