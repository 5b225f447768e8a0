"""The files that a form reads on the phone: finding them, and looking things up in them."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from io import StringIO
from pathlib import Path

from scoreform.engines.xform import XForm
from scoreform.program.media import media_folder
from scoreform.system.files import read_bytes

MAX_ATTACHMENT_BYTES = 100_000_000


def beside(form: Path, names: Iterable[str]) -> Iterator[tuple[str, bytes]]:
    """Those of the files that are in the form's media folder, or in the form's own folder."""
    folders = form.with_name(media_folder(form.stem)), form.with_name("media"), form.parent
    for name in (name for name in names if Path(name).name == name):
        if found := next((f / name for f in folders if (f / name).is_file()), None):
            yield name, read_bytes(found, MAX_ATTACHMENT_BYTES)


def with_attachments(form: XForm, path: Path) -> XForm:
    """With the data files that lie beside it. `missing_files` then names the others."""
    return replace(form, attachments={**dict(beside(path, form.data_files)), **form.attachments})


class PullData:
    """ODK Collect's `pulldata`. It is no part of JavaRosa, so this is an imitation.

    The first row that matches wins, letter case does not count, and no match gives no text.
    """

    def __init__(self, attachments: Mapping[str, bytes]) -> None:
        self._files = {name.lower(): content for name, content in attachments.items()}
        self._rows: dict[tuple[str, str], dict[str, dict[str, str]]] = {}

    def __call__(self, file: str, wanted: str, key: str, value: str) -> str:
        index = f"{file.lower().removesuffix('.csv')}.csv", _column(key)
        if index not in self._rows:
            self._rows[index] = self._by_key(*index)
        return self._rows[index].get(value.lower(), {}).get(_column(wanted), "")

    def _by_key(self, file: str, key: str) -> dict[str, dict[str, str]]:
        text = self._files.get(file, b"").decode("utf-8-sig", errors="replace")
        lines = csv.reader(StringIO(text, newline=""))
        header = list(map(_column, next(lines, [])))
        rows = [dict(zip(header, line, strict=False)) for line in lines]
        return {row[key].lower(): row for row in reversed(rows) if key in row}


def _column(heading: str) -> str:
    return re.sub("[^a-z0-9_]", "_", heading.strip().lower())
