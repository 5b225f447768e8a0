"""Scoring every row of a register, by the same steps as the form."""

from collections.abc import Mapping

import polars as pl

from scoreform.definition.library import ScoreLike, load
from scoreform.definition.loading import Definition
from scoreform.definition.schema import NOT_APPLICABLE, Score, YesNoSpec
from scoreform.expressions.nodes import PROBABILITY, TOTAL
from scoreform.logic.compile import Logic, compile_logic
from scoreform.program import fields
from scoreform.tables.columns import MismatchError, Register
from scoreform.tables.entries import Entries, value_columns
from scoreform.targets.polars.to_polars import in_stages, printed

PROBLEM = "problem"
NUMBERS = (TOTAL, fields.TOTAL_MIN, fields.TOTAL_MAX, PROBABILITY)
OUTPUTS = (*NUMBERS, fields.RESULT, PROBLEM)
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
    refuse_ones_and_twos(definition.score, register)
    return rows


def absent_questions(score: Score, register: Register) -> list[str]:
    questions = score.questions.items()
    return [n for n, q in questions if not any(map(register.has, value_columns(n, q)))]


def refuse_ones_and_twos(score: Score, register: Register) -> None:
    yes_no = (name for name, question in score.questions.items() if isinstance(question, YesNoSpec))
    register.refuse_ones_and_twos(filter(register.has, yes_no))


def score_rows_unguarded(
    definition: Definition,
    register: Register,
    keep: Mapping[str, pl.Expr],
    *,
    details: bool = False,
) -> pl.LazyFrame:
    """It reads nothing yet, so the caller must see to `refuse_ones_and_twos`."""
    if absent := absent_questions(definition.score, register):
        raise MismatchError(*map(register.absence, absent))
    logic = compile_logic(definition.graph)
    entries = Entries(definition.score, logic, register)
    kept = {f"kept__{place}": name for place, name in enumerate(keep)}
    read = entries.read | dict(zip(kept, keep.values(), strict=True))
    # Not select() alone, which would give one row if every answer were a constant.
    rows = register.frame.with_columns(**read).select(*read)
    for stage in entries.fields, *in_stages(logic.steps, entries.words):
        rows = rows.with_columns(column.alias(name) for name, column in stage.items())
    problems = pl.concat_str(entries.problems, separator=BETWEEN_PROBLEMS, ignore_nulls=True)

    outputs = {name: pl.col(name) for name in NUMBERS}
    outputs[fields.RESULT] = pl.col(fields.RESULT).cast(pl.String)
    outputs |= _details(definition.score, logic, entries.words) if details else {}
    is_sound = pl.col(PROBLEM).is_null()
    return rows.with_columns(problems.replace("", None).alias(PROBLEM)).select(
        *(pl.col(place).alias(name) for place, name in kept.items()),
        *(pl.when(is_sound).then(column).alias(name) for name, column in outputs.items()),
        PROBLEM,
    )


def _details(score: Score, logic: Logic, words: pl.Enum) -> dict[str, pl.Expr]:
    result, steps = pl.col(fields.RESULT), {step.name for step in logic.steps}
    ends = fields.PROBABILITY_MIN, fields.PROBABILITY_MAX
    details = {end: pl.col(end if end in steps else PROBABILITY) for end in ends}
    for name in score.results:
        term = logic.reasons.possible.get(name)
        is_possible = result == name if term is None else printed(term, words)
        details[possible_field(name)] = is_possible & (result != NOT_APPLICABLE)
    for points in map(fields.points_field, score.points):
        details[points] = pl.when(printed(logic.scored, words)).then(pl.col(points))
    return details
