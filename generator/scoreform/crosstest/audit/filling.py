"""Filling in the form as a worker would, and seeing what it then holds and shows."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol, runtime_checkable

from scoreform.crosstest.audit import xpath
from scoreform.crosstest.audit.scope import AuditScope
from scoreform.crosstest.audit.sources import Entries
from scoreform.crosstest.session import EngineName, open_engine
from scoreform.engines.protocol import Reading, Watch
from scoreform.expressions.types import YES


@runtime_checkable
class Repeating(Protocol):
    """A record with several entries in a repeat, and with attached lists."""

    def choices(self, field: str) -> list[str]: ...

    def go_to(self, entries: Mapping[str, int]) -> None: ...


class Filled(NamedTuple):
    """One record."""

    entries: Entries
    """What the worker would enter, also in the fields that are not asked."""
    values: Mapping[str, str]
    """Of the calculations. A note that is shown has `yes`."""
    shown: frozenset[str]
    """The fields, notes and calculations that are not hidden."""
    refused: tuple[str, ...]
    """The fields that do not take their entries, and the required notes that are shown."""
    lacking: tuple[str, ...]
    """The required questions that are blank."""

    @property
    def can_be_submitted(self) -> bool:
        return not (self.refused or self.lacking)


class Filler:
    """One record is answered again and again, unless the form can remember earlier answers."""

    def __init__(self, scope: AuditScope, engine: EngineName) -> None:
        outline, nodes = scope.outline, scope.form.nodes
        self.scope, self.fields = scope, scope.fields
        self.computed = [r for r in scope.rows if outline.is_computed(r) and r not in self.fields]
        seen = {*scope.binding.output_rows, *scope.blockers}.union(*scope.displays.values())
        self._seen = [row for row in scope.rows if row in seen]
        self._notes = [row for row in self._seen if row not in (*self.computed, *self.fields)]
        self._asked = {row for row in self.fields if outline.is_asked(row)}
        self._required = [
            r for r in self.fields if r in self._asked and "required" in nodes[r].bind
        ]
        self._checked_again = {
            row for row in self._asked if outline.reads(row, ["constraint", "choice_filter"])
        }
        self._triggered = [row for row in scope.rows if nodes[row].trigger not in ("", "''")]
        self.remembers = [
            row
            for row in self.computed
            if "once" in xpath.functions(nodes[row].expressions)
            and outline.reads(row, ["calculate"])
        ]
        """The rows that keep their first value. With any, each patient needs a new record."""
        self.record = open_engine(engine)(scope.form, Watch(frozenset(self.computed), frozenset()))
        self._take_for_new()

    def start_again(self) -> None:
        self.record.start_again()
        self._take_for_new()

    @property
    def has_entries(self) -> bool:
        """Whether the engine can hold several entries of a repeat."""
        return isinstance(self.record, Repeating)

    def offered(self, row: str) -> list[str]:
        """The choices that come from an attached list."""
        return self.record.choices(row) if isinstance(self.record, Repeating) else []

    def go_to(self, entries: Mapping[str, int]) -> None:
        assert isinstance(self.record, Repeating)
        self.record.go_to(entries)
        self._held.clear()

    def _take_for_new(self) -> None:
        nodes = self.scope.form.nodes
        self._held: dict[str, str] = {
            row: "" for row in self.fields if not (nodes[row].default or nodes[row].trigger)
        }

    def fill(self, entries: Entries) -> Filled:
        if self.remembers:
            self.start_again()
        elif self._triggered:
            for row in (*self.fields, *self._triggered):
                self.record.store(row, "")
            self._take_for_new()
        return self.fill_in_place(entries)

    def fill_in_place(self, entries: Entries) -> Filled:
        refused: dict[str, bool] = {}
        # An answer can show or hide a question above it, so go through until nothing changes.
        for _ in range(len(self.fields) + 1):
            held = dict(self._held)
            shown = {row for row in self.fields if self._give(row, entries[row], refused)}
            if held == self._held:
                break
        return self._observed(entries, shown, [row for row in shown if refused.get(row)])

    def _give(self, row: str, wanted: str, refused: dict[str, bool]) -> bool:
        """Whether the field is shown. A hidden one is emptied, as in a new record."""
        record = self.record
        is_shown = record.is_shown(row)
        text = wanted if is_shown or row not in self._asked else ""
        if self._held.get(row) != text or (text and row in self._checked_again):
            if text and row in self._asked:
                refused[row] = not record.enter(row, text)
            if not text or row not in self._asked or refused[row]:
                text = "" if refused.get(row) else text
                record.store(row, text)
            if self._held.get(row) != text:
                for cleared in self.scope.form.nodes[row].clears:
                    self._held.pop(cleared, None)
            self._held[row] = text
        return is_shown

    def look(self, entries: Entries) -> Filled:
        """The record as it stands, which holds these entries."""
        return self._observed(entries, set(filter(self.record.is_shown, self.fields)), [])

    def _observed(self, entries: Entries, shown: set[str], refused: list[str]) -> Filled:
        record = self.record
        shown.update(filter(record.is_shown, self._seen))
        values = {row: _text(value) for row, value in record.read().items()}
        values |= {row: YES if row in shown else "" for row in self._notes}
        blank = (row for row in self._required if row in shown and not entries[row])
        return Filled(
            entries,
            values,
            frozenset(shown),
            refused=(*sorted(refused), *(row for row in self.scope.blockers if row in shown)),
            lacking=tuple(filter(record.is_required, blank)),
        )


def _text(value: Reading) -> str:
    """Enketo stores NaN where the other engines store nothing."""
    if isinstance(value, float):
        return f"{value:.12f}".rstrip("0").rstrip(".") if value else "0"
    return "" if value == "NaN" else str(value)
