"""The cut-off review of a score on a register. It writes nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from scoreform.accuracy.analysis import Analysis
from scoreform.accuracy.cautions import cautions
from scoreform.accuracy.cohort import Intake, read_cohort
from scoreform.accuracy.findings import Cutoff, Findings
from scoreform.accuracy.goals import Goal
from scoreform.accuracy.scale import Scale
from scoreform.definition.library import ScoreLike, load
from scoreform.program import fields
from scoreform.releasing.assumptions import cautions_about
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.progress import Progress, silently
from scoreform.tables.columns import MappingLike, Register
from scoreform.tables.source import SourceLike
from scoreform.tables.table import simple_name


@dataclass(frozen=True)
class Subgroup:
    column: str
    name: str
    findings: Findings


@dataclass(frozen=True)
class CutoffReview:
    scale: Scale
    other: Scale | None
    """The scale of the score that it is compared with."""
    data: Path
    lab: Path | None
    outcome: str
    stated_prevalence: float | None
    is_weighted: bool
    is_drawn: bool
    cutoff_in_force: float | None
    has_other_rules: bool
    """Some people's results do not follow from a cut-off alone."""
    intake: Intake
    cautions: tuple[str, ...]
    overall: Findings
    goals: tuple[Goal, ...]
    subgroups: tuple[Subgroup, ...]

    def at(self, cutoff: float | None) -> Cutoff | None:
        return next((row for row in self.overall.cutoffs if row.from_ == cutoff), None)


def review(
    score: ScoreLike,
    data: SourceLike,
    outcome: str = fields.LAB_RESULT,
    *,
    classification: str | None = None,
    mapping: MappingLike | None = None,
    lab: SourceLike | None = None,
    lab_mapping: MappingLike | None = None,
    encoding: str | None = None,
    lab_encoding: str | None = None,
    id_column: str = fields.CLIENT_ID,
    days_before: int = 0,
    prevalence: float | None = None,
    by: Sequence[str] | None = None,
    compare: ScoreLike | None = None,
    tested_from: str | None = None,
    min_sensitivity: float | None = None,
    max_tests: float | None = None,
    risk: float | None = None,
    youden: bool = False,
    progress: Progress = silently,
) -> CutoffReview:
    """`outcome` is a column of `lab` if that is given, and else of `data`.

    Shares run from 0 to 1, and `max_tests` is per 1,000 people. Without `by`, each `site` gets
    a summary, if there is such a column. Without `classification`, the score's own result is
    reviewed. A cut-off is named only for a goal that is given.
    """
    _require("The prevalence", prevalence, 1)
    _require("The risk", risk, 1)
    _require("The sensitivity", min_sensitivity, 1, may_reach=True)
    _require("The number of tests per 1,000", max_tests, 1000, may_reach=True)
    definition = load(score)

    progress("Scoring the register", 0, None)
    expected = [*definition.program.questions, outcome, id_column]
    register = Register(data, mapping, expected, definition, encoding=encoding)
    results = Register.of_lab(lab, lab_mapping, [outcome, id_column], definition, lab_encoding)
    columns = list(dict.fromkeys(filter(register.has, [fields.SITE]) if by is None else by))
    if simple_name(id_column) in map(simple_name, columns):
        cause = f"Grouping by '{id_column}' would put IDs in the report."
        raise ScoreformError(Problem(cause, "Group by a column such as site or sex."))
    cohort = read_cohort(
        definition,
        register,
        outcome,
        lab=results,
        id_column=id_column,
        days_before=days_before,
        by=columns,
        other=load(compare) if compare else None,
        tested_from=tested_from,
        classification=classification,
    )
    progress("Scoring the register", 1, 1)

    scale, cells = cohort.scale, cohort.cells
    analysis, in_force = Analysis(cohort, cells, prevalence), scale.in_force(cells)
    wanted = {"min_sensitivity": min_sensitivity, "max_tests": max_tests, "risk": risk}
    asked = [Goal(kind, value) for kind, value in wanted.items() if value is not None]
    goals = tuple(map(analysis.goal, asked + [Goal("youden")] * youden))
    marked = (cutoff for cutoff in (in_force, *(g.from_ for g in goals)) if cutoff is not None)
    cutoffs = sorted({*scale.cutoffs(cells), *marked})

    def subgroups() -> Iterator[Subgroup]:
        for place, column in enumerate(columns):
            groups = cells.partition_by(f"group_{place}", as_dict=True)
            if len(groups) == 1 and by is None:
                continue
            for done, ((name,), those) in enumerate(sorted(groups.items()), 1):
                yield Subgroup(column, name, analysis.within(those).findings(cutoffs if by else ()))
                progress(f"By {column}", done, len(groups))

    return CutoffReview(
        scale=scale,
        other=cohort.other,
        data=register.table.path,
        lab=results.table.path if results else None,
        outcome=outcome,
        stated_prevalence=prevalence,
        is_weighted=analysis.is_weighted,
        is_drawn=cohort.is_drawn,
        cutoff_in_force=in_force,
        has_other_rules=in_force is None
        or analysis.people((pl.col("high") >= in_force) != pl.col("may_test")) > 0,
        intake=cohort.intake,
        cautions=(
            *cautions_about(analysis.scale.definition),
            *cautions(analysis, in_force),
            *register.notes,
            *(results.notes if results else ()),
        ),
        overall=analysis.findings(cutoffs),
        goals=goals,
        subgroups=tuple(subgroups()),
    )


def _require(name: str, value: float | None, limit: int, may_reach: bool = False) -> None:
    if value is not None and not (0 < value < limit or (may_reach and value == limit)):
        cause = f"{name} must lie between 0 and {limit:,}, and is {value:g}."
        raise ScoreformError(Problem(cause, "Write 0.1 for 10%." if limit == 1 else ""))
