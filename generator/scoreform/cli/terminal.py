"""What the commands share: their common arguments, and ways to print."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, is_dataclass
from decimal import Decimal
from pathlib import Path
from typing import Annotated

import typer

from scoreform.system.progress import Progress, silently

ScoreArgument = Annotated[
    str, typer.Argument(metavar="SCORE", help="A library id, or the path of a YAML file.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
LanguageOption = Annotated[
    list[str] | None,
    typer.Option("--lang", metavar="CODE", help="A language such as fr. Repeat it for more."),
]
EncodingOption = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="Of a table that is not UTF-8, such as cp1252 or utf-16."),
]
LabEncodingOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The same as --encoding, for the lab file.")
]
_TABLES = "A register or an export: CSV, a spreadsheet, zip, Stata, SPSS or Parquet."
DataArgument = Annotated[Path, typer.Argument(metavar="DATA", help=_TABLES)]

WRITING = "Write and build a score"
DATA = "Work with data"
MINISTRY = "Adapt, approve and publish"


def assignments(arguments: Iterable[str] | None) -> dict[str, str]:
    """Read `name=value` arguments into a dictionary."""
    found: dict[str, str] = {}
    for argument in arguments or ():
        name, equals, value = (part.strip() for part in argument.partition("="))
        if not equals:
            raise typer.BadParameter(
                f"Write '{argument}' as name=value, in quotes if it has spaces."
            )
        if found.setdefault(name, value) != value:
            raise typer.BadParameter(f"'{name}' is given twice.")
    return found


def print_json(document: object) -> None:
    typer.echo(json.dumps(document, indent=2, default=_plain, allow_nan=False))


def _plain(value: object) -> object:
    if isinstance(value, Decimal):
        return int(value) if value == value.to_integral_value() else float(value)
    if is_dataclass(value) and not isinstance(value, type):
        return asdict(value)
    return str(value)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for title in header:
        table.add_column(title, overflow="fold")
    for row in rows:
        table.add_row(*map(str, row))
    Console(markup=False, emoji=False, highlight=False).print(table)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each task, on a terminal's standard error."""
    if not sys.stderr.isatty():
        yield silently
        return

    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bars:
        tasks: dict[str, progress.TaskID] = {}

        def advance(task: str, done: int, total: int | None, /) -> None:
            if task not in tasks:
                tasks[task] = bars.add_task(task, total=total)
            bars.update(tasks[task], completed=done, total=total)

        yield advance
