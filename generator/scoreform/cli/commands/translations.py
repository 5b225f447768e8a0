"""`scoreform translations`"""

from pathlib import Path
from typing import Annotated

import typer

from scoreform.cli.terminal import (
    MINISTRY,
    JsonOption,
    LanguageOption,
    ScoreArgument,
    print_json,
    print_table,
)

app = typer.Typer()

_LISTED_AFTER_IMPORT = 10
"""A sheet often comes back partly filled."""


@app.command(rich_help_panel=MINISTRY)
def translations(
    score: ScoreArgument,
    languages: LanguageOption = None,
    update: Annotated[
        bool, typer.Option("--update", help="Write the texts that need work into PO files.")
    ] = False,
    export_to: Annotated[
        Path | None,
        typer.Option("--export", metavar="FILE.xlsx", help="Write a spreadsheet to fill in."),
    ] = None,
    import_from: Annotated[
        Path | None,
        typer.Option("--import", metavar="FILE.xlsx", help="Take in a filled spreadsheet."),
    ] = None,
    reviewed_by: Annotated[
        str | None, typer.Option(metavar="NAME", help="Record who has checked the translation.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """See what is left to translate, exchange it with translators, and record their review."""
    from scoreform.translating import command

    status = command.translations(
        score,
        languages,
        update=update,
        export_to=export_to,
        import_from=import_from,
        reviewed_by=reviewed_by,
    )
    # Work that has just been handed out is expected to be unfinished.
    is_handed_out = update or export_to
    problems = [] if is_handed_out else [p for each in status.languages for p in each.problems]
    if as_json:
        print_json(status)
    elif not status.languages:
        typer.echo("There is nothing to translate. To start a language, give --lang.")
    else:
        listed = problems[:_LISTED_AFTER_IMPORT] if import_from else problems
        more = [f"And {len(problems) - len(listed)} more."] * (listed != problems)
        for line in (*listed, *more, *(f"Wrote {path}" for path in status.written)):
            typer.echo(line)
        print_table(
            ["Language", "Texts", "Need work", "Reviewed", "By"],
            (
                [s.language, s.texts, len(s.problems), s.reviewed, "; ".join(s.reviewers)]
                for s in status.languages
            ),
        )
        if problems:
            typer.echo("Add --export FILE.xlsx for a spreadsheet, or --update for PO files.")
    raise typer.Exit(1 if problems else 0)
