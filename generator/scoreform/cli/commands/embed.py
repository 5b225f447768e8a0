"""`embed`."""

from pathlib import Path
from typing import Annotated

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


@app.command(rich_help_panel=WRITING)
def embed(
    score: ScoreArgument,
    host: Annotated[Path, typer.Argument(metavar="HOST.xlsx", help="Your form. It is only read.")],
    into: Annotated[
        str, typer.Option(metavar="GROUP", help="The group or repeat that the score goes into.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The new form.")],
    mapping: Annotated[
        Path | None,
        typer.Option("--map", metavar="FILE", help="Which answers your form has already."),
    ] = None,
    languages: LanguageOption = None,
    answers: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="For the test, an answer in your form."),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace --out even if it was edited.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Put a score into a form that you already have, and cross-test it there."""
    from scoreform.engines.workers import workers

    workers().warm_up()

    from scoreform.crosstest.report import verdict
    from scoreform.embedding import command

    with progress_bars() as progress:
        done = command.embed(
            score,
            host,
            into=into,
            out=out,
            mapping=mapping,
            languages=languages,
            answers=assignments(answers),
            overwrite=overwrite,
            progress=progress,
        )
    if as_json:
        print_json(done)
        return
    typer.echo(f"{done.file}: {verdict(done.crosstest)}")
    verb = "replace the earlier ones" if done.replaced else "were added"
    typer.echo(f"{done.rows} rows {verb} in {into}: {done.score}, fingerprint {done.fingerprint}.")
    if done.reused:
        sources = (f"{name} ({', '.join(own) or 'fixed'})" for name, own in done.reused.items())
        typer.echo(f"Taken from the form: {', '.join(sources)}.")
    if done.renamed:
        pairs = (f"{name} is {new}" for name, new in done.renamed.items())
        typer.echo(f"The form had these names, so the score's {', '.join(pairs)}.")
    if done.attachments:
        typer.echo(f"Upload the files in {done.attachments[0].parent} with the form.")
    typer.echo("Before you upload it, give the form a new version in its sheet settings.")
    for remark in done.remarks:
        typer.echo(f"  Note: {remark}")
