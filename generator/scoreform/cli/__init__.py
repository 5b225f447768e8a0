"""The command line. Each module in `commands` has its own `app`."""

import atexit
import gc
import io
import signal
import sys
from importlib import import_module
from typing import Annotated

import typer

from scoreform.cli.terminal import print_json
from scoreform.system.errors import ScoreformError

_IN_ORDER_OF_USE = (
    *("scores", "build", "embed", "engines"),
    *("serve", "adapting", "translations", "publish"),
    *("batch", "report", "accuracy", "derive"),
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"scoreform {version('scoreform')}")
        raise typer.Exit


def application() -> typer.Typer:
    app = typer.Typer(
        help="Compile a clinical score into a cross-tested ODK form, cards and wall charts.",
        no_args_is_help=True,
        add_completion=False,
        # A traceback's local variables could hold patient data.
        pretty_exceptions_enable=False,
    )
    for module in _IN_ORDER_OF_USE:
        app.add_typer(import_module(f"scoreform.cli.commands.{module}").app)

    @app.callback()
    def options(
        version: Annotated[
            bool, typer.Option("--version", help="Show the version.", callback=_print_version)
        ] = False,
    ) -> None: ...

    return app


def _exit_cleanly_on_signals() -> None:
    """Treat a request to stop like Ctrl-C, so that half-written and temporary files are removed."""
    known = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]

    def stop(number: int, _: object) -> None:
        # A terminal that closes can hang up twice, which must not cut the cleaning short.
        for each in known:
            signal.signal(each, lambda *_: None)
        sys.exit(128 + number)

    for each in known:
        if signal.getsignal(each) != signal.SIG_IGN:  # As nohup leaves it.
            signal.signal(each, stop)


def main(arguments: list[str] | None = None) -> None:
    if arguments is None:
        arguments = sys.argv[1:]
        # Most objects come from imports and live to the end, so collecting them is wasted time.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        _exit_cleanly_on_signals()
    for stream in sys.stdout, sys.stderr:
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")  # Not every console can show every script.
    try:
        application()(arguments, prog_name="scoreform")
    except ScoreformError as error:
        if "--json" in arguments:
            print_json({"problems": error.problems})
        typer.echo(error, err=True)
        sys.exit(1)
