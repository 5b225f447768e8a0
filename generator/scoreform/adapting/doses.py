"""Numbers that change while the result stays: a table's cells, and the doses in actions."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product
from typing import Protocol

from scoreform.definition.adaptations.quantities import quantities_in
from scoreform.definition.document import dotted
from scoreform.i18n.localised import LocalisedScore
from scoreform.i18n.outline import without_wordings
from scoreform.i18n.table_words import band_in_words
from scoreform.i18n.words import Words
from scoreform.program.lookup import KeyAxis, Lookup
from scoreform.program.nodes import NOT_APPLICABLE, UNDECIDED, Given, Key
from scoreform.program.program import Program

MOST_CELLS = 40
"""That are listed for one column, unless an action gives its values."""
_NO_VALUE = "no value"

_Cell = tuple[Key, str, str | None, str | None]
"""Its key, whom it is for, and its number before and after."""


class _Change(Protocol):
    @property
    def key(self) -> str: ...

    @property
    def is_logic(self) -> bool: ...


def changed_cells(old: Program, new: Program) -> Iterator[_Cell]:
    """Band by band, also where the bands themselves have moved."""
    before, after = (Words(LocalisedScore(without_wordings(p))) for p in (old, new))
    doses = new.dependencies(new.quoted)
    for name, column in new.lookups.items():
        earlier = old.lookups.get(name)
        if earlier == column:
            continue
        if earlier and _kinds(earlier) == _kinds(column):
            cells = list(_compared(before, after, earlier, column))
        else:
            cells = list(_compared(before, before, earlier, None)) if earlier else []
            cells += _compared(after, after, None, column)
        listed = cells if name in doses else cells[:MOST_CELLS]
        yield from listed
        if more := len(cells) - len(listed):
            yield (*column.key, "rows"), column.label, None, f"{more:,} more rows differ"


def _kinds(column: Lookup) -> dict[str, tuple[bool, bool]]:
    return {axis.name: (bool(axis.answers), axis.interpolated) for axis in column.table.axes}


def keys_of_changed_rows(old: Program, new: Program) -> Iterator[dict[str, Given]]:
    """For each row whose number differs, the lowest keys that pick it."""
    for name, column in new.lookups.items():
        earlier = old.lookups.get(name)
        if earlier and earlier != column and _kinds(earlier) == _kinds(column):
            for _, keys in _grid(column, earlier):
                rows = ((each, _row(each, keys)) for each in (earlier, column))
                if len({None if row is None else each.cells[row] for each, row in rows}) > 1:
                    yield keys


def _grid(
    one: Lookup, other: Lookup
) -> Iterator[tuple[list[tuple[KeyAxis, int]], dict[str, Given]]]:
    """The bands into which the two cut each other, each with its lowest keys."""
    others = {axis.name: axis for axis in other.table.axes}
    axes = [_finest(axis, others[axis.name]) for axis in one.table.axes]
    for places in product(*(range(len(axis)) for axis in axes)):
        bands = list(zip(axes, places, strict=True))
        yield bands, {axis.name: (axis.answers or axis.edges)[place] for axis, place in bands}


def _compared(
    before: Words, after: Words, old: Lookup | None, new: Lookup | None
) -> Iterator[_Cell]:
    column = new or old
    assert column
    for bands, keys in _grid(column, old or column):
        rows = [_row(each, keys) if each else None for each in (old, new)]
        was, now = (
            None if each is None or row is None else words.answer(each.name, each.cells[row])
            for words, each, row in zip((before, after), (old, new), rows, strict=True)
        )
        if was != now:
            whom = ", ".join(band_in_words(after, axis, place) for axis, place in bands)
            row = rows[0]  # An adaptation numbers the rows as its base does.
            written = () if old is None or row is None else (old.table.written_rows[row],)
            key = (*column.key, "rows", *written, *column.name.split(".")[1:] * len(written))
            if old and new:
                was, now = was or _NO_VALUE, now or _NO_VALUE
            yield key, f"{column.label} ({whom})", was, now


def _finest(one: KeyAxis, other: KeyAxis) -> KeyAxis:
    answers = tuple(dict.fromkeys(one.answers + other.answers))
    return replace(one, answers=answers, edges=tuple(sorted({*one.edges, *other.edges})))


def _row(column: Lookup, keys: dict[str, Given]) -> int | None:
    row = 0
    for number, axis in enumerate(column.table.axes):
        key = keys[axis.name]
        if isinstance(key, str) and key not in axis.answers:
            return None
        if (place := axis.place_of(key)) is None:
            return None
        if axis.interpolated:
            place += key == axis.edges[-1]
            if axis.edges[place] != key:
                return None
        row += place * column.table.stride(number)
    return row


def changed_actions(
    old: Program, new: Program, changes: Iterable[_Change]
) -> Iterator[tuple[str, str]]:
    """A warning for each action that may give another number, with the name of its decision."""
    keys = [c.key for c in changes if c.is_logic or c.key.endswith((".decimals", ".columns"))]
    words = Words(LocalisedScore(new))
    for name, decision in new.decisions.items():
        if not (earlier := old.decisions.get(name)):
            continue
        shared = [result for result in decision.results if result in earlier.results]
        for result in *shared, UNDECIDED, NOT_APPLICABLE:
            was, now = (
                (each.values_in(result), quantities_in(each.action(result), "en"))
                for each in (earlier, decision)
            )
            read = (new.nodes[n].key for n in new.dependencies(decision.values_in(result)))
            entries = tuple(f"{dotted(key)}." for key in read if key)
            if was != now or any(f"{key}.".startswith(entries) for key in keys):
                label = f"{decision.label}: " * bool(decision.prefix) + words.result(name, result)
                yield (
                    name,
                    f"Those who stay “{label}” may get another dose or number in the action.",
                )
