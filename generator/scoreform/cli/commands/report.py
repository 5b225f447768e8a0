from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scoreform.cli.outcome_options import (
    DaysBeforeOption,
    IdOption,
    LabMappingOption,
    MappingOption,
    OutcomeOption,
    option,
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
    from scoreform.reporting.monthly import MonthlyReport

app = typer.Typer()

_OUTPUT = "What to write"


@app.command(rich_help_panel=DATA)
def report(
    score: ScoreArgument,
    data: DataArgument,
    lab: Annotated[
        Path | None, option("--lab", "FILE", "The follow-up records, or a lab's table of results.")
    ] = None,
    needs_test: Annotated[
        list[str] | None,
        option("--needs-test", "RESULT", "A result that calls for a test. Repeat it for more."),
    ] = None,
    mapping: MappingOption = None,
    lab_mapping: LabMappingOption = None,
    outcome: OutcomeOption = "lab_result",
    id_column: IdOption = "client_id",
    days_before: DaysBeforeOption = 0,
    builds: Annotated[
        Path, option("--builds", "DIR", "Where an export's forms were built.")
    ] = Path("build"),
    out: Annotated[
        Path | None, option("--out", "DIR", "The folder. By default build/<id>-report.", _OUTPUT)
    ] = None,
    first_month: Annotated[
        str | None, option("--from", "MONTH", "The first month, such as 2027-01.", _OUTPUT)
    ] = None,
    last_month: Annotated[str | None, option("--to", "MONTH", "The last month.", _OUTPUT)] = None,
    dhis2: Annotated[
        Path | None,
        option("--dhis2", "FILE", "Your DHIS2 identifiers, for a data value set.", _OUTPUT),
    ] = None,
    waiting: Annotated[
        Path | None,
        option("--waiting", "FILE", "Also list who still waits, by ID, in this file.", _OUTPUT),
    ] = None,
    encoding: EncodingOption = None,
    lab_encoding: LabEncodingOption = None,
    as_json: JsonOption = False,
) -> None:
    """Count who was screened, tested and treated, by site and month."""
    from scoreform.reporting.command import report
    from scoreform.reporting.tables import document

    if lab_mapping and not lab:
        raise typer.BadParameter("--lab-map needs --lab.")
    with progress_bars() as progress:
        counted = report(
            score,
            data,
            out,
            lab=lab,
            mapping=mapping,
            lab_mapping=lab_mapping,
            encoding=encoding,
            lab_encoding=lab_encoding,
            outcome=outcome,
            id_column=id_column,
            days_before=days_before,
            needs_test=needs_test or (),
            first_month=first_month,
            last_month=last_month,
            dhis2=dhis2,
            waiting=waiting,
            builds=builds,
            progress=progress,
        )
    if as_json:
        print_json(document(counted))
        return
    _describe(counted)
    if waiting:
        typer.echo(f"Wrote {waiting}, with {counted.waiting:,} waiting. It holds IDs.")


def _describe(report: "MonthlyReport") -> None:
    from scoreform.accuracy.wording import NOT_KNOWN, counted
    from scoreform.reporting.counts import NO_MONTH
    from scoreform.tables.records import counts_in_words

    steps = ["screened", *["tested", "positive", "treated"] * report.has_laboratory]
    rows = [*((month.period or NO_MONTH, month) for month in report.months), ("All", report.total)]
    print_table(
        ["Month", *map(str.capitalize, steps)],
        (
            [name, *(NOT_KNOWN if (n := getattr(row, s)) is None else f"{n:,}" for s in steps)]
            for name, row in rows
        ),
    )
    typer.echo()
    if report.left_out:
        typer.echo(f"Left out: {counts_in_words(report.left_out)}.")
    if report.total.unscored:
        typer.echo(f"Screened, with no result: {counted(report.total.unscored, 'visit')}.")
    for caution in report.cautions:
        typer.echo(f"Caution: {caution}")
    typer.echo("\n".join(f"Wrote {file}" for file in report.files))
