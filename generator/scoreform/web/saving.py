"""Work on the disk, so that it outlasts the server. It never holds patient data."""

import json
import re
import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import datetime
from pathlib import Path

from scoreform.formats.xlsx import archive
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import explaining_os_errors, read_bytes, write_file
from scoreform.web.opening import MAX_BYTES

_WORK, _FILES = "work.json", "opened.zip"
_FORMAT = 1


@dataclass(frozen=True)
class Work:
    """All that is saved of a session, besides the files that were opened."""

    library: str = ""
    """`id@version`, if a library score was opened."""
    typed: Mapping[str, str] = field(default_factory=dict)
    """The boxes that differ from what they held at first, in the order of typing."""
    issued: Mapping[str, str] = field(default_factory=dict)
    """The fingerprint of each `id@version` that was opened or downloaded."""
    attached: Mapping[str, str] = field(default_factory=dict)
    confirmations: tuple[Mapping[str, str], ...] = ()
    """What the tokens in the box `confirmed` stand for."""
    summary: tuple[str, ...] = ()
    """A title and a few words for the first page, which does not load the score."""
    ticks: Mapping[str, str] = field(default_factory=dict)
    """Those of the monthly counts."""


def usual_folder() -> Path:
    from platformdirs import user_data_path

    return user_data_path("scoreform", appauthor=False) / "work"


@dataclass(frozen=True)
class SavedWork:
    """The folder of one session."""

    path: Path

    @staticmethod
    def all_in(folder: Path) -> list["SavedWork"]:
        """The latest first."""
        found = (SavedWork(file.parent) for file in folder.glob(f"*/{_WORK}"))
        return sorted((w for w in found if is_key(w.key)), key=lambda w: w.time, reverse=True)

    @property
    def key(self) -> str:
        return self.path.name

    @property
    def time(self) -> datetime:
        return datetime.fromtimestamp((self.path / _WORK).stat().st_mtime).astimezone()

    def read(self) -> Work | None:
        if not (file := self.path / _WORK).is_file():
            return None
        with suppress(ValueError, TypeError, KeyError, AttributeError):
            data = json.loads(read_bytes(file, MAX_BYTES))
            if data.pop("format") == _FORMAT:
                work = Work(**data | {k: tuple(data[k]) for k in ("summary", "confirmations")})
                texts = *work.typed.values(), *work.issued.values(), *work.attached.values()
                if all(
                    isinstance(text, str) for text in (work.library, *texts, *work.ticks.values())
                ):
                    return work
        cause = "This saved work is damaged, or comes from a newer scoreform."
        raise ScoreformError(Problem(cause, "Open your last zip instead.", file))

    def opened_zip(self) -> tuple[str, bytes]:
        return _FILES, read_bytes(self.path / _FILES, 2 * MAX_BYTES)

    def write(self, work: Work, opened: Mapping[str, bytes]) -> None:
        with explaining_os_errors("write", self.path):
            self.path.mkdir(0o700, parents=True, exist_ok=True)
        if not (work.library or (self.path / _FILES).is_file()):
            write_file(self.path / _FILES, archive(opened), private=True)
        text = json.dumps({"format": _FORMAT, **asdict(work)}, indent=1)
        write_file(self.path / _WORK, text, overwrite=True, private=True)

    def remove(self) -> None:
        with explaining_os_errors("remove", self.path), suppress(FileNotFoundError):
            shutil.rmtree(self.path)


def is_key(text: str) -> bool:
    return bool(re.fullmatch("[0-9a-f]{16}", text))
