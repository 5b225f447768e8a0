import typer

from scoreform.cli.terminal import WRITING, JsonOption, print_json

app = typer.Typer()


@app.command("install-engines", rich_help_panel=WRITING)
def install_engines(as_json: JsonOption = False) -> None:
    """Download ODK Web Forms and Enketo, for crosstest --engine. It needs Node.js.

    They go into your cache folder, or into the folder that SCOREFORM_ENGINES names.
    """
    from scoreform.engines.web import tools

    typer.echo("Downloading the engines with npm...", err=True)
    installation = tools.install_engines()
    if as_json:
        print_json(installation)
    else:
        typer.echo(f"Installed ODK Web Forms and Enketo in {installation.folder}")
