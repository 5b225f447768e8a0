"""Whether the entries of a repeat are scored apart, as the members of a household must be."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from scoreform.crosstest.audit import faults
from scoreform.crosstest.audit.filling import Filled
from scoreform.crosstest.audit.scope import Scope
from scoreform.crosstest.audit.sources import Entries
from scoreform.crosstest.audit.trials import Trial, Trials
from scoreform.crosstest.diagnosis import Diagnosis
from scoreform.system.errors import InvalidValueError

_PAIRS = 20


def repeats_of(scope: Scope) -> tuple[list[str], list[str]]:
    """The repeats that hold every total and result, and the others that hold some answer."""
    form, binding = scope.form, scope.binding
    around = {row: form.repeats_around(form.nodes[row].path) for row in scope.rows}
    own = [r for r in form.repeats if all(r in around[row] for row in binding.output_rows)]
    read = {r for row in (*scope.fields, *binding.output_rows) for r in around[row]}
    return own, [repeat for repeat in form.repeats if repeat in read and repeat not in own]


def mixed_entries(trials: Trials, repeat: str) -> list[Diagnosis]:
    """Pairs of patients who agree with the definition alone are entered side by side."""
    nodes = trials.scope.form.nodes
    inside = [row for row in trials.filler.fields if nodes[row].path.startswith(f"{repeat}/")]
    found: dict[str, Diagnosis] = {}
    for first, other in pairwise(trials.backgrounds[: _PAIRS + 1]):
        second = {**first, **{row: other[row] for row in inside}}
        alone = [trials.tried(entries) for entries in (first, second)]
        for place, filled in enumerate(list(_side_by_side(trials, repeat, first, second))):
            if not (single := alone[place]) or single.judgement.differences:
                continue
            with suppress(InvalidValueError):
                trial = Trial(filled, trials.judge.judge(filled))
                trials.tally.cases["repeats"] += 1
                trials.tally.mismatches += bool(trial.judgement.differences)
                for difference in trial.judgement.differences:
                    row = _first_changed(trials, difference.output, single.filled, filled)
                    fault = faults.diagnosis(trials, faults.MIXED, trial, difference, row)
                    beside = ", ".join(f"{r}={(second, first)[place][r]}" for r in inside)
                    doing = f"this is entry {place + 1}, and entry {2 - place} has {beside}"
                    found.setdefault(row, replace(fault, doing=doing))
    return list(found.values())


def _side_by_side(trials: Trials, repeat: str, first: Entries, second: Entries) -> Iterator[Filled]:
    filler = trials.filler
    try:
        filler.start_again()
        filler.fill_in_place(first)
        filler.go_to({repeat: 1})
        later = filler.fill_in_place(second)
        filler.go_to({})
        yield filler.look(first)
        yield later
    finally:
        filler.start_again()


def _first_changed(trials: Trials, output: str, alone: Filled, together: Filled) -> str:
    """A row that changed though no calculation of its own entry did."""
    scope, rows = trials.scope, trials.scope.binding.outputs[output].rows
    behind = scope.outline.behind(rows, scope.fields)
    changed = [row for row in behind if alone.values.get(row) != together.values.get(row)]
    causes = (row for row in changed if {*scope.behind(row)}.intersection(changed) == {row})
    return next(causes, rows[0])
