"""The options of the commands that join a register to its outcomes."""

from pathlib import Path
from typing import Annotated, Any

import typer

INPUT = "Reading the data"


def option(name: str, metavar: str, help: str, panel: str = INPUT) -> Any:
    return typer.Option(name, metavar=metavar, help=help, rich_help_panel=panel)


MappingOption = Annotated[
    Path | None, option("--map", "FILE", "Says what DATA's columns and codes mean.")
]
LabMappingOption = Annotated[
    Path | None, option("--lab-map", "FILE", "The same as --map, for the lab file.")
]
OutcomeOption = Annotated[
    str, option("--outcome", "COLUMN", "Who was positive, in DATA or in the lab file.")
]
IdOption = Annotated[str, option("--id", "COLUMN", "The ID in both files.")]
DaysBeforeOption = Annotated[
    int, option("--days-before", "N", "Count a lab result from N days before the visit.")
]
