"""Groups a register's rows into counts of people who are alike. No row or ID is passed on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from scoreform.accuracy.circular import answers_as_outcome
from scoreform.accuracy.linking import FOLLOW_UP_DATE, Linkage, join_lab, keys_of, read_dates
from scoreform.accuracy.outcomes import (
    KNOWN,
    STATUSES,
    RowStatus,
    outcome_in,
    refuse_unreadable,
    set_aside,
)
from scoreform.accuracy.scale import Scale
from scoreform.accuracy.weights import split_by_groups, with_strata
from scoreform.definition.loading import Definition
from scoreform.expressions.nodes import PROBABILITY, RESULT
from scoreform.program import fields
from scoreform.program.answers import VISIT_DATE
from scoreform.program.nodes import DRAWS, NOT_APPLICABLE, UNDECIDED, Decision
from scoreform.program.program import Program
from scoreform.system.errors import Problem, ScoreformError
from scoreform.tables import cells
from scoreform.tables.columns import Register
from scoreform.tables.outputs import decision_named
from scoreform.tables.records import Aside, is_rewritten
from scoreform.tables.scoring import (
    BETWEEN_PROBLEMS,
    PROBLEM,
    missing_column,
    refuse_unscored,
    require_columns,
    score_rows,
)
from scoreform.tables.table import simple_name

SMALLEST_GROUP = 10
"""Smaller ones are pooled, so that a group's name cannot be a person's."""
_MOST_GROUPS = 200
_LONGEST_NAME = 120
_POOLED, _NOT_RECORDED = "(smaller groups together)", "(not recorded)"


@dataclass(frozen=True)
class RowCounts:
    fate: RowStatus
    """Named as in the JSON and the workbook, which programs read."""
    rows: int
    positive: int


@dataclass(frozen=True)
class Intake:
    """How many rows were used, and how many were left out for each reason."""

    rows: int
    fates: tuple[RowCounts, ...]
    problems: Mapping[str, int]
    duplicate_ids: int
    lab: Linkage | None
    unasked: Mapping[str, int]
    """The required questions that some version of the form lacked, with its number of rows."""
    rewritten: int
    """The rows that were edited on a server, and whose first version is not in the table."""

    def count(self, *statuses: RowStatus) -> int:
        return sum(those.rows for those in self.fates if those.fate in statuses)

    @property
    def left_out(self) -> str:
        unused = (those for those in self.fates if those.fate not in KNOWN)
        return ", ".join(f"{those.rows:,} {those.fate.replace('_', ' ')}" for those in unused)


@dataclass(frozen=True)
class Cohort:
    cells: pl.DataFrame
    """Everyone whom the score applies to: `people`, `result`, `probability`, `is_used`,
    `is_positive`, `stratum`, `split_by`, `group_<n>`, and `Scale.places` of the score and,
    after `other_`, of the one that it is compared with."""
    scale: Scale
    other: Scale | None
    is_drawn: bool
    """For some result, only people who were drawn at random are in the figures."""
    intake: Intake
    answers_as_outcome: tuple[str, ...]
    """The score's own questions that the outcome is, or seems to include."""


def read_cohort(
    definition: Definition,
    register: Register,
    outcome: str,
    *,
    lab: Register | None,
    id_column: str,
    days_before: int,
    by: Sequence[str],
    other: Definition | None,
    tested_from: str | None,
    classification: str | None,
) -> Cohort:
    program = definition.program
    decision = decision_named(program, classification)
    require_columns(
        program,
        register,
        [*by, id_column if lab else outcome],
        decision.name,
        () if lab else [outcome],
    )
    # The correction needs the site even where no subgroup is asked for.
    has_site = fields.SITE in map(simple_name, by)
    columns = [*by, *[fields.SITE] * (register.has(fields.SITE) and not has_site)]
    groups = {f"group_{place}": column for place, column in enumerate(columns)}
    kept = {group: register.text(column) for group, column in groups.items()}
    kept["aside"] = set_aside(register)
    kept["is_rewritten"] = is_rewritten(register)
    kept |= keys_of(register, id_column, is_required=bool(lab))
    kept |= {} if lab else {"outcome": outcome_in(register, outcome)}
    if lab and lab.has(FOLLOW_UP_DATE) and register.has(VISIT_DATE):
        kept["date"] = register.text(VISIT_DATE)
    # An ID or an outcome may be corrected later. The answers count as they were at the visit.
    register = register.first_sent
    kept |= _draw_columns(register, None if lab else outcome)
    rows = register.collect(
        score_rows(definition, register, kept, details=True, only=decision.field)
    )

    scale, other_scale = Scale.of(definition, rows, tested_from, classification), None
    places = scale.places()
    name = decision.probability
    probability = pl.col(program.nodes[name].field) if name else pl.lit(None, pl.Float64)
    own = {RESULT: pl.col(decision.field), PROBABILITY: probability}
    required = (name for name, question in program.questions.items() if not question.optional)
    unasked = [name for name in required if missing_column(name) in rows.columns]
    rows = rows.select(*kept, *map(missing_column, unasked), PROBLEM, **own, **places)
    if other:
        rival = _counterpart(other.program, scale.classification)
        theirs = register.collect(score_rows(other, register, details=True, only=rival.field))
        other_scale = Scale.of(other, theirs, None, rival.classification)
        is_meant = ~pl.col(rival.field).is_in(other_scale.terms.not_for)
        other_places = {
            f"other_{name}": pl.when(is_meant).then(place)
            for name, place in other_scale.places().items()
        }
        rows, places = rows.hstack(theirs.select(**other_places)), places | other_places

    real_id = pl.when(pl.col("aside").is_null()).then("id")
    rows = rows.with_columns(is_repeated=real_id.is_not_null() & real_id.is_duplicated())
    linkage = None
    if lab:
        rows = read_dates(rows, register, VISIT_DATE) if "date" in kept else rows
        rows, linkage = join_lab(
            rows, lab, program, outcome=outcome, id_column=id_column, days_before=days_before
        )
    doubtful = pl.col("doubtful") if lab else pl.lit(None, STATUSES)
    rows = rows.with_columns(
        status=_status(doubtful, scale), outcome=pl.coalesce(doubtful, "outcome")
    )
    if scale.classification:
        rows = _without_draw(rows, register)
    rows = _with_draw(rows, decision, register)
    intake = _intake(rows, linkage, unasked)
    _refuse_without_outcomes(intake, register, lab or register, outcome)

    people = rows.filter(_IS_ELIGIBLE).with_columns(
        is_used=pl.col("status").is_in(KNOWN),
        is_positive=pl.col("status") == RowStatus.POSITIVE.lit,
    )
    keys = ["given", "is_used", "is_positive", RESULT, PROBABILITY, *places]
    return Cohort(
        cells=_cells(people, keys, groups, shown=list(groups)[: len(by)]),
        scale=scale,
        other=other_scale,
        is_drawn=bool(people["is_sampled"].any()),
        intake=intake,
        answers_as_outcome=tuple(
            answers_as_outcome(scale, register, None if lab else outcome, rows)
        ),
    )


def _cells(
    people: pl.DataFrame, keys: Sequence[str], groups: Mapping[str, str], shown: Sequence[str]
) -> pl.DataFrame:
    """The correction sees every group. Small ones are pooled only afterwards, for the report."""
    counted = people.group_by(*keys, *groups, maintain_order=True).agg(
        people=pl.len().cast(pl.Int64)
    )
    for group in groups:
        counted = counted.with_columns(_grouped(counted[group], counted["people"]))
    codes = {f"{group}_code": column for group, column in groups.items()}
    counted = split_by_groups(with_strata(counted), codes)
    if not groups:
        return counted
    alike = counted.group_by(*keys, *shown, "stratum", "split_by", maintain_order=True)
    return alike.agg(pl.col("people").sum())


def _counterpart(other: Program, classification: str | None) -> Decision:
    """The other score's classification of the same name, or else its own result."""
    named = {decision.classification: decision for decision in other.decisions.values()}
    return decision_named(other, classification if classification in named else None)


_IS_ELIGIBLE = ~pl.col("status").is_in(
    [
        status.value
        for status in (
            *Aside,
            RowStatus.PROBLEM,
            RowStatus.NOT_APPLICABLE,
        )
    ]
)


def _status(doubtful: pl.Expr, scale: Scale) -> pl.Expr:
    is_outside = pl.col(RESULT).is_in([NOT_APPLICABLE, *scale.terms.not_for])
    return pl.coalesce(
        "aside",
        pl.when(pl.col(RESULT).is_null()).then(RowStatus.PROBLEM.lit),
        pl.when(is_outside).then(RowStatus.NOT_APPLICABLE.lit),
        pl.when(doubtful.is_not_null()).then(RowStatus.REPEATED_ID.lit),
        "outcome",
    )


def _draw_columns(register: Register, outcome: str | None) -> dict[str, pl.Expr]:
    """The draw and the result as the form stored them, since they decided who was tested."""
    read = {
        "drawn": pl.lit(None, pl.Boolean),
        "draw": pl.lit(None, pl.Float64),
        "stored": pl.lit(None, pl.String),
    }
    if register.has(fields.TEST_ANYWAY):
        read["drawn"] = register.yes_no(fields.TEST_ANYWAY).value
    if register.has(fields.DRAW):
        read["draw"] = register.number(fields.DRAW).value
    has_draw = register.has(fields.TEST_ANYWAY) or register.has(fields.DRAW)
    if has_draw and register.has(RESULT) and simple_name(outcome or "") != RESULT:
        read["stored"] = cells.tidy(register.text(RESULT)).replace("", None)
    return read


def _without_draw(rows: pl.DataFrame, register: Register) -> pl.DataFrame:
    """A form draws people by the score's own result, so a classification cannot weigh them."""
    was_in_draw = pl.col("drawn").is_not_null() | pl.col("draw").is_not_null()
    if len(rows.filter(_IS_ELIGIBLE, was_in_draw, ~pl.col("status").is_in(KNOWN))):
        cause = "The score's own result chose who was tested, which would bias this review."
        fix = "Review the score's own result, or use a register in which everyone was tested."
        raise ScoreformError(Problem(cause, fix, register.table.path))
    return rows.with_columns(pl.when(False).then(pl.col("drawn", "draw", "stored")).name.keep())


def _with_draw(rows: pl.DataFrame, decision: Decision, register: Register) -> pl.DataFrame:
    """Where people were drawn at random, leave out those tested for another reason."""
    given = pl.coalesce("stored", RESULT)
    limits = {n: int(r.test_anyway * DRAWS) for n, r in decision.results.items() if r.test_anyway}
    limit = given.replace_strict(limits, default=None, return_dtype=pl.Int32)
    drawn = pl.coalesce("drawn", pl.col("draw") < limit)
    is_misplaced = (drawn & pl.col("must_test") & limit.is_null()) | (
        drawn != (pl.col("draw") < limit)
    )
    if len(rows.filter(_IS_ELIGIBLE, pl.col("stored").is_null(), is_misplaced)):
        cause = "The people who were drawn for testing do not fit this score's results."
        fix = "Keep the form's own column 'result', or review the score that the form used."
        raise ScoreformError(Problem(cause, fix, register.table.path))
    is_open = (given == UNDECIDED) & ~pl.col("must_test")
    rows = rows.with_columns(given=pl.when(is_open).then(pl.lit("")).otherwise(given))

    is_known = pl.col("status").is_in(KNOWN)
    has_draw = drawn | (drawn.is_not_null() & limit.is_not_null())
    is_sampled = (has_draw & _IS_ELIGIBLE).any() & (_IS_ELIGIBLE & ~is_known).any()
    rows = rows.with_columns(is_sampled=is_sampled.over("given"))
    is_unfair = pl.col("is_sampled") & is_known & ~drawn.fill_null(False)
    return rows.with_columns(
        status=pl.when(is_unfair).then(RowStatus.NOT_DRAWN.lit).otherwise("status")
    )


def _grouped(column: pl.Series, people: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Each group under its first spelling, and a code that also tells the pooled ones apart."""
    rows = pl.DataFrame({"text": column, "len": people})
    spellings = rows.group_by("text", maintain_order=True).sum()
    text = pl.col("text")
    first = text.str.strip_chars().str.head(_LONGEST_NAME).first().over(cells.tidy(text))
    named = spellings.with_columns(
        name=pl.when(cells.is_blank(text)).then(pl.lit(_NOT_RECORDED)).otherwise(first)
    )
    sizes = named.group_by("name").agg(pl.col("len").sum()).sort("len", "name", descending=True)
    shown = sizes.head(_MOST_GROUPS).filter(pl.col("len") >= SMALLEST_GROUP)["name"]
    names = named["name"].replace_strict(shown, shown, default=_POOLED, return_dtype=pl.String)
    named = named.select("text", name=names, code=pl.col("name").rank("dense"))
    rows = rows.join(named, "text", "left", nulls_equal=True, maintain_order="left")
    return rows["name"].rename(column.name), rows["code"].rename(f"{column.name}_code")


def _intake(rows: pl.DataFrame, linkage: Linkage | None, unasked: Sequence[str]) -> Intake:
    is_positive = (pl.col("outcome") == RowStatus.POSITIVE.lit) & pl.col("aside").is_null()
    counts = rows.group_by("status").agg(pl.len(), is_positive.sum()).sort("status")
    causes = (
        rows.filter(status=RowStatus.PROBLEM.lit)[PROBLEM].str.split(BETWEEN_PROBLEMS).explode()
    )
    problems = causes.drop_nulls().value_counts().sort("count", PROBLEM, descending=[True, False])
    eligible = rows.filter(_IS_ELIGIBLE)
    return Intake(
        rows=len(rows),
        fates=tuple(
            RowCounts(RowStatus(name), count, positive) for name, count, positive in counts.rows()
        ),
        problems=dict(problems.rows()),
        duplicate_ids=rows.filter("is_repeated")["id"].n_unique(),
        lab=linkage,
        unasked={q: n for q in unasked if (n := int(eligible[missing_column(q)].sum()))},
        rewritten=int(eligible["is_rewritten"].sum()),
    )


def _refuse_without_outcomes(
    intake: Intake, register: Register, source: Register, outcome: str
) -> None:
    path, place = source.table.path, f"column {outcome}"
    refuse_unreadable({those.fate: those.rows for those in intake.fates}, source, outcome)
    if intake.count(RowStatus.POSITIVE, RowStatus.NEGATIVE):
        return
    if intake.problems and intake.count(RowStatus.PROBLEM) * 2 > intake.rows:
        refuse_unscored(next(iter(intake.problems)), register.table.path)
    cause = f"No row has an outcome that can be used ({intake.left_out or 'there are no rows'})."
    raise ScoreformError(Problem(cause, "Check the column and the score.", path, place=place))
