"""Scoring every row of a register, by the same steps as the form."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import NoReturn

import polars as pl

from scoreform.definition.library import ScoreLike, load
from scoreform.expressions.nodes import PROBABILITY
from scoreform.logic.compile import Logic, compile_logic
from scoreform.logic.terms import Field, Term, all_of, any_of, equals, negation
from scoreform.program import fields
from scoreform.program.nodes import NOT_APPLICABLE, UNDECIDED, Decision, YesNo
from scoreform.program.program import Program
from scoreform.system.errors import Problem, ScoreformError, did_you_mean
from scoreform.tables.columns import MismatchError, Register
from scoreform.tables.entries import Entries
from scoreform.tables.outputs import PROBLEM as PROBLEM
from scoreform.tables.outputs import Coverage, columns_of, numbers_of, values_of
from scoreform.tables.table import refuse
from scoreform.tables.versions import unasked_questions
from scoreform.targets.polars.to_polars import in_stages, to_polars

BETWEEN_PROBLEMS = "; "


def possible_field(result: str, decision: Decision | None = None) -> str:
    return f"possible_{decision.prefix if decision else ''}{result}"


def missing_column(question: str) -> str:
    return f"missing__{question}"


def score_rows(
    score: ScoreLike,
    register: Register,
    keep: Mapping[str, pl.Expr] | None = None,
    *,
    details: bool = False,
    only: str | None = None,
) -> pl.LazyFrame:
    """The `keep` columns and those that `batch` adds, for each row in order.

    A result is empty where an answer that it waits for is bad or has no column.
    `details` adds `probability_min`, `probability_max`, `possible_<result>` and `points_<item>`,
    and for a classification `possible_<name>__<result>` and `points_<name>_<item>`.
    It also adds `missing__<question>`, 1 or 0 in the rows where an optional question was asked.
    With `only`, such as `result` or `result_danger`, only that result's answers are needed.
    Every row is scored by this score, whatever fingerprint it has. A question that a row's
    version of the form did not ask is unknown there.
    """
    program = load(score).program
    named = {decision.field: name for name, decision in program.decisions.items()}
    if only and only not in named:
        cause = f"{program.about.id} gives no '{only}'."
        raise ScoreformError(Problem(cause, did_you_mean(only, named)))
    unasked = unasked_questions(program, register)
    coverage = Coverage.of(program, register, named.get(only or "")).allowing_for(unasked)
    rows = score_rows_unguarded(coverage, register, keep or {}, details=details)
    refuse_ones_and_twos(coverage, register)
    return rows


def refuse_unscored(commonest: str, data: Path) -> NoReturn:
    cause = f"Most rows cannot be scored. The commonest cause is '{commonest}'."
    refuse(data, cause, "Run 'scoreform batch' to see each row's problem.")


def require_columns(
    program: Program,
    register: Register,
    others: Iterable[str] = (),
    only: str | None = None,
    coded: Collection[str] = (),
) -> None:
    """Name at once every column that is missing, or coded 1 and 2.

    `others` are needed beside the questions, `only` names a decision, and `coded` hold yes or no.
    """
    coverage = Coverage.of(program, register, only)
    if coverage.blocking:
        coverage = coverage.allowing_for(unasked_questions(program, register))
    _refuse_columns(coverage, register, others, coded)


def _refuse_columns(
    coverage: Coverage, register: Register, others: Iterable[str] = (), coded: Collection[str] = ()
) -> None:
    absent = [*coverage.blocking, *(name for name in others if not register.has(name))]
    problems = list(map(register.absence, dict.fromkeys(absent)))
    try:
        refuse_ones_and_twos(coverage, register, coded)
    except MismatchError as error:
        problems += error.problems
    if problems:
        raise MismatchError(*problems)


def refuse_ones_and_twos(coverage: Coverage, register: Register, also: Iterable[str] = ()) -> None:
    yes_no = coverage.program.of_kind(YesNo)
    wanted = yes_no if coverage.blocking else coverage.questions
    questions = [name for name in wanted if name in yes_no and register.has(name)]
    others = [[name] for name in also if register.has(name)]
    register.refuse_ones_and_twos(questions, *others)


def score_rows_unguarded(
    coverage: Coverage, register: Register, keep: Mapping[str, pl.Expr], *, details: bool = False
) -> pl.LazyFrame:
    """`score_rows` without reading the table. The caller must call `refuse_ones_and_twos`."""
    if coverage.blocking:
        _refuse_columns(coverage, register)
    program = coverage.program
    logic = compile_logic(program)
    entries = Entries(program, logic, register, coverage.unasked)
    kept = {f"kept__{place}": name for place, name in enumerate(keep)}
    read = entries.read | dict(zip(kept, keep.values(), strict=True))
    # Not select() alone, which would give one row if every answer were a constant.
    rows = register.frame.with_columns(**read).select(*read)
    for stage in *entries.stages, *in_stages(logic.steps, entries.words):
        rows = rows.with_columns(column.alias(name) for name, column in stage.items())

    outputs = empty_columns(columns_of([program]))
    for decision in coverage.given:
        outputs |= {name: pl.col(name) for name in numbers_of(program, decision)}
        outputs[decision.field] = pl.col(decision.field).cast(pl.String)
    for column, name in values_of(program).items():
        is_given = entries.holds(_is_given(name, coverage, logic))
        outputs[column] = pl.when(is_given).then(pl.col(logic.values[name].name))
    for decision in program.decisions.values() if details else ():
        has_result = outputs[decision.field].is_not_null()
        found = _details(program, decision, logic, entries.words)
        outputs |= {name: pl.when(has_result).then(column) for name, column in found.items()}
    if details:
        optional = (name for name in coverage.questions if program.questions[name].optional)
        outputs |= {missing_column(name): entries.is_missing(name) for name in optional}
    problem = joined(*_problems(coverage, logic, entries))
    if any(recipe.ticked for recipe in register.mapping.columns.values()):
        # Several questions read one cell, whose fault is said once.
        each = problem.str.split(BETWEEN_PROBLEMS).list.unique(maintain_order=True)
        problem = each.list.join(BETWEEN_PROBLEMS)
    return rows.select(
        *(pl.col(place).alias(name) for place, name in kept.items()),
        *(column.alias(name) for name, column in outputs.items()),
        problem.alias(PROBLEM),
    )


def empty_columns(columns: Mapping[str, bool]) -> dict[str, pl.Expr]:
    return {
        name: pl.lit(None, pl.String if is_result else pl.Float64)
        for name, is_result in columns.items()
    }


def joined(*problems: pl.Expr) -> pl.Expr:
    listed = problems or [pl.lit(None, pl.String)]
    # Most rows have none, and joining is slow.
    return pl.when(pl.any_horizontal(problem.is_not_null() for problem in listed)).then(
        pl.concat_str(listed, separator=BETWEEN_PROBLEMS, ignore_nulls=True)
    )


def _problems(coverage: Coverage, logic: Logic, entries: Entries) -> Iterator[pl.Expr]:
    """What a question that is not asked holds does not matter."""
    program = coverage.program
    for name in coverage.questions:
        matters = ~entries.holds(logic.answered[name])
        askers = [d for d in coverage.given if d.name in program.askers[name]]
        waiting = [d for d in askers if name in program.waits_for[d.name]]
        # It may be asked only for the sake of a result that is left out.
        if len(askers) < len(program.askers[name]) and (coverage.only or waiting == askers):
            matters &= pl.any_horizontal(pl.col(d.field).is_null() for d in waiting)
        yield pl.when(matters).then(entries.fault(name))
    for name, check in program.checks.items():
        read = program.questions_for([name])
        if not set(read).isdisjoint(coverage.questions):
            message = f"{', '.join(map(entries.heading, read))}: {check.message}"
            one_problem = " ".join(message.split()).replace(BETWEEN_PROBLEMS, ", ")
            yield pl.when(entries.holds(logic.contradicted[name])).then(pl.lit(one_problem))


def _is_given(value: str, coverage: Coverage, logic: Logic) -> Term:
    """When the row's actions give this value, and the answers that it rests on are sound."""
    program = coverage.program
    read = set(program.questions_for([value]))
    checks = (c for c in program.checks if not read.isdisjoint(program.questions_for([c])))
    return all_of(
        read.isdisjoint(coverage.absent),
        any_of(*(way for d in coverage.given for way in _actions_giving(value, d, logic))),
        *(logic.answered[name] for name in sorted(read)),
        *(negation(logic.contradicted[name]) for name in checks),
    )


def _actions_giving(value: str, decision: Decision, logic: Logic) -> Iterator[Term]:
    result, possible = Field(decision.field), logic.decisions[decision.name].possible
    ranked = list(decision.results)
    for name in *ranked, UNDECIDED, NOT_APPLICABLE:
        if value not in decision.values_in(name):
            continue
        yield equals(result, name)
        if possible and name in decision.sure_actions:
            milder = any_of(*(possible[other] for other in ranked[ranked.index(name) + 1 :]))
            yield all_of(equals(result, UNDECIDED), possible[name], negation(milder))


def _details(
    program: Program, decision: Decision, logic: Logic, words: pl.Enum
) -> dict[str, pl.Expr]:
    result, steps = pl.col(decision.field), {step.name for step in logic.steps}
    details = {}
    if decision.probability:
        node = program.nodes[decision.probability]
        details = {e: pl.col(e if e in steps else node.field) for e in fields.range_fields(node)}
    elif not decision.prefix:
        ends = fields.PROBABILITY_MIN, fields.PROBABILITY_MAX
        details = dict.fromkeys(ends, pl.col(PROBABILITY))
    grounds = logic.decisions[decision.name]
    for name in decision.results:
        term = grounds.possible.get(name)
        is_possible = result == name if term is None else to_polars(term, words)
        details[possible_field(name, decision)] = is_possible & (result != NOT_APPLICABLE)
    for points in (item.field for item in program.items_of(decision)):
        details[points] = pl.when(to_polars(grounds.scored, words)).then(pl.col(points))
    return details
