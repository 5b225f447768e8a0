"""Each record's results as the worker was told them, and whether they call for a test."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from scoreform.definition.loading import Definition
from scoreform.program import fields
from scoreform.program.follow_up import NEEDS_TEST
from scoreform.program.nodes import UNDECIDED, Decision
from scoreform.program.program import Program
from scoreform.system.errors import Problem, ScoreformError, did_you_mean
from scoreform.tables import cells
from scoreform.tables.columns import MismatchError, Register
from scoreform.tables.exports import definitions_named, is_scored_export, scored_again
from scoreform.tables.outputs import PROBLEM, Coverage, decisions_of
from scoreform.tables.records import is_rewritten
from scoreform.tables.scoring import missing_column, possible_field, score_rows

_RESULT_NAME = "^[a-z][a-z0-9_]{0,39}$"


@dataclass(frozen=True)
class Screening:
    rows: pl.DataFrame
    """Each decision's field, `missing_column` of each optional question, `needs_test`,
    `is_rewritten` and `PROBLEM`. Null is not known."""
    programs: tuple[Program, ...]
    """The score that was given, then the versions that an export names."""

    @property
    def decisions(self) -> list[Decision]:
        """Each once, as the first version that has it puts it."""
        found: dict[str, Decision] = {}
        for decision in (d for program in self.programs for d in decisions_of(program)):
            found.setdefault(decision.field, decision)
        return list(found.values())

    @property
    def is_unscored(self) -> pl.Expr:
        """The row lacks the score's own result. If the score has none, it lacks every result."""
        own = [d for d in self.decisions if not d.prefix] or self.decisions
        return pl.all_horizontal(pl.col(decision.field).is_null() for decision in own)

    @property
    def optional(self) -> dict[str, str]:
        """The label of each question that may be left unanswered."""
        labels: dict[str, str] = {}
        for question in (q for p in self.programs for q in p.questions.values() if q.optional):
            labels.setdefault(question.name, question.label or question.ask)
        return labels


def read_screening(
    definition: Definition,
    register: Register,
    keep: Mapping[str, pl.Expr],
    needs_test: Collection[str],
    builds: Path,
) -> Screening:
    """`needs_test` names results. If it is empty, the form or the definition must say which."""
    program, first = definition.program, register.first_sent
    _refuse_unknown_results(program, needs_test)
    is_export = is_scored_export(register, program)
    named = definitions_named(register, definition, builds) if is_export else {}
    plan = Screening(pl.DataFrame(), (program, *(each.program for each in named.values())))
    results = [decision.field for decision in plan.decisions]
    details = [*map(missing_column, plan.optional)]
    details += (possible_field(r, d) for d in decisions_of(program) for r in d.results)

    stored = {
        name: first.yes_no(name).value if first.has(name) else pl.lit(None, pl.Boolean)
        for name in (NEEDS_TEST, fields.TEST_ANYWAY)
    }
    kept = {**keep, **stored, "is_rewritten": is_rewritten(register) & is_export}
    if is_export:
        versions = {mark: Coverage.of(each.program, register) for mark, each in named.items()}
        _refuse_another_score(program, register, versions)
        kept |= {f"told__{name}": _told(first, name) for name in results}
        columns = dict.fromkeys(results, True) | dict.fromkeys(details, False)
        rows = scored_again(register, versions, columns, kept).with_columns(
            pl.when(~pl.col("is_rewritten")).then(pl.coalesce(f"told__{name}", name)).alias(name)
            for name in results
        )
    else:
        rows = score_rows(definition, first, kept, details=True)
        absent = set(details).difference(rows.collect_schema())
        rows = rows.with_columns(pl.lit(None, pl.Float64).alias(name) for name in absent)
    wanted = *keep, *results, *map(missing_column, plan.optional), "is_rewritten", PROBLEM
    rows = rows.select(*wanted, needs_test=_needs_test(program, needs_test))
    return Screening(register.collect(rows), plan.programs)


def _told(register: Register, field: str) -> pl.Expr:
    """The form's own result, which is known even where its definition cannot be found."""
    if not register.has(field):
        return pl.lit(None, pl.String)
    text = cells.tidy(register.text(field))
    return pl.when(text.str.contains(_RESULT_NAME) & ~cells.is_blank(text)).then(text)


def _needs_test(program: Program, chosen: Collection[str]) -> pl.Expr:
    """The option decides, or else what the form stored, or else the definition's follow-up."""
    stored = pl.when(~pl.col("is_rewritten")).then(NEEDS_TEST)
    follow_up = None if chosen else program.follow_up
    if not (listed := follow_up.results if follow_up else chosen):
        return stored
    reasons = [pl.col(fields.TEST_ANYWAY).fill_null(False)]
    for decision in program.decisions.values():
        own = [result for result in decision.results if decision.result_name(result) in listed]
        if not own:
            continue
        possible = {
            result: pl.col(possible_field(result, decision)).cast(pl.Boolean).fill_null(True)
            for result in decision.results
        }
        may_need = pl.any_horizontal(possible[result] for result in own)
        if follow_up and not follow_up.undecided:
            may_need &= ~pl.any_horizontal(False, *(p for r, p in possible.items() if r not in own))
        result = pl.col(decision.field)
        reasons.append(result.is_in(own) | ((result == UNDECIDED) & may_need))
    return pl.any_horizontal(reasons) if chosen else pl.coalesce(stored, pl.any_horizontal(reasons))


def _refuse_unknown_results(program: Program, names: Collection[str]) -> None:
    known = [d.result_name(result) for d in decisions_of(program) for result in d.results]
    for name in names:
        if name not in known:
            cause = f"{program.about.id} has no result '{name}'."
            raise ScoreformError(Problem(cause, did_you_mean(name, known)))


def _refuse_another_score(
    program: Program, register: Register, versions: Mapping[str, Coverage]
) -> None:
    """Stored results can be counted without a definition, so nothing else would notice."""
    if not versions and (absent := Coverage.of(program, register).blocking):
        raise MismatchError(*map(register.absence, absent))
