"""Refusing a changed unit under numbers that were written for the old one."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from scoreform.definition.adaptations.alterations import Alteration, values_in
from scoreform.definition.adaptations.quantities import unit_named
from scoreform.definition.checks import Fault
from scoreform.definition.document import dotted
from scoreform.definition.schema import (
    CalculatedSpec,
    ColumnSpec,
    Confirmation,
    MeasurementSpec,
    Score,
)
from scoreform.expressions.nodes import (
    Arithmetic,
    Comparison,
    Constant,
    Expression,
    Variable,
    names,
    to_text,
    walk,
)
from scoreform.expressions.types import UNKNOWN
from scoreform.program.nodes import Key

_Measured = MeasurementSpec | CalculatedSpec | ColumnSpec
_NO_UNIT = "no unit"
_IN_THE_UNIT = (
    "unit",
    "range",
    "usual",
    "too_low",
    "too_high",
    "if_unknown",
    "if_not_asked",
    "from_birth_date",
    "other_units",
    "formula",
)


class UnitChange(NamedTuple):
    change: Alteration
    readers: tuple[Key, ...]
    """The keys that were written for the old unit and have not been changed."""
    is_respelling: bool | None
    """Whether both names mean the same unit. None if scoreform cannot tell."""

    @property
    def confirmation(self) -> Confirmation:
        return self.change.confirming(dotted(self.change.key), self.change.to or _NO_UNIT)

    @property
    def fault(self) -> Fault:
        key, _, was, to = self.change
        cause = (
            f"The unit changes from '{was}' to '{to}', but these still assume '{was}':"
            f" {', '.join(map(dotted, self.readers))}."
        )
        fix = (
            f"Keep '{was}'. To let people enter another unit, add it to the question's"
            " 'other_units' with its conversion, as in {g/L: value / 10}."
            " Or change each of those as well."
        )
        if self.is_respelling is None:
            fix += f" If it is the same unit, only spelt otherwise, {self.confirmation.how_to_add}"
        return Fault(key, cause, fix)


def unit_changes(earlier: Sequence[Score], score: Score) -> Iterator[UnitChange]:
    """Changed units that an unchanged key still relies on. `earlier` has the original first."""
    for name, part in _measured(score).items():
        # One adaptation may drop a question or its unit, and the next bring it back.
        known = [(s, old) for s in reversed(earlier) if (old := _measured(s).get(name))]
        if not known:
            yield from _renamed(earlier[-1], score, name)
            continue
        stated = (pair for pair in known if _unit(part) and _unit(pair[1]))
        base, old = next(stated, known[0])
        if change := _change(old, part, _entry(score, name)):
            alteration, is_respelling = change
            before = [reading for _, reading in _readers(base, name)]
            same = (key for key, reading in _readers(score, name) if reading in before)
            if readers := tuple(key for key in dict.fromkeys(same) if key != alteration.key):
                yield UnitChange(alteration, readers, is_respelling)


def unit_faults(earlier: Sequence[Score], score: Score) -> Iterator[Fault]:
    """The unit changes to refuse. A respelling, or a first unit, only needs confirming."""
    for found in unit_changes(earlier, score):
        is_in_doubt = found.is_respelling is None and found.change.was and found.change.to
        if found.is_respelling is False or (
            is_in_doubt and found.confirmation not in score.confirmed
        ):
            yield found.fault


def _renamed(base: Score, score: Score, name: str) -> Iterator[UnitChange]:
    """A new question that takes a dropped one's place, in a formula that is otherwise the same."""
    measured = _measured(score)
    now = _unit(measured[name])
    for dropped, old in _measured(base).items():
        units = {unit_named(_unit(old)), unit_named(now)}
        if dropped not in measured and len(units - {None}) == 2:
            before = list(_readers(base, dropped))
            if same := [found[0] for found in _readers(score, name) if found in before]:
                key = (*_entry(score, name), "unit")
                change = Alteration(key, key, _unit(old), now)
                yield UnitChange(change, tuple(dict.fromkeys(same)), is_respelling=False)


def _entry(score: Score, name: str) -> Key:
    table, _, column = name.partition(".")
    if column:
        return "tables", table, "columns", column
    return "questions" if name in score.questions else "calculated", name


def _measured(score: Score) -> dict[str, _Measured]:
    asked = {name: q for name, q in score.questions.items() if isinstance(q, MeasurementSpec)}
    tables = score.tables.items()
    columns = {f"{t}.{name}": c for t, table in tables for name, c in table.columns.items()}
    return {**asked, **score.calculated, **columns}


def _counted_in(part: _Measured) -> str | None:
    return part.from_birth_date if isinstance(part, MeasurementSpec) else None


def _unit(part: _Measured) -> str | None:
    return part.unit or _counted_in(part)


def _change(old: _Measured, new: _Measured, entry: Key) -> tuple[Alteration, bool | None] | None:
    counted, was_counted = _counted_in(new), _counted_in(old) or old.unit
    is_put_right = old.unit == new.unit and unit_named(new.unit) == unit_named(counted)
    if counted and not is_put_right and unit_named(was_counted) not in (None, unit_named(counted)):
        key = (*entry, "from_birth_date")
        return Alteration(key, key, was_counted, counted), False
    if old.unit == new.unit:
        return None
    key = (*entry, "unit")
    was, now = unit_named(_unit(old)), unit_named(_unit(new))
    is_other = isinstance(old, MeasurementSpec) and new.unit in old.other_units
    is_respelling = was == now if was and now else False if is_other else None
    return Alteration(key, key, _unit(old), _unit(new)), is_respelling


def _readers(score: Score, name: str) -> Iterator[tuple[Key, object]]:
    """Each key that relies on this unit, with a value that shows whether the key has changed."""
    for own, table in score.tables.items():
        key: Key = ("tables", own, "rows")
        if name in table.by:
            yield from ((key, (own, band)) for band in {str(row.get(name)) for row in table.rows})
        elif name.startswith(f"{own}."):
            yield key, (own, [row.get(name.partition(".")[2]) for row in table.rows])
    for key, value in values_in(score):
        is_own = key[0] in ("questions", "calculated") and key[1] == name
        if is_own and (key[2] in _IN_THE_UNIT or key[-1] == "value"):
            if str(value).lower() != UNKNOWN:
                yield key, (key[2], value)
        elif isinstance(value, Expression) and key[2:3] != ("other_units",):
            is_number = isinstance(value, Arithmetic | Variable | Constant)
            comparisons = (node for node in walk(value) if isinstance(node, Comparison))
            for part in [value] if is_number else comparisons:
                if name in (read := names(part)):
                    settings = [score.settings[n].value for n in read if n in score.settings]
                    yield key, (re.sub(rf"\b{name}\b", "?", to_text(part)), settings)
