from pathlib import Path
from threading import Thread
from typing import Annotated

import typer

from scoreform.cli.terminal import MINISTRY, JsonOption, print_json

app = typer.Typer()


@app.command(rich_help_panel=MINISTRY)
def serve(
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="With 0, any free port.")
    ] = 8642,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    work: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Save edits here, and not in your user's data folder."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Open a page on this computer to change a score, see what follows and try the form."""
    import webbrowser

    from scoreform.web.saving import usual_folder
    from scoreform.web.server import listen

    server = listen(port, (work or usual_folder()).absolute())
    if as_json:
        print_json({"url": server.url})
    else:
        typer.echo(f"The page is at {server.url}")
        typer.echo("Keep this window open. Press Ctrl-C to stop. Your edits are saved as you type.")
    if browser:  # Opening it may not return until the browser is closed.
        Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
    server.run()
