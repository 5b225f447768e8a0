"""A spreadsheet's cell that is not text."""

from datetime import date, time, timedelta
from typing import NamedTuple


class Formatted(NamedTuple):
    value: float | date | time | timedelta
    number_format: str
    """As a spreadsheet writes it, such as `00000` or `dd/mm/yyyy`."""
