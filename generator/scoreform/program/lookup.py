"""Look-up tables: a full grid of numbers, with one axis for each key."""

from bisect import bisect_right
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from math import prod

from scoreform.expressions.nodes import COMPARED_PLACES, Comparison, Constant, Variable
from scoreform.expressions.numbers import places
from scoreform.program.nodes import Given, Node

STEP = Decimal(1).scaleb(-COMPARED_PLACES)
"""A key is rounded to this, so that "above 5" is the same as "from 5.00000001"."""
OPEN_END = Decimal("1e300")


@dataclass(frozen=True)
class KeyAxis:
    name: str
    """The node that it reads."""
    answers: tuple[str, ...] = ()
    edges: tuple[Decimal, ...] = ()
    """Band n is from edge n to under edge n + 1. An open end is at plus or minus `OPEN_END`."""
    interpolated: bool = False
    """Then the edges are the rows' own values, and the last one is included."""
    whole: bool = False

    def __len__(self) -> int:
        return len(self.answers) or len(self.edges) - (not self.interpolated)

    def place_of(self, value: Given) -> int | None:
        """Of its row or, where it is interpolated, of the first of the two rows around it."""
        if isinstance(value, str):
            return self.answers.index(value)
        if self.interpolated and value == self.edges[-1]:
            return len(self.edges) - 2
        place = bisect_right(self.edges, value) - 1
        return place if 0 <= place < len(self.edges) - 1 else None

    def limits(self, place: int) -> list[Comparison]:
        """The conditions that put a number in a band, as one would write them."""
        low, high = self.edges[place : place + 2]
        found = [(">", low - STEP) if _is_past(low) else (">=", low)] if low != -OPEN_END else []
        if high != OPEN_END:
            past = STEP if _is_past(high) else Decimal(self.whole)
            found.append(("<=", high - past) if past else ("<", high))
        return [Comparison(sign, Variable(self.name), Constant(value)) for sign, value in found]


def _is_past(edge: Decimal) -> bool:
    return places(edge) == COMPARED_PLACES


@dataclass(frozen=True)
class LookupTable:
    name: str
    label: str
    axes: tuple[KeyAxis, ...]
    """The rows are in the order of these, with the last changing fastest."""
    written_rows: tuple[int, ...] = field(compare=False)
    """For each row of the grid, the place of the row that was written for it."""

    def stride(self, axis: int) -> int:
        """How many rows lie between one value of this axis and the next."""
        return self._strides[axis]

    @cached_property
    def _strides(self) -> list[int]:
        return [prod(map(len, self.axes[axis + 1 :])) for axis in range(len(self.axes))]


@dataclass(frozen=True, kw_only=True)
class Lookup(Node):
    """One column of a table. It is unknown with an unknown key, and beyond the table's ends."""

    table: LookupTable
    cells: tuple[Decimal, ...]
    decimals: int | None = None
    is_total: bool = False
    """The table has a row for every value that its keys can take."""

    @property
    def reads(self) -> tuple[str, ...]:
        return tuple(axis.name for axis in self.table.axes)

    @cached_property
    def literals(self) -> list[Decimal]:
        """Its values, unless it is interpolated."""
        return [] if any(a.interpolated for a in self.table.axes) else sorted(set(self.cells))
