"""From a table's written rows to a full grid, with every overlap, gap and hole refused."""

import math
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial
from itertools import product
from typing import NoReturn, TypeVar

from scoreform.definition.schema import TableSpec
from scoreform.definition.table_files import MAX_ROWS, number_in_cell
from scoreform.expressions.nodes import And, Arithmetic, Constant, to_text
from scoreform.expressions.numbers import NUMBER_PATTERN, parse_number, places, plain
from scoreform.program.answers import parse_answer
from scoreform.program.lookup import OPEN_END, STEP, KeyAxis, Lookup, LookupTable
from scoreform.program.nodes import Calculated, Key, Measurement, Node, Question, Setting, YesNo
from scoreform.system.errors import InvalidValueError, did_you_mean

T = TypeVar("T")

_NUMBER = rf"([-+−]?{NUMBER_PATTERN})"
_BANDS = {
    rf"(?:under|below|less than|<) ?{_NUMBER}": ("", "<"),
    rf"{_NUMBER} or (?:less|under|below)|(?:up to|<=|≤) ?{_NUMBER}": ("", "<="),
    rf"{_NUMBER}(?: or (?:more|over|above)|\+)|(?:from|>=|≥) ?{_NUMBER}": (">=", ""),
    rf"(?:above|over|more than|>) ?{_NUMBER}": (">", ""),
    rf"{_NUMBER} ?(?:to|[-–]) ?(?:under|below|<) ?{_NUMBER}": (">=", "<"),
    rf"(?:above|over) {_NUMBER} (?:up )?to {_NUMBER}": (">", "<="),
    rf"{_NUMBER}(?: to | ?[-–] ?){_NUMBER}": (">=", "<="),
    _NUMBER: (">=", "<="),
}
_Band = tuple[Decimal, Decimal]
"""From the first number to under the second."""


class TableError(Exception):
    def __init__(self, key: Key, cause: str, fix: str) -> None:
        self.fault = key, cause, fix


def lookups_of(name: str, spec: TableSpec, nodes: Mapping[str, Node]) -> Iterator[Lookup]:
    """One for each column of numbers. `nodes` has what `by` may name. Raises `TableError`."""
    reader = _Reader(name, spec, nodes)
    axes, places = zip(*map(reader.axis, spec.by), strict=True)
    table = LookupTable(name, spec.label, axes, reader.grid(axes, places))
    is_total = all(_covers(axis, nodes[axis.name]) for axis in axes)
    for column, keys in spec.columns.items():
        numbers = reader.column(column, number_in_cell)
        yield Lookup(
            name=f"{name}.{column}",
            key=reader.key,
            label=keys.label,
            unit=keys.unit,
            decimals=keys.decimals,
            table=table,
            cells=tuple(map(numbers.__getitem__, table.written_rows)),
            is_total=is_total,
        )


def _covers(axis: KeyAxis, node: Node) -> bool:
    if axis.answers:
        return True
    low, high = node.range if isinstance(node, Measurement | Setting) else (-OPEN_END, OPEN_END / 2)
    return axis.place_of(low) is not None and axis.place_of(high) is not None


class _Reader:
    def __init__(self, name: str, spec: TableSpec, nodes: Mapping[str, Node]) -> None:
        self.key, self.spec, self.nodes = ("tables", name), spec, nodes
        if not (spec.rows and spec.columns):
            raise TableError(
                self.key,
                "This table has no numbers.",
                "Give 'file', or 'rows' with a column beside the keys.",
            )
        if strangers := [key for key in spec.by if key not in nodes]:
            cause = f"There is no question or calculated value '{strangers[0]}'."
            raise TableError((*self.key, "by"), cause, did_you_mean(strangers[0], nodes))
        if len({*spec.by}) < len(spec.by) or spec.columns.keys() & spec.by:
            raise TableError(
                (*self.key, "by"), "A key is listed twice.", "List it once, under 'by'."
            )
        if spec.interpolate and (
            spec.interpolate not in spec.by or nodes[spec.interpolate].answers
        ):
            raise TableError(
                (*self.key, "interpolate"), "This must be a number in 'by'.", "Name one."
            )
        known = {*spec.by, *spec.columns}
        for place, row in enumerate(spec.rows):
            if extra := row.keys() - known:
                self.refuse(
                    place,
                    f"The first row has no '{min(extra)}'.",
                    "Give every row the same columns.",
                )

    def refuse(self, row: int, cause: str, fix: str) -> NoReturn:
        raise TableError((*self.key, "rows", row), cause, fix)

    def column(self, name: str, parse: Callable[[str], T]) -> list[T]:
        parsed: dict[str, T] = {}
        for place, row in enumerate(self.spec.rows):
            if not isinstance(text := row.get(name), str) or not text:
                self.refuse(
                    place,
                    f"'{name}' is missing from this row.",
                    "Fill in the cell. A blank is not taken as 0.",
                )
            try:
                if text not in parsed:
                    parsed[text] = parse(text)
            except InvalidValueError as error:
                self.refuse(place, f"In '{name}': {error.cause}", error.fix)
        return [parsed[row[name]] for row in self.spec.rows]

    def axis(self, name: str) -> tuple[KeyAxis, list[range]]:
        """The axis, and the places on it that each row covers."""
        node = self.nodes[name]
        if node.answers:
            asked = node if isinstance(node, Question) else YesNo(name=name, ask=name)
            chosen = self.column(name, partial(parse_answer, replace(asked, optional=False)))
            places = (node.answers.index(str(answer)) for answer in chosen)
            return KeyAxis(name, node.answers), [range(place, place + 1) for place in places]
        if name == self.spec.interpolate:
            points = self.column(name, number_in_cell)
            if len(edges := tuple(sorted({*points}))) < 2:
                self.refuse(0, f"There is only one value of '{name}'.", "Give two or more.")
            places = (bisect_left(edges, point) for point in points)
            return KeyAxis(name, (), edges, True), [range(place, place + 1) for place in places]
        whole = _is_whole(node)
        bands = self.column(name, partial(_band, whole))
        edges = tuple(sorted({edge for band in bands for edge in band}))
        covered = [range(*(bisect_left(edges, edge) for edge in band)) for band in bands]
        return KeyAxis(name, (), edges, whole=whole), covered

    def grid(self, axes: Sequence[KeyAxis], places: Sequence[list[range]]) -> tuple[int, ...]:
        """The written row for each combination of places."""
        for axis, own in zip(axes, places, strict=True):
            self._refuse_gaps(axis, own)
        written: dict[tuple[int, ...], int] = {}
        for row, covered in enumerate(zip(*places, strict=True)):
            for cell in product(*covered):
                if (earlier := written.setdefault(cell, row)) != row:
                    cause = f"This row and row {earlier + 1} both cover {_named(axes, cell)}."
                    self.refuse(
                        row,
                        cause,
                        "Write bands that meet, such as '4 to under 10' and '10 to under 14'.",
                    )
                if len(written) > MAX_ROWS:
                    self.refuse(
                        row,
                        f"The bands cut the table into over {MAX_ROWS:,} rows.",
                        "Use the same bands throughout.",
                    )
        rows: list[int] = []
        for cell in product(*(range(len(axis)) for axis in axes)):
            if cell not in written:
                self.refuse(
                    rows[-1] if rows else 0, f"No row covers {_named(axes, cell)}.", "Add that row."
                )
            rows.append(written[cell])
        return tuple(rows)

    def _refuse_gaps(self, axis: KeyAxis, covered: list[range]) -> None:
        reached = {place for own in {*covered} for place in own}
        for place in () if axis.answers else range(len(axis)):
            if place not in reached:
                row = next(n for n, own in enumerate(covered) if own.start == place + 1)
                fix = (
                    "Let each band run up to the next, as in '4 to under 10'. For whole numbers,"
                    " give the question 'whole: yes'. For points on a curve, add 'interpolate'."
                )
                self.refuse(row, f"There is a gap before this row: {_named([axis], [place])}.", fix)


def _named(axes: Sequence[KeyAxis], cell: Sequence[int]) -> str:
    def one(axis: KeyAxis, place: int) -> str:
        if axis.answers:
            return f"{axis.name} is {axis.answers[place]}"
        if axis.interpolated:
            return f"{axis.name} = {plain(axis.edges[place])}"
        limits = axis.limits(place)
        is_point = len(limits) == 2 and limits[0].right == limits[1].right
        return to_text(replace(limits[0], operator="=") if is_point else And(tuple(limits)))

    return f"'{', '.join(map(one, axes, cell))}'"


def _is_whole(node: Node) -> bool:
    if isinstance(node, Calculated):
        return all(
            (isinstance(then, Constant) and not then.value % 1)
            or (isinstance(then, Arithmetic) and then.operator in ("floor", "round"))
            for _, then in node.branches
        )
    return isinstance(node, Measurement) and node.whole


def _band(whole: bool, text: str) -> _Band:
    for pattern, (lower, upper) in _BANDS.items():
        if match := re.fullmatch(pattern, text):
            numbers = [parse_number(number) for number in match.groups() if number]
            low = _edge(numbers[0], lower == ">", whole) if lower else -OPEN_END
            high = _edge(numbers[-1], upper == "<=", whole) if upper else OPEN_END
            if low >= high or max(map(places, numbers)) > 6:
                raise InvalidValueError(
                    f"No value can lie in '{text}'.",
                    "Write the lower number first, with at most 6 places.",
                )
            return low, high
    fix = "Write it like 'under 4', '4 to under 10', '120 to 139' or '25 or more', with no unit."
    raise InvalidValueError(f"'{text}' is neither a number nor a band.", fix)


def _edge(number: Decimal, is_past: bool, whole: bool) -> Decimal:
    """The first value at the number, or past it."""
    if whole:
        return Decimal(math.floor(number) + 1 if is_past else math.ceil(number))
    return number + STEP * is_past
