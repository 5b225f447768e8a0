"""Whether the entries of a repeat are scored apart, as the members of a household must be."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from scoreform.crosstest.audit import faults, xpath
from scoreform.crosstest.audit.filling import Filled
from scoreform.crosstest.audit.scope import AuditScope
from scoreform.crosstest.audit.sources import Entries
from scoreform.crosstest.audit.trials import Trial, Trials
from scoreform.crosstest.diagnosis import Diagnosis
from scoreform.system.errors import InvalidValueError

_FEWEST_ENTRIES = 6
_MOST_ENTRIES = 200
_FULL_RECORDS = 16


def repeats_of(scope: AuditScope) -> tuple[list[str], list[str]]:
    """The repeats that hold every total and result, and the others that hold some answer."""
    form, binding = scope.form, scope.binding
    around = {row: form.repeats_around(form.nodes[row].path) for row in scope.rows}
    own = [r for r in form.repeats if all(r in around[row] for row in binding.output_rows)]
    read = {r for row in (*scope.fields, *binding.output_rows) for r in around[row]}
    return own, [repeat for repeat in form.repeats if repeat in read and repeat not in own]


def entries_to_try(scope: AuditScope) -> int:
    """Enough to pass every number that the form compares with an entry's position or the count."""
    outline, most = scope.outline, _FEWEST_ENTRIES
    counters = _counters(scope)
    for row in scope.rows:
        for expression in outline.rows[row].expressions.values():
            for clause in re.split(r"\b(?:and|or)\b|,", expression):
                if _counts(clause) or counters.intersection(re.findall(r"[\w.-]+", clause)):
                    most = max([most, *(int(number) + 2 for number in xpath.numbers(clause))])
    return min(most, _MOST_ENTRIES)


def _counters(scope: AuditScope) -> set[str]:
    """The rows that hold a position or a count, whatever the answers are."""
    outline = scope.outline
    return {
        row
        for row in scope.rows
        if _counts(outline.rows[row].expressions.get("calculate", ""))
        if outline.operands([row], scope.fields).isdisjoint(scope.fields)
    }


def _counts(expression: str) -> bool:
    return not {"position", "count"}.isdisjoint(xpath.functions(expression))


def mixed_entries(trials: Trials, repeat: str, most: int) -> list[Diagnosis]:
    """Patients who agree with the definition alone are entered side by side."""
    nodes = trials.scope.form.nodes
    inside = [row for row in trials.filler.fields if nodes[row].path.startswith(f"{repeat}/")]
    found: dict[str, Diagnosis] = {}
    for members in _households(trials.backgrounds, inside, most):
        alone = [trials.tried(entries) for entries in members]
        for place, filled in _side_by_side(trials, repeat, members).items():
            if not (single := alone[place]) or single.judgement.differences:
                continue
            if _is_skipped(trials.scope, filled):
                trials.gaps.unscored.add((f"entry of {repeat.rpartition('/')[2]}", str(place + 1)))
                continue
            with suppress(InvalidValueError):
                trial = Trial(filled, trials.judge.judge(filled))
                trials.tally.cases["repeats"] += 1
                trials.tally.mismatches += bool(trial.judgement.differences)
                for difference in trial.judgement.differences:
                    row = _first_changed(trials, difference.output, single.filled, filled)
                    fault = faults.diagnosis(trials, faults.MIXED, trial, difference, row)
                    found.setdefault(row, replace(fault, doing=_among(members, place, inside)))
    return list(found.values())


def _households(patients: list[Entries], inside: list[str], most: int) -> Iterator[list[Entries]]:
    """The small ones first, since they show a fault most simply. Each entry meets many patients."""
    for turn, size in enumerate([2, 2, *range(2, _FEWEST_ENTRIES), *[most] * _FULL_RECORDS]):
        first, *others = (patients[(turn + place) % len(patients)] for place in range(size))
        yield [first, *({**first, **{row: other[row] for row in inside}} for other in others)]


def _side_by_side(trials: Trials, repeat: str, members: list[Entries]) -> dict[int, Filled]:
    """By place, those that the form takes, as they stand when all are entered."""
    filler, taken, together = trials.filler, [], {}
    filler.start_again()
    for place, entries in enumerate(members):
        filler.go_to({repeat: place})
        taken += [place] if filler.fill_in_place(entries).can_be_submitted else []
    for place in taken:
        filler.go_to({repeat: place})
        together[place] = filler.look(members[place])
    filler.start_again()
    return together


def _is_skipped(scope: AuditScope, filled: Filled) -> bool:
    """Nothing is asked, and nothing is given."""
    is_given = any(filled.values[row] for row in scope.binding.output_rows)
    return not is_given and filled.shown.isdisjoint(scope.binding.input_rows)


def _among(members: list[Entries], place: int, inside: list[str]) -> str:
    """The first entry and the neighbours are those that a formula is likely to read."""
    others = sorted({0, place - 1, place + 1}.intersection(range(len(members))) - {place})
    told = (
        f"entry {n + 1} has {', '.join(f'{r}={members[n][r]}' for r in inside)}" for n in others
    )
    return f"this is entry {place + 1} of {len(members)}, and {'; '.join(told)}"


def _first_changed(trials: Trials, output: str, alone: Filled, together: Filled) -> str:
    """A row that changed though no calculation of its own entry did."""
    scope, rows = trials.scope, trials.scope.binding.outputs[output].rows
    counters = _counters(scope)
    behind = [row for row in scope.outline.behind(rows, scope.fields) if row not in counters]
    changed = [row for row in behind if alone.values.get(row) != together.values.get(row)]
    causes = (row for row in changed if {*scope.behind(row)}.intersection(changed) == {row})
    return next(causes, rows[0])
