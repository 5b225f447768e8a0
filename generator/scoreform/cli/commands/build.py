"""`build` and `crosstest`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Literal

import typer

from scoreform.cli.terminal import (
    WRITING,
    JsonOption,
    LanguageOption,
    ScoreArgument,
    assignments,
    print_json,
    progress_bars,
)

app = typer.Typer()


def _start_java(processes: int = 1) -> None:
    """Before anything heavy is imported, so that the two overlap."""
    from scoreform.engines.workers import workers

    workers().warm_up(processes)


@app.command(rich_help_panel=WRITING)
def build(
    scores: Annotated[
        list[str] | None,
        typer.Argument(metavar="[SCORE...]", help="Library ids or paths. None: the whole library."),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="Writes DIR/<id>/.")] = Path("build"),
    languages: LanguageOption = None,
    card_size: Annotated[
        Literal["A4", "Letter", "A5"],
        typer.Option(case_sensitive=False, help="Of cards and sheets."),
    ] = "A4",
    chart_size: Annotated[
        Literal["A3", "A2", "A1", "A0"] | None,
        typer.Option(
            case_sensitive=False, help="Of the wall chart. A2, or larger if it needs that."
        ),
    ] = None,
    tiled: Annotated[bool, typer.Option("--tiled", help="Also cut the chart into sheets.")] = False,
    logo: Annotated[Path | None, typer.Option(metavar="FILE", help="A PNG or JPEG.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Write the form and the paper, once both have passed the cross-test."""
    _start_java()

    from scoreform.building import bundle
    from scoreform.crosstest.report import verdict
    from scoreform.targets.paper.documents import PaperOptions

    paper = PaperOptions(card_size, chart_size, tiled, logo)
    with progress_bars() as progress:
        built = bundle.build(
            *scores or (), out=out, languages=languages, paper=paper, progress=progress
        )
    if as_json:
        print_json({"scores": built})
        return
    for one in built:
        typer.echo(f"{one.folder}: fingerprint {one.fingerprint}. {verdict(one.crosstest)}")
        for remark in one.remarks:
            typer.echo(f"  Note: {remark}")


@app.command(rich_help_panel=WRITING)
def crosstest(
    score: ScoreArgument,
    form: Annotated[
        Path | None, typer.Option(metavar="FILE", help="An edited .xlsx or .xml to test instead.")
    ] = None,
    answers: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Answer a question added to that form."),
    ] = None,
    engine: Annotated[
        Literal["javarosa", "web-forms", "enketo"], typer.Option(help="javarosa is ODK Collect's.")
    ] = "javarosa",
    languages: LanguageOption = None,
    exhaustive: Annotated[
        bool, typer.Option("--exhaustive", help="Try every combination, however many.")
    ] = False,
    sample: Annotated[
        int | None, typer.Option(min=2, metavar="N", help="Try only about N cases.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write the outcome as a page.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Run a form on a real ODK engine, against the reference evaluator."""
    if exhaustive and sample:
        raise typer.BadParameter("Give --exhaustive or --sample, not both.")
    if answers and not form:
        raise typer.BadParameter("--set goes with --form.")
    if report and report.suffix != ".html":
        raise typer.BadParameter("The name of the report must end in .html.")
    _start_java(8 if exhaustive else 1)

    from scoreform.crosstest import run
    from scoreform.crosstest.report import coverage, report_page, verdict
    from scoreform.definition.library import load
    from scoreform.system.files import Output

    definition = load(score)
    page = Output(report, "crosstest", inputs=[form]) if report else None
    with progress_bars() as progress:
        test = run.crosstest(
            definition,
            form,
            engine=engine,
            languages=languages,
            exhaustive=exhaustive,
            sample=sample,
            answers=assignments(answers),
            progress=progress,
        )
    if page:
        page.write(report_page(definition.program, test))
    if as_json:
        print_json(test)
    else:
        typer.echo(f"{test.form}: {verdict(test)} {coverage(test)}")
        if test.not_compared:
            typer.echo(f"Missing from this form, so not compared: {', '.join(test.not_compared)}.")
        if test.reworded:
            typer.echo(f"Reworded, so check meaning and units by eye: {', '.join(test.reworded)}.")
        for diagnosis in test.diagnoses:
            typer.echo(f"\n{diagnosis}")
        if form and test.mismatches:
            typer.echo("\nFix: Undo that edit, or change the definition and build again.")
    if test.mismatches:
        raise typer.Exit(1)
