"""From many mismatched records to the distinct faults, each with a simple patient and a row."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import NamedTuple

from scoreform.crosstest.audit import faults, xpath
from scoreform.crosstest.audit.faults import Kind, diagnosis, hiding
from scoreform.crosstest.audit.judging import Discrepancy, as_number
from scoreform.crosstest.audit.sources import Entries
from scoreform.crosstest.audit.trials import Trial, Trials
from scoreform.crosstest.diagnosis import Diagnosis
from scoreform.expressions.types import UNKNOWN

_MOST_RECORDS = 15_000
"""How many more records are filled in to tell the faults apart."""
_MOST_OTHERS = 12


class Departure(NamedTuple):
    """One way in which a record differs from the plain one."""

    row: str
    option: str = ""
    """Of a multiple choice."""


@dataclass
class _Fault:
    diagnosis: Diagnosis
    others: dict[str, None] = field(default_factory=dict)
    """Other answers that show it."""


class _Cause(NamedTuple):
    """The change without which a simple patient does not show a fault."""

    change: Departure
    entries: Entries
    fault: _Fault


class Tracer:
    """A mismatch that goes away when the known causes are undone is no new fault."""

    def __init__(self, trials: Trials) -> None:
        self.trials, self.scope, self.program = trials, trials.scope, trials.program
        self.outline, self.fields = trials.scope.outline, trials.filler.fields
        self.untraced = 0
        self._tried: dict[tuple[str, ...], Trial | None] = {}
        self._faults: dict[Hashable, _Fault] = {}
        self._causes: dict[Hashable, list[_Cause]] = {}
        self.plain = trials.backgrounds[0]
        # Beside a patient who agrees, a fault shows as the answer that makes the difference.
        agreeing = (trial.filled.entries for trial in trials.agreed)
        self.plain = min(agreeing, key=self._distance, default=self.plain)
        plain = self._try(self.plain)
        self._offsets = {d.output: _error(d) for d in plain.judgement.differences} if plain else {}
        """Where no patient agrees, how far off the plain one's totals are."""

    def diagnoses(self) -> list[Diagnosis]:
        by_distance = sorted(self.trials.mismatched, key=lambda t: self._distance(t.filled.entries))
        for trial in by_distance:
            if len(self._tried) > _MOST_RECORDS:
                self.untraced += 1
                continue
            self._tried[self._key(trial.filled.entries)] = trial
            for difference in trial.judgement.differences:
                if not self._is_as_plain(difference):
                    self._trace(trial.filled.entries, difference)
        self._add_plain()
        found = self._faults.values()
        return [replace(f.diagnosis, also=tuple(f.others)[:_MOST_OTHERS]) for f in found]

    def _key(self, entries: Entries) -> tuple[str, ...]:
        return tuple(entries[row] for row in self.fields)

    def _try(self, entries: Entries) -> Trial | None:
        if (key := self._key(entries)) not in self._tried:
            self._tried[key] = self.trials.tried(entries)
        return self._tried[key]

    def _changes(self, entries: Entries) -> list[Departure]:
        changes = []
        for row in (row for row in self.fields if entries[row] != self.plain[row]):
            is_multiple = self.scope.form.nodes[row].control == "select"
            ticked = entries[row].split() if is_multiple else []
            added = [Departure(row, o) for o in ticked if o not in self.plain[row].split()]
            changes += added or [Departure(row)]
        return changes

    def _distance(self, entries: Entries) -> tuple[int, int, int]:
        texts = [entries[row] for row in self.fields]
        return len(self._changes(entries)), texts.count(""), len("".join(texts))

    def _undone(self, entries: Entries, change: Departure) -> Entries:
        row, option = change
        ticked = entries[row].split()
        if option and option not in ticked:
            return entries
        rest = " ".join(other for other in ticked if option and other != option)
        return {**entries, row: rest or self.plain[row]}

    def _symptom(self, difference: Discrepancy) -> Hashable:
        """Mismatches that differ in this are different faults."""
        is_result = difference.output in self.program.decisions and not difference.is_open
        return difference if is_result else (difference.output, difference.is_open)

    def _is_as_plain(self, difference: Discrepancy) -> bool:
        error = _error(difference)
        return error is not None and error == self._offsets.get(difference.output)

    def _showing(self, entries: Entries, like: Discrepancy) -> Discrepancy | None:
        trial, symptom = self._try(entries), self._symptom(like)
        found = trial.judgement.differences if trial else ()
        alike = (d for d in found if self._symptom(d) == symptom and not self._is_as_plain(d))
        return next(alike, None)

    def _add_plain(self) -> None:
        """A total that is off for everyone. An item that is the wrong way round explains that."""
        plain = self._try(self.plain)
        for difference in filter(self._is_as_plain, plain.judgement.differences if plain else ()):
            causes = self._causes.get(self._symptom(difference), [])
            shown = (self._showing(cause.entries, difference) for cause in causes)
            if -(_error(difference) or 0) not in [_error(each) for each in shown if each]:
                self._add(self.plain, difference, [])

    def _trace(self, entries: Entries, difference: Discrepancy) -> None:
        causes = self._causes.setdefault(self._symptom(difference), [])
        rest = entries
        for cause in causes:
            undone = self._undone(rest, cause.change)
            if undone != rest and self._try(undone):
                rest = undone
                self._note_other(cause, entries, difference)
        if not self._showing(rest, difference):
            return
        simple = self._simplest(rest, difference)
        if not any(cause.entries == simple for cause in causes):
            self._add(simple, self._showing(simple, difference) or difference, causes)

    def _note_other(self, cause: _Cause, entries: Entries, like: Discrepancy) -> None:
        row, option = cause.change
        if option or entries[row] == cause.entries[row] or len(cause.fault.others) >= _MOST_OTHERS:
            return
        if self._showing(other := {**cause.entries, row: entries[row]}, like):
            cause.fault.others[self._described(other)] = None

    def _simplest(self, entries: Entries, like: Discrepancy) -> Entries:
        while True:
            simpler = (self._undone(entries, change) for change in self._changes(entries))
            if (found := next((e for e in simpler if self._showing(e, like)), None)) is None:
                return entries
            entries = found

    def _described(self, entries: Entries) -> str:
        rows = dict.fromkeys(change.row for change in self._changes(entries))
        return ", ".join(f"{row}={entries[row] or '(blank)'}" for row in rows)

    def _add(self, entries: Entries, difference: Discrepancy, causes: list[_Cause]) -> None:
        trial = self._try(entries)
        assert trial
        changes = self._changes(entries)
        # A question that opens others comes first, so the last change is the telling one.
        missing = (change for change in changes if self._is_missing(change.row, entries))
        change = next(missing, changes[-1] if changes else None)
        kind, row, columns = self._blamed(trial, difference, change)
        is_one_item = kind is faults.WRONG and difference.output not in self.program.decisions
        symptom = None if kind is faults.KEPT else self._symptom(difference)
        key = kind, row, symptom, change if is_one_item else None
        if fault := self._faults.get(key):
            fault.others[self._described(entries)] = None
        else:
            found = diagnosis(self.trials, kind, trial, difference, row, columns)
            through = self._through(row, change if is_one_item else None)
            found = replace(found, through=through if kind is faults.WRONG else ())
            fault = self._faults[key] = _Fault(found)
        if change:
            causes.append(_Cause(change, entries, fault))

    def _through(self, row: str, change: Departure | None) -> tuple[str, ...]:
        """The calculations that the row reads, and that were not themselves compared."""
        reads = self.outline.reads(row, ["calculate", "relevant"])
        reads = self._reading(reads, change) if change else reads
        hidden = set(self.trials.filler.computed).difference(self.scope.binding.output_rows)
        return tuple(self.outline.named(read) for read in dict.fromkeys(reads) if read in hidden)

    def _is_missing(self, row: str, entries: Entries) -> bool:
        sources = (s for s in self.scope.binding.inputs.values() if row in s.rows)
        return any(source.meaning(entries).lower() in ("", UNKNOWN) for source in sources)

    def _blamed(
        self, trial: Trial, difference: Discrepancy, change: Departure | None
    ) -> tuple[Kind, str, list[str]]:
        """The kind of fault, its row, and the columns of that row to show."""
        filled, binding = trial.filled, self.scope.binding
        start = self._output_row(difference)
        columns = ["calculate", "relevant"]
        is_hidden = change and change.row in binding.input_rows and change.row not in filled.shown
        if change and is_hidden and not difference.is_open:
            return faults.NOT_ASKED, hiding(self.scope, change.row), ["relevant"]
        if start in self.trials.filler.computed and start not in filled.shown:
            return faults.WRONG, hiding(self.scope, start), ["relevant"]
        if kept := self._kept(filled.entries, start, change):
            return faults.KEPT, kept, ["calculate"]
        is_missing = bool(change and self._is_missing(change.row, filled.entries))
        if difference.is_open or (is_missing and difference.found):
            is_coded = change and is_missing and filled.entries[change.row]
            row = self._descend(start, change, lambda _, inner: bool(filled.values[inner]))
            kind = faults.UNASKED if self.trials.judge.closed(filled) else faults.BLANK
            return faults.UNKNOWN if is_coded else kind, row, columns
        before = change and self._try(self._undone(filled.entries, change))
        if not before or difference.output in self.program.decisions:
            return faults.WRONG, start, columns

        def is_passed_on(outer: str, inner: str) -> bool:
            moves = {_move(before.filled.values[r], filled.values[r]) for r in (outer, inner)}
            return len(moves) == 1

        return faults.WRONG, self._descend(start, change, is_passed_on), columns

    def _kept(self, entries: Entries, output: str, change: Departure | None) -> str | None:
        """A row with once() that has its value before it is given an answer that it reads."""
        filler = self.trials.filler
        for row in (row for row in filler.remembers if row in self.scope.behind(output)):
            operands = self.outline.operands([row], self.fields)
            read = [f for f in self.fields if f in operands and (not change or f == change.row)]
            later = self.fields[self.fields.index(read[-1]) :] if read else []
            if later and filler.fill({**entries, **dict.fromkeys(later, "")}).values[row]:
                return row
        return None

    def _output_row(self, difference: Discrepancy) -> str:
        """Of several notes, the one that should be shown, or else the one that is."""
        source = self.scope.binding.outputs[difference.output]
        results = (difference.expected, *difference.found.split(" and "))
        notes = (note for result in results for note, own in source.shown.items() if own == result)
        return next(notes, source.rows[0])

    def _descend(
        self, row: str, change: Departure | None, goes_on: Callable[[str, str], bool]
    ) -> str:
        """Towards the changed field, while one calculation alone brings its effect."""
        while change:
            reads = self.outline.reads(row, ["calculate", "relevant"])
            inner = self._reading(reads, change)
            if change.row in reads or len(inner) != 1 or not goes_on(row, inner[0]):
                break
            row = inner[0]
        return row

    def _reading(self, rows: list[str], change: Departure) -> list[str]:
        """The calculations that the change reaches. Those that name its option, if any do."""
        computed = (row for row in dict.fromkeys(rows) if row in self.trials.filler.computed)
        reached = [row for row in computed if change.row in self.scope.behind(row)]

        def names_option(row: str) -> bool:
            formulas = (self.scope.form.nodes[name].bind for name in self.scope.behind(row))
            return any(change.option in xpath.texts(f.get("calculate", "")) for f in formulas)

        return (list(filter(names_option, reached)) if change.option else []) or reached


def _move(before: str, after: str) -> Decimal | None:
    a, b = as_number(before), as_number(after)
    return None if a is None or b is None else round(b - a, 6)


def _error(difference: Discrepancy) -> Decimal | None:
    return _move(difference.expected, difference.found)
