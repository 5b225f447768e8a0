from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from scoreform.cli.terminal import (
    DATA,
    DataArgument,
    EncodingOption,
    JsonOption,
    ScoreArgument,
    print_json,
    progress_bars,
)

if TYPE_CHECKING:
    from scoreform.tables.batch import Batch

app = typer.Typer()

_PROBLEMS_SHOWN = 15


@app.command(rich_help_panel=DATA)
def batch(
    score: ScoreArgument,
    data: DataArgument,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="The .csv, .tsv, .xlsx or .parquet file to write.")
    ],
    mapping: Annotated[
        Path | None,
        typer.Option("--map", metavar="FILE", help="Says what the columns and codes mean."),
    ] = None,
    builds: Annotated[
        Path,
        typer.Option(metavar="DIR", help="Where an export's forms were built."),
    ] = Path("build"),
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace that file even if it was edited.")
    ] = False,
    encoding: EncodingOption = None,
    as_json: JsonOption = False,
) -> None:
    """Add the total, the result and any problem to every row of a table."""
    from scoreform.tables.batch import batch

    with progress_bars() as progress:
        scored = batch(
            score, data, out, mapping, builds, progress, overwrite=overwrite, encoding=encoding
        )
    if as_json:
        print_json(scored)
    else:
        _describe(scored)
    raise typer.Exit(1 if scored.problems else 0)


def _describe(scored: "Batch") -> None:
    from scoreform.tables.records import counts_in_words

    def counted(count: int, what: str) -> None:
        typer.echo(f"  {count:>{len(f'{scored.rows:,}')},}  {what}")

    typer.echo(f"Wrote {_rows(scored.rows)} to {scored.out}.")
    for result, count in scored.results.items():
        counted(count, result)
    if scored.unscored:
        counted(scored.unscored, "without a result")
    if scored.left_out:
        typer.echo(f"Not counted, and marked in 'left_out': {counts_in_words(scored.left_out)}.")
    for note in scored.notes:
        typer.echo(f"Caution: {note}")
    for column, absent in scored.left_empty.items():
        typer.echo(f"{column} is left empty: the table has no column for {', '.join(absent)}.")
    if scored.fingerprints:
        typer.echo(f"Scored again by the definitions {', '.join(scored.fingerprints)}.")
        typer.echo(f"The stored values differ in {_rows(scored.differing)}.")
    if scored.renamed:
        new = ", ".join(scored.renamed.values())
        typer.echo(f"The table's own columns of the same names are kept as {new}.")
    if scored.problems:
        typer.echo(f"See the column 'problem' in {_rows(scored.with_problems)}:")
        for problem, count in islice(scored.problems.items(), _PROBLEMS_SHOWN):
            counted(count, problem)
        if len(scored.problems) > _PROBLEMS_SHOWN:
            typer.echo("  and other problems")
    if scored.draft:
        typer.echo(f"Say what the codes mean in {scored.draft}, and run this again with --map.")


def _rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"
