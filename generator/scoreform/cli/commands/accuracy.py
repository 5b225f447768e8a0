from decimal import Decimal, InvalidOperation
from pathlib import Path
from textwrap import fill
from typing import TYPE_CHECKING, Annotated, Any

import typer

from scoreform.cli.outcome_options import (
    INPUT,
    DaysBeforeOption,
    IdOption,
    LabMappingOption,
    MappingOption,
    OutcomeOption,
)
from scoreform.cli.terminal import (
    DATA,
    DataArgument,
    EncodingOption,
    JsonOption,
    LabEncodingOption,
    ScoreArgument,
    print_json,
    print_table,
    progress_bars,
)

if TYPE_CHECKING:
    from scoreform.accuracy.assessment import CutoffReview

app = typer.Typer()

_GOALS = "Find the cut-off that meets a goal"


def _share(text: str) -> float:
    try:
        number = Decimal(text.removesuffix("%").replace(",", "."))
        if 0 < (share := number / 100 if text.endswith("%") else number) <= 1:
            return float(share)
    except InvalidOperation:
        pass
    raise typer.BadParameter("Write a share above 0, such as 0.1 or 10%.")


def _option(name: str, metavar: str, help: str, panel: str | None = None) -> Any:
    parser = _share if metavar == "SHARE" else None
    return typer.Option(name, metavar=metavar, help=help, rich_help_panel=panel, parser=parser)


@app.command(rich_help_panel=DATA)
def accuracy(
    score: ScoreArgument,
    data: DataArgument,
    outcome: OutcomeOption = "lab_result",
    mapping: MappingOption = None,
    lab: Annotated[
        Path | None, _option("--lab", "FILE", "A table of outcomes, joined on the ID.", INPUT)
    ] = None,
    lab_mapping: LabMappingOption = None,
    id_column: IdOption = "client_id",
    days_before: DaysBeforeOption = 0,
    out: Annotated[
        Path | None, _option("--out", "DIR", "Where to write. By default build/<id>-review.")
    ] = None,
    prevalence: Annotated[
        float | None,
        _option("--prevalence", "SHARE", "Give the figures at this prevalence, such as 10%."),
    ] = None,
    by: Annotated[
        list[str] | None, _option("--by", "COLUMN", "Every table for each group. Repeat it.")
    ] = None,
    compare: Annotated[
        str | None, _option("--compare", "SCORE", "Another score to try on the same people.")
    ] = None,
    classification: Annotated[
        str | None,
        _option("--classification", "NAME", "Review this one, and not the score's own result."),
    ] = None,
    tested_from: Annotated[
        str | None, _option("--tested-from", "RESULT", "The mildest result that is acted on.")
    ] = None,
    min_sensitivity: Annotated[
        float | None, _option("--min-sensitivity", "SHARE", "Find at least this share.", _GOALS)
    ] = None,
    max_tests: Annotated[
        float | None, _option("--max-tests", "N", "Act on at most N in 1,000 people.", _GOALS)
    ] = None,
    risk: Annotated[
        float | None, _option("--risk", "SHARE", "Act where the risk is this or more.", _GOALS)
    ] = None,
    youden: Annotated[
        bool,
        typer.Option(
            "--youden", help="Weigh sensitivity and specificity alike.", rich_help_panel=_GOALS
        ),
    ] = False,
    encoding: EncodingOption = None,
    lab_encoding: LabEncodingOption = None,
    as_json: JsonOption = False,
) -> None:
    """Review the cut-off: how many reach each threshold, and are found and missed."""
    from scoreform.accuracy.assessment import review
    from scoreform.accuracy.report import report_folder, write_report
    from scoreform.accuracy.tables import document
    from scoreform.definition.library import load

    if lab_mapping and not lab:
        raise typer.BadParameter("--lab-map needs --lab.")
    definition = load(score)
    folder = report_folder(definition.score.id, out)
    with progress_bars() as progress:
        reviewed = review(
            definition,
            data,
            outcome,
            classification=classification,
            mapping=mapping,
            lab=lab,
            lab_mapping=lab_mapping,
            encoding=encoding,
            lab_encoding=lab_encoding,
            id_column=id_column,
            days_before=days_before,
            prevalence=prevalence,
            by=by,
            compare=compare,
            tested_from=tested_from,
            min_sensitivity=min_sensitivity,
            max_tests=max_tests,
            risk=risk,
            youden=youden,
            progress=progress,
        )
        progress("Writing the report", 0, None)
        report = write_report(reviewed, folder)
    if as_json:
        print_json(document(reviewed) | vars(report))
    else:
        _describe(reviewed)
        typer.echo("\n".join(f"Wrote {file}" for file in report.files))
    if report.why_no_pdf:
        typer.echo(f"There is no PDF. {report.why_no_pdf} Print the page instead.", err=True)
    if reviewed.overall.is_blind:
        typer.echo(f"The review is incomplete (exit status 1). {reviewed.cautions[0]}", err=True)
        raise typer.Exit(1)


def _describe(review: "CutoffReview") -> None:
    from scoreform.accuracy import wording as say

    scale, overall, intake = review.scale, review.overall, review.intake
    typer.echo(f"For: {scale.about.use_for}")
    if scale.about.not_for:
        typer.echo(f"Not for: {scale.about.not_for}")
    typer.echo(
        f"Used {overall.n:,} of {intake.rows:,} rows, of which {overall.positive:,} are positive."
    )
    if intake.left_out:
        typer.echo(f"Left out: {intake.left_out}.")
    for caution in review.cautions:
        typer.echo(f"Caution: {caution}")

    typer.echo(f"\n“{scale.terms.heading}” means {scale.reached_text}.")
    if overall.n_with_range or overall.n_undecided:
        typer.echo("People whom a missing answer leaves undecided count among them.")
    if overall.n_without_value:
        typer.echo(f"People with no {scale.kind} keep their result at every cut-off.")
    now = overall.in_force
    if now.sensitivity:
        corrected = ", corrected for who has an outcome" * review.is_weighted
        typer.echo(f"The score as it stands{corrected}, with 95% intervals:")
        typer.echo(f"  Sensitivity {say.with_interval(now.sensitivity, say.percent)}")
        typer.echo(f"  Specificity {say.with_interval(now.specificity, say.percent)}")
        typer.echo(f"  Missed per 1,000: {say.with_interval(now.missed, say.per_1000)}")
    if overall.auroc:
        typer.echo(f"  AUROC {say.with_interval(overall.auroc, say.area)}")
    _describe_cutoffs(review)
    for goal in review.goals:
        aim = say.aim(goal, scale.terms.word)
        if not (row := review.at(goal.from_)):
            typer.echo(f"{aim}: no cut-off can be named")
            continue
        typer.echo(f"{aim}: {row.label}")
        if row.sensitivity:
            typer.echo(f"  Sensitivity {say.with_interval(row.sensitivity, say.percent)}")
        if goal.caution:
            typer.echo(f"  The score warns: {goal.caution}")


def _describe_cutoffs(review: "CutoffReview") -> None:
    from scoreform.accuracy import wording as say
    from scoreform.accuracy.report import shown, warned

    rows, stated = shown(review), review.stated_prevalence
    marks, heading = warned(rows), fill(review.scale.terms.heading, 10, break_long_words=False)
    typer.echo(
        f"\nPer 1,000 people{f' at a prevalence of {say.percent(stated)}' if stated else ''}:"
    )
    print_table(
        ["Cut-off", heading, "Found", "Missed", "Sensitivity", "Specificity"],
        (
            [
                row.label
                + " (in force)" * (row.from_ == review.cutoff_in_force)
                + (f" {marks[row.caution]}" if row.caution else ""),
                *(say.value(share, say.per_1000) for share in (row.tested, row.found, row.missed)),
                *(say.value(share, say.percent) for share in (row.sensitivity, row.specificity)),
            ]
            for row in rows
        ),
    )
    for caution, mark in marks.items():
        typer.echo(f"{mark} The score warns: {caution}")
    for caution in review.scale.general_cautions:
        typer.echo(f"The score warns: {caution}")
    typer.echo()
