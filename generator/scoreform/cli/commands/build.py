"""`build` and `crosstest`."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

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

if TYPE_CHECKING:
    from scoreform.crosstest.run import CrossTest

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
        Path | None, typer.Option(metavar="FILE", help="Any .xlsx or .xml to test instead.")
    ] = None,
    mapping: Annotated[
        Path | None, typer.Option("--map", metavar="FILE", help="That form's names and codes.")
    ] = None,
    answers: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Answer another question of that form."),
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
    if (answers or mapping) and not form:
        raise typer.BadParameter(f"{'--set' if answers else '--map'} goes with --form.")
    if report and report.suffix != ".html":
        raise typer.BadParameter("The name of the report must end in .html.")
    _start_java(8 if exhaustive else 1)

    from scoreform.crosstest.report import report_page
    from scoreform.definition.library import load
    from scoreform.embedding import any_form
    from scoreform.system.files import Output

    definition = load(score)
    page = Output(report, "crosstest", inputs=[form, mapping]) if report else None
    with progress_bars() as progress, _saving_draft(form):
        test = any_form.crosstest(
            definition,
            form,
            mapping=mapping,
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
        _print(test, is_edited=bool(form) and not test.compared)
    if test.mismatches:
        raise typer.Exit(1)


def _print(test: CrossTest, is_edited: bool) -> None:
    from scoreform.crosstest.report import LATER_SCREEN, coverage, verdict

    typer.echo(f"{test.form}: {verdict(test)} {coverage(test)}")
    lists = {
        "Compared, on records that can be submitted": ", ".join(test.compared),
        "Set aside, as not ODK's": "; ".join(test.set_aside),
        "Missing from this form, so not compared": ", ".join(test.not_compared),
        "Reworded, so check meaning and units by eye": ", ".join(test.reworded),
    }
    for title, names in lists.items():
        if names:
            typer.echo(f"{title}: {names}.")
    for diagnosis in test.diagnoses:
        typer.echo(f"\n{diagnosis}")
    for warning in test.warnings:
        typer.echo(f"\n{warning}\n{LATER_SCREEN}")
    if is_edited and test.mismatches:
        typer.echo("\nFix: Undo that edit, or change the definition and build again.")


@contextmanager
def _saving_draft(form: Path | None) -> Iterator[None]:
    """A draft of a mapping never replaces a file: the user may have filled that in."""
    from scoreform.crosstest.audit.binding import UnmappedError
    from scoreform.system.errors import Problem
    from scoreform.system.files import write_file

    try:
        yield
    except UnmappedError as error:
        if not (form and error.draft):
            raise
        path = Path(f"{form.stem}-mapping.yaml")
        if os.path.lexists(path):
            hint = Problem("This file was not used.", "If it is the mapping, give --map.", path)
        else:
            write_file(path, error.draft)
            fix = "Fill in its gaps, and run this again with --map."
            hint = Problem("This is a draft of a mapping file for the form.", fix, path)
        raise UnmappedError(*error.problems, hint) from None
