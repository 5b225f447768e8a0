"""Whether a form shows a total or a result while a required answer is still missing."""

from collections.abc import Iterator
from contextlib import suppress

from scoreform.crosstest.audit import faults
from scoreform.crosstest.audit.filling import Filled
from scoreform.crosstest.audit.judging import Discrepancy
from scoreform.crosstest.audit.scope import AuditScope, leads_to
from scoreform.crosstest.audit.sources import Entries
from scoreform.crosstest.audit.trials import Trial, Trials
from scoreform.crosstest.diagnosis import Diagnosis
from scoreform.system.errors import InvalidValueError

_BACKGROUNDS = 8


def shown_too_early(trials: Trials) -> tuple[list[Diagnosis], list[Diagnosis]]:
    """What every worker sees, and then what is on a later screen than the missing answer.

    ODK Collect does not go on from a required question, but a web page shows all at once.
    """
    scope = trials.scope
    found: dict[bool, dict[str, Diagnosis]] = {True: {}, False: {}}
    for entries in _unfinished(trials) if any(scope.displays.values()) else ():
        filled = trials.filler.fill(entries)
        if filled.refused or not filled.lacking:
            continue
        with suppress(InvalidValueError):
            trial, is_mismatch = Trial(filled, trials.judge.judge(filled)), False
            for difference, row in _seen(trials, trial):
                is_plain = any(_is_seen_first(scope, row, blank) for blank in filled.lacking)
                is_mismatch |= is_plain
                if row not in found[is_plain]:
                    found[is_plain][row] = faults.diagnosis(
                        trials, faults.EARLY, trial, difference, row, ["relevant"]
                    )
            trials.tally.cases["unfinished"] += 1
            trials.tally.mismatches += is_mismatch
    later = [each for row, each in found[False].items() if row not in found[True]]
    return list(found[True].values()), later


def _unfinished(trials: Trials) -> Iterator[Entries]:
    """From the top down to each question in turn, and with each question alone left out."""
    scope = trials.scope
    asked = [r for r in scope.fields if r in scope.binding.input_rows and scope.outline.is_asked(r)]
    blanks = [*(asked[place:] for place in range(len(asked))), *([row] for row in asked)]
    records = (
        {**entries, **dict.fromkeys(rows, "")}
        for entries in trials.backgrounds[:_BACKGROUNDS]
        for rows in blanks
    )
    yield from {tuple(record.items()): record for record in records}.values()


def _seen(trials: Trials, trial: Trial) -> Iterator[tuple[Discrepancy, str]]:
    for difference in trial.judgement.every_difference:
        for row in trials.scope.displays[difference.output] if difference.is_open else ():
            # A note that no finished record shows only asks for the missing answers.
            if row in trials.ever_shown and _tells(
                trials.scope, trial.filled, row, difference.output
            ):
                yield difference, row


def _tells(scope: AuditScope, filled: Filled, row: str, output: str) -> bool:
    outline, binding = scope.outline, scope.binding
    quoted = [name for name in outline.quoted_by(row) if filled.values.get(name)]
    return row in filled.shown and leads_to(
        outline, binding, [row, *quoted, *outline.shown_by(row)], output
    )


def _is_seen_first(scope: AuditScope, display: str, question: str) -> bool:
    groups = {*scope.outline.groups_around(display)} & {*scope.outline.groups_around(question)}
    appearances = (scope.outline.form.nodes[group].appearance for group in groups)
    is_on_one_screen = any("field-list" in appearance for appearance in appearances)
    return is_on_one_screen or scope.rows.index(display) < scope.rows.index(question)
