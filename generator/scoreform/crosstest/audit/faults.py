"""The kinds of fault that an audit tells apart, each put into words for the form's author."""

from collections.abc import Iterable
from typing import NamedTuple

from scoreform.crosstest.audit.judging import Discrepancy, as_number
from scoreform.crosstest.audit.scope import AuditScope
from scoreform.crosstest.audit.sources import Entries
from scoreform.crosstest.audit.trials import Trial, Trials
from scoreform.crosstest.diagnosis import Diagnosis
from scoreform.crosstest.session import FieldMismatch
from scoreform.engines.protocol import Reading


class Kind(NamedTuple):
    name: str
    title: str
    fix: str


WRONG = Kind("wrong_score", "Wrong score", "Correct the row, so that it follows the definition.")
KEPT = Kind(
    "wrong_score",
    "Worked out before the answers are given",
    "Remove once(), which keeps the first value whatever is answered later.",
)
NOT_ASKED = Kind(
    "not_asked",
    "Question not asked",
    "Show the question to this patient, because the answer changes the score.",
)
BLANK = Kind(
    "blank_as_zero",
    "Blank counted as zero",
    "Make the question required, or leave the score empty while the answer is missing.",
)
UNKNOWN = Kind(
    "blank_as_zero",
    "Unknown counted as an answer",
    "Leave the score empty where it depends on an answer that is not known.",
)
UNASKED = Kind(
    "blank_as_zero",
    "Result without the questions",
    "Leave the score empty for someone who is not asked its questions.",
)
EARLY = Kind(
    "too_early",
    "Result shown too early",
    "Show it only when every answer that it needs has been given, with 'relevant'.",
)
MIXED = Kind(
    "mixed_entries",
    "One entry of a repeat changes another",
    "Make the row read only its own entry of the repeat, and treat every entry alike.",
)


def diagnosis(
    trials: Trials,
    kind: Kind,
    trial: Trial,
    difference: Discrepancy,
    row: str,
    columns: Iterable[str] = ("calculate",),
) -> Diagnosis:
    scope, program, judge = trials.scope, trials.program, trials.judge
    filled, outcome = trial.filled, trial.judgement.outcome
    owner = program.owner[difference.output]
    own = [name for name in trial.judgement.compared if program.owner[name] == owner]
    pairs = {name: (judge.expected(name, outcome), judge.found(name, filled)) for name in own}
    same = [name for name in own if judge.agrees(name, pairs[name][1], outcome)]
    node = scope.outline.form.nodes[row]
    return Diagnosis(
        patient={
            name: filled.entries[name] if name in filled.shown else f"{text} (not asked)"
            for name in trials.filler.fields
            if (text := filled.entries[name]) or name in filled.shown
            if name in filled.shown or (kind is NOT_ASKED and name in scope.binding.input_rows)
        },
        doing="the options are ticked in this order" * _is_reordered(scope, filled.entries),
        differences=tuple(
            FieldMismatch(program.nodes[name].field, *map(_reading, pair))
            for name, pair in pairs.items()
            if name == difference.output or (name not in same and any(pair))
        ),
        agreed={program.nodes[name].field: pairs[name][0] for name in same},
        field=row,
        row=scope.outline.rows[row].number,
        holds={
            column: scope.outline.cell(row, column) for column in columns if column in node.bind
        },
        kind=kind.name,
        title=kind.title,
        fix=kind.fix,
    )


def _is_reordered(scope: AuditScope, entries: Entries) -> bool:
    nodes = scope.form.nodes
    ticks = {row: text.split() for row, text in entries.items() if nodes[row].control == "select"}
    listed = {row: [c for c in nodes[row].choices if c in own] for row, own in ticks.items()}
    return any(listed[row] not in ([], own) for row, own in ticks.items())


def hiding(scope: AuditScope, row: str) -> str:
    """The row itself, or the nearest group around it, that has a condition."""
    way = (row, *reversed(scope.outline.groups_around(row)))
    return next((name for name in way if "relevant" in scope.form.nodes[name].bind), row)


def _reading(text: str) -> Reading:
    number = as_number(text)
    return text if number is None else float(number)
