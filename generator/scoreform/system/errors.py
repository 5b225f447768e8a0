"""The one exception that users are meant to see."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path


@dataclass(frozen=True)
class Problem:
    """What is wrong, how to fix it, and where."""

    cause: str
    fix: str = ""
    file: Path | str | None = None
    line: int | None = None
    place: str = ""
    """A key such as `points.anaemia.if`, a column or a row."""

    def __str__(self) -> str:
        line = self.line and f"line {self.line}"
        where = ", ".join(str(part) for part in (self.file, line, self.place) if part)
        what = f"{where}: {self.cause}" if where else self.cause
        return f"{what}\n  Fix: {self.fix}" if self.fix else what


class ScoreformError(Exception):
    """Bad input or a failed check. Commands print the problems and exit with status 1."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """The fix for a misspelt name: the nearest known one, or else the choice."""
    names = list(known)
    if nearest := get_close_matches(word.lower(), names, n=1):
        return f"Did you mean '{nearest[0]}'?"
    listed = ", ".join(names[:30]) + (", ..." if len(names) > 30 else "")
    return f"Use one of: {listed}." if names else "Define it first."


class InvalidValueError(ValueError):
    """A fault in one value. Whoever catches it knows where the value stood."""

    def __init__(self, cause: str, fix: str = "") -> None:
        super().__init__(cause)
        self.cause = cause
        self.fix = fix


def require_not_misspelt(unread: str, lacking: Iterable[str]) -> None:
    """For an entry that nothing reads. It may serve another purpose, unless it is a near miss."""
    if meant := get_close_matches(unread, lacking, 1, 0.8):
        fix = f"Did you mean '{meant[0]}'? If not, give it a less similar name."
        raise InvalidValueError("Nothing reads this entry.", fix)
