"""`scoreform publish` and `scoreform download`"""

from pathlib import Path
from typing import Annotated

import typer

from scoreform.cli.terminal import (
    MINISTRY,
    JsonOption,
    LanguageOption,
    ScoreArgument,
    print_json,
    progress_bars,
)

app = typer.Typer()

ProjectOption = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Central's project, if not the configured one."),
]
ConfigOption = Annotated[
    Path | None,
    typer.Option(metavar="FILE", help="pyodk's configuration, if not ~/.pyodk_config.toml."),
]
TimeoutOption = Annotated[
    float, typer.Option(min=0.1, max=3600, metavar="SECONDS", help="How long to wait for Central.")
]

_OUTCOMES = {
    ("draft", True): "{was} uploaded as a draft. Try it on Central, then add --release.",
    ("draft", False): "is already the draft. Try it on Central, then add --release.",
    ("released", True): "{was} released. Phones with access get it at their next update.",
    ("released", False): "is already released.",
}
_LIMITS = {
    "site": "a phone gets only those of its own site.",
    "owner": "a phone gets only those that its own App User screened.",
}


@app.command(rich_help_panel=MINISTRY)
def publish(
    score: ScoreArgument,
    languages: LanguageOption = None,
    release: Annotated[
        bool, typer.Option("--release", help="Send it to phones. Otherwise it stays a draft.")
    ] = False,
    follow_up: Annotated[
        bool, typer.Option("--follow-up", help="Upload the form for laboratory results too.")
    ] = False,
    form: Annotated[
        Path | None,
        typer.Option(metavar="FILE.xlsx", help="Upload this form, made by embed, instead."),
    ] = None,
    beside: Annotated[
        list[str] | None,
        typer.Option(metavar="FORM_ID", help="A like form that is meant to stay on the phones."),
    ] = None,
    accept_losses: Annotated[
        bool,
        typer.Option("--accept-losses", help="Go on though a field, language or draft is lost."),
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would happen, and change nothing.")
    ] = False,
    builds: Annotated[
        Path, typer.Option(metavar="DIR", help="The build folder, which keeps the definition.")
    ] = Path("build"),
    project: ProjectOption = None,
    config: ConfigOption = None,
    timeout: TimeoutOption = 120,
    as_json: JsonOption = False,
) -> None:
    """Cross-test a score's form, and upload it to ODK Central as a draft."""
    from scoreform.central import publishing

    with progress_bars() as progress:
        done = publishing.publish(
            score,
            languages,
            release=release,
            follow_up=follow_up,
            form=form,
            beside=beside or (),
            accept_losses=accept_losses,
            dry_run=dry_run,
            builds=builds,
            project=project,
            config=config,
            timeout=timeout,
            progress=progress,
        )
    if as_json:
        print_json(done)
        return
    found = f"but not checked: {'; '.join(done.caveats)}" if done.caveats else "no mismatch"
    typer.echo(f"Cross-test: {done.cases:,} cases, {found}. Fingerprint {done.fingerprint}.")
    typer.echo(f"Project {done.project} on {done.server}:")
    for upload in done.forms:
        was = "would be" if dry_run else "was"
        outcome = _OUTCOMES[upload.state, upload.changed].format(was=was)
        typer.echo(f"  {upload.form_id}, version {upload.version}, {outcome}")
        for line in (*upload.losses, *upload.notes):
            typer.echo(f"    {line}")
    if cases := done.case_list:
        typer.echo(f"  {cases.name}, the list of cases: {_LIMITS[cases.seen_by]}")
        for line in (*cases.losses, *cases.notes):
            typer.echo(f"    {line}")
        if done.forms[-1].state == "draft":
            typer.echo("    The draft has an empty list. Only --release links it to this one.")
    for caution in done.cautions:
        typer.echo(caution)


@app.command(rich_help_panel=MINISTRY)
def download(
    score: ScoreArgument,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="A .csv, or a .zip for a form with repeats.")
    ],
    follow_up: Annotated[
        bool, typer.Option("--follow-up", help="Those of the form for laboratory results.")
    ] = False,
    form: Annotated[
        str | None,
        typer.Option(metavar="FILE.xlsx", help="Those of this form, made by embed. Or its id."),
    ] = None,
    overwrite: Annotated[
        bool, typer.Option("--overwrite", help="Replace that file even if it was edited.")
    ] = False,
    project: ProjectOption = None,
    config: ConfigOption = None,
    timeout: TimeoutOption = 120,
    as_json: JsonOption = False,
) -> None:
    """Fetch all submissions from ODK Central, ready for batch and accuracy."""
    from scoreform.central import downloading

    done = downloading.download(
        score,
        out,
        follow_up=follow_up,
        form=form,
        overwrite=overwrite,
        project=project,
        config=config,
        timeout=timeout,
    )
    if as_json:
        print_json(done)
        return
    typer.echo(f"Wrote {done.submissions:,} submissions of {done.form_id} to {done.file}")
    if done.edited:
        typer.echo(f"Edited on Central: {done.edited:,}. The columns sent__ hold what was sent.")
