"""From a mismatch to the simplest patient who shows it, and the row at fault."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, replace

from scoreform.crosstest.session import FieldMismatch, FormSession, Job, Mismatch
from scoreform.engines.protocol import Reading
from scoreform.engines.xform import EXPRESSIONS, XForm
from scoreform.expressions.nodes import RESULT
from scoreform.program.answers import Answers, answer_text

_DIFFERENCES_SHOWN = 6


@dataclass(frozen=True, kw_only=True)
class Diagnosis:
    patient: Mapping[str, str]
    before: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """Answers that must have been given first, and then changed, for the fault to show."""
    doing: str = ""
    differences: tuple[FieldMismatch, ...]
    field: str
    """The row at fault."""
    row: int | None
    holds: Mapping[str, str]
    """Its expressions. In an edited form, only those that are not as built."""
    as_built: Mapping[str, str] = dataclasses.field(default_factory=dict)
    kind: str = ""
    """In an audit: `wrong_score`, `blank_as_zero`, `too_early`, `not_asked` or `mixed_entries`."""
    title: str = ""
    agreed: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """The totals and results on which both agree for this patient."""
    through: tuple[str, ...] = ()
    """Rows that the row at fault reads, and in which the fault could lie instead."""
    also: tuple[str, ...] = ()
    """Other answers that show the same fault."""
    fix: str = ""

    def __str__(self) -> str:
        lines = [self.title.upper()] if self.title else []
        lines.append(f"Patient: {_listed(self.patient) or 'no answers'}")
        lines += [f"After first entering: {_listed(self.before)}"] if self.before else []
        lines += [f"When {self.doing}"] if self.doing else []
        lines += (f"  {name}: both give {value}" for name, value in self.agreed.items())
        lines += (
            f"  {d.field}: the definition gives {_worded(d.expected)}, the form {_worded(d.found)}"
            for d in self.differences[:_DIFFERENCES_SHOWN]
        )
        lines += [f"Also with: {'; '.join(self.also)}"] if self.also else []
        lines.append(f"At fault: {f'row {self.row}, ' if self.row else ''}{self.field}")
        for column, text in self.holds.items():
            lines.append(f"  {column} is: {text or '(empty)'}")
            if column in self.as_built:
                lines.append(f"  as built: {self.as_built[column] or '(empty)'}")
        lines += [f"  or a row that it reads: {'; '.join(self.through)}"] if self.through else []
        lines += [f"Fix: {self.fix}"] if self.fix else []
        return "\n".join(lines)


def simplest(job: Job, mismatch: Mismatch, plainest: Answers) -> Mismatch:
    """Make one answer after another plain, for as long as a new record still shows a mismatch."""
    if mismatch.doing:
        return mismatch
    with FormSession(replace(job, context=mismatch.context)) as session:

        def tried(answers: Answers, before: Answers | None) -> Mismatch | None:
            session.start_again()
            if before is not None:
                session.fill(before)
            return session.check(answers)

        found = tried(mismatch.answers, None) or tried(mismatch.answers, mismatch.before)
        if found is None:
            return mismatch
        for name, plain in plainest.items():
            if found.answers.get(name, plain) != plain:
                simpler = tried({**found.answers, name: plain}, found.before)
                # Someone who gets the wrong result says more than someone with a wrong point.
                if simpler and _wrong_result(simpler) >= _wrong_result(found):
                    found = simpler
        return found


def _wrong_result(mismatch: Mismatch) -> bool:
    return any(difference.field == RESULT for difference in mismatch.differences)


def diagnose(
    mismatch: Mismatch, form: XForm, built: XForm, changed: list[str], rows: Mapping[str, int]
) -> Diagnosis:
    order = {name: place for place, name in enumerate(built.dependencies(built.nodes))}
    differences = sorted(mismatch.differences, key=lambda d: order.get(d.field, len(order)))
    first = differences[0].field
    # The nearest edit behind the first row that is wrong, or else that row itself.
    dependencies = form.dependencies([first]) if first in form.nodes else []
    field = next((name for name in reversed(dependencies) if name in changed), first)
    holds, as_built = (_expressions(each, field) for each in (form, built))
    columns = [column for column in EXPRESSIONS if holds[column] != as_built[column]]
    differences.sort(key=lambda d: (d.field not in (first, RESULT), "__" in d.field))
    before = mismatch.before or {}
    return Diagnosis(
        patient={**mismatch.context, **{n: answer_text(a) for n, a in mismatch.answers.items()}},
        before={n: answer_text(a) for n, a in before.items() if mismatch.answers.get(n, ...) != a},
        doing=mismatch.doing,
        differences=tuple(differences),
        field=field,
        row=rows.get(field),
        holds={column: holds[column] for column in columns},
        as_built={column: as_built[column] for column in columns},
    )


def _expressions(form: XForm, name: str) -> dict[str, str]:
    node = form.nodes.get(name)
    return {column: node.written(column) if node else "" for column in EXPRESSIONS}


def _listed(answers: Mapping[str, str]) -> str:
    return ", ".join(f"{name}={text or '(blank)'}" for name, text in answers.items())


def _worded(value: Reading) -> str:
    if isinstance(value, bool):
        return "shown" if value else "hidden"
    return f"{value:.12g}" if isinstance(value, float) else f"'{value}'" if value else "nothing"
