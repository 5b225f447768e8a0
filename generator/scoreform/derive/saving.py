"""Writes a derived definition and its report. It replaces only an unedited earlier pair."""

from pathlib import Path

from scoreform.derive.derivation import Derivation
from scoreform.derive.report import page
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import Output


def outputs(out: Path) -> tuple[Output, Output]:
    """The definition and its report. Refuses if either may not be replaced."""
    if out.suffix.lower() not in (".yaml", ".yml"):
        raise ScoreformError(Problem("A definition is a YAML file.", "End it in .yaml.", out))
    return Output(out, "derive"), Output(out.with_name(f"{out.stem}-report.html"), "derive")


def save(derivation: Derivation, out: Path | str) -> Path:
    """Write the definition to `out`, and return the path of the report beside it."""
    definition, report = outputs(Path(out))
    with report.open() as file:
        file.write(f"{page(derivation)}\n".encode())
        file.flush()  # A full disk must show before either file is replaced.
        definition.write(derivation.definition.resolved())
    return report.path
