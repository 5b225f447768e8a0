"""Scoring every row of a register, by the same steps as the form."""

from collections.abc import Mapping

import polars as pl

from scoreform.definition.library import ScoreLike, load
from scoreform.definition.loading import Definition
from scoreform.expressions.nodes import PROBABILITY, RESULT, TOTAL
from scoreform.logic.compile import Logic, compile_logic
from scoreform.program import fields
from scoreform.program.nodes import NOT_APPLICABLE, YesNo
from scoreform.program.program import Program
from scoreform.tables.columns import MismatchError, Register
from scoreform.tables.entries import Entries, value_columns
from scoreform.targets.polars.to_polars import in_stages, to_polars

PROBLEM = "problem"
NUMBERS = (TOTAL, fields.TOTAL_MIN, fields.TOTAL_MAX, PROBABILITY)
OUTPUTS = (*NUMBERS, RESULT, PROBLEM)
BETWEEN_PROBLEMS = "; "


def possible_field(result: str) -> str:
    return f"possible_{result}"


def score_rows(
    score: ScoreLike,
    register: Register,
    keep: Mapping[str, pl.Expr] | None = None,
    *,
    details: bool = False,
) -> pl.LazyFrame:
    """The `keep` columns and `OUTPUTS`, for each row in order. A row with a problem has no values.

    `details` adds `probability_min`, `probability_max`, `possible_<result>` and `points_<item>`.
    Every row is scored by this score, whatever fingerprint it has.
    """
    definition = load(score)
    rows = score_rows_unguarded(definition, register, keep or {}, details=details)
    refuse_ones_and_twos(definition.program, register)
    return rows


def absent_questions(program: Program, register: Register) -> list[str]:
    questions = program.questions.items()
    return [n for n, q in questions if not any(map(register.has, value_columns(n, q)))]


def refuse_ones_and_twos(program: Program, register: Register) -> None:
    yes_no = (name for name, question in program.questions.items() if isinstance(question, YesNo))
    register.refuse_ones_and_twos(filter(register.has, yes_no))


def score_rows_unguarded(
    definition: Definition,
    register: Register,
    keep: Mapping[str, pl.Expr],
    *,
    details: bool = False,
) -> pl.LazyFrame:
    """`score_rows` without reading the table. The caller must call `refuse_ones_and_twos`."""
    if absent := absent_questions(definition.program, register):
        raise MismatchError(*map(register.absence, absent))
    logic = compile_logic(definition.program)
    entries = Entries(definition.program, logic, register)
    kept = {f"kept__{place}": name for place, name in enumerate(keep)}
    read = entries.read | dict(zip(kept, keep.values(), strict=True))
    # Not select() alone, which would give one row if every answer were a constant.
    rows = register.frame.with_columns(**read).select(*read)
    for stage in entries.fields, *in_stages(logic.steps, entries.words):
        rows = rows.with_columns(column.alias(name) for name, column in stage.items())
    problems = pl.concat_str(entries.problems, separator=BETWEEN_PROBLEMS, ignore_nulls=True)

    outputs = {name: pl.col(name) for name in NUMBERS}
    outputs[RESULT] = pl.col(RESULT).cast(pl.String)
    outputs |= _details(definition.program, logic, entries.words) if details else {}
    is_sound = pl.col(PROBLEM).is_null()
    return rows.with_columns(problems.replace("", None).alias(PROBLEM)).select(
        *(pl.col(place).alias(name) for place, name in kept.items()),
        *(pl.when(is_sound).then(column).alias(name) for name, column in outputs.items()),
        PROBLEM,
    )


def _details(program: Program, logic: Logic, words: pl.Enum) -> dict[str, pl.Expr]:
    result, steps = pl.col(RESULT), {step.name for step in logic.steps}
    ends = fields.PROBABILITY_MIN, fields.PROBABILITY_MAX
    details = {end: pl.col(end if end in steps else PROBABILITY) for end in ends}
    grounds = logic.decisions[RESULT]
    for name in program.decision.results:
        term = grounds.possible.get(name)
        is_possible = result == name if term is None else to_polars(term, words)
        details[possible_field(name)] = is_possible & (result != NOT_APPLICABLE)
    for points in (item.field for item in program.items.values()):
        details[points] = pl.when(to_polars(grounds.scored, words)).then(pl.col(points))
    return details
