"""Steps that find a table's row by arithmetic, so that a long table is as quick as a short one."""

from collections.abc import Sequence
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from scoreform.expressions.numbers import places
from scoreform.logic.scope import Scope
from scoreform.logic.terms import (
    ONE,
    ZERO,
    Field,
    Steps,
    Term,
    added,
    all_of,
    any_of,
    call,
    choose,
    equals,
    filled,
    first_match,
    rounded,
)
from scoreform.program.lookup import OPEN_END, STEP, KeyAxis, Lookup, LookupTable

_MOST_COMPARED = 32
"""An axis with more uneven bands than this is searched by halving."""
_NUMBERS_IN_A_STEP = 700
"""Longer lists are split, so that each part fits a spreadsheet cell."""
_HALF_STEP = STEP / 2


class FoundRow(NamedTuple):
    place: Field
    """Blank if a key is unknown, or beyond the table."""
    share: Term = None
    """How far the interpolated key lies on the way to the next row."""
    onward: int = 0
    """How many rows further that is."""


def find_row(table: LookupTable, scope: Scope, steps: Steps) -> FoundRow:
    places: list[Term] = []
    inside: list[Term] = []
    share, onward = None, 0
    for number, axis in enumerate(table.axes):
        name, source = f"{table.name}__{number + 1}", scope.sources[axis.name]
        if axis.answers:
            known, place = _answer_place(axis, source.value)
        else:
            rounding = choose(filled(source.value), rounded(source.value))
            key = steps.add(f"key__{name}", rounding, f"{axis.name}, as the table compares it")
            known = _within(axis, key)
            place = steps.add(
                f"band__{name}",
                choose(known, _band(axis, key, known, steps, name)),
                "Its band, from 0",
            )
            if axis.interpolated:
                edges = axis.edges
                start = _picked(steps, f"start__{name}", place, edges[:-1])
                width = _picked(steps, f"width__{name}", place, [b - a for a, b in pairwise(edges)])
                share, onward = call("/", call("-", key, start), width), table.stride(number)
            known = filled(place)
        stride = Decimal(table.stride(number))
        places.append(place if stride == 1 else call("*", place, stride))
        inside.append(known)
    about = f"The row of {table.name}, from 0; empty if it has none for these answers"
    return FoundRow(
        steps.add(f"row__{table.name}", choose(all_of(*inside), added(places)), about),
        share,
        onward,
    )


def look_up(node: Lookup, row: FoundRow, steps: Steps) -> Term:
    value = _picked(steps, f"this__{node.field}", row.place, node.cells)
    if row.share is not None:
        following = _picked(steps, f"next__{node.field}", row.place, node.cells[row.onward :])
        value = steps.add(
            f"at__{node.field}", choose(filled(row.place), value), "At the row before"
        )
        value = call("+", value, call("*", row.share, call("-", following, value)))
    return choose(filled(row.place), value)


def _answer_place(axis: KeyAxis, value: Term) -> tuple[Term, Term]:
    tests = [equals(value, answer) for answer in axis.answers]
    numbered = zip([*tests[:-1], True], map(Decimal, range(len(tests))), strict=True)
    return any_of(*tests), first_match(numbered)


def _within(axis: KeyAxis, key: Term) -> Term:
    low, high = axis.edges[0], axis.edges[-1]
    below = high == OPEN_END or call("<=" if axis.interpolated else "<", key, high)
    return all_of(filled(key), low == -OPEN_END or call(">=", key, low), below)


def _band(axis: KeyAxis, key: Term, known: Term, steps: Steps, name: str) -> Term:
    """How many of the inner edges the key has reached."""
    inner = axis.edges[1:-1]
    if len(inner) <= _MOST_COMPARED:
        return added(
            [ZERO, *(choose(call(">=", key, edge), ONE, ZERO) for edge in inner)][bool(inner) :]
        )
    if len(widths := {b - a for a, b in pairwise(inner)}) == 1:
        passed = call("/", call("-", key, inner[0] - _HALF_STEP), widths.pop())
        count = call("min", call("+", call("truncate", passed), ONE), Decimal(len(inner)))
        return choose(call("<", key, inner[0]), ZERO, count)
    # Each step doubles the count so far, and adds 1 if the key has reached the next edge between.
    count_so_far: Term = ZERO
    for power in reversed(range(len(inner).bit_length())):
        edges = inner[2**power - 1 :: 2 ** (power + 1)]
        step = f"half__{name}__{power}"
        is_listed = call("<", count_so_far, Decimal(len(edges)))
        reached = call(">=", key, _picked(steps, f"edge__{step}", count_so_far, edges))
        count = call(
            "+",
            call("*", count_so_far, Decimal(2)),
            choose(is_listed, choose(reached, ONE, ZERO), ZERO),
        )
        count_so_far = steps.add(step, choose(known, count), "A step of the search for its band")
    return count_so_far


def _picked(steps: Steps, name: str, place: Term, numbers: Sequence[Decimal]) -> Term:
    """For use only where `place` is within the list."""
    if len({*numbers}) == 1:
        return numbers[0]
    if len(numbers) > 2 and len(gaps := {b - a for a, b in pairwise(numbers)}) == 1:
        return rounded(
            call("+", numbers[0], call("*", place, gaps.pop())), max(map(places, numbers))
        )
    size = _NUMBERS_IN_A_STEP
    if len(numbers) <= size:
        return call("pick", place, *numbers)
    parts: list[tuple[Term, Term]] = []
    for start in range(0, len(numbers), size):
        some, end = numbers[start : start + size], Decimal(min(start + size, len(numbers)))
        is_here = all_of(call(">=", place, Decimal(start)), call("<", place, end))
        picked = choose(is_here, call("pick", call("-", place, Decimal(start)), *some))
        part = steps.add(f"{name}__{start // size + 1}", picked, "From one part of the column")
        parts.append((filled(part), part))
    return first_match(parts)
