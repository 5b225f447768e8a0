"""A long list to choose from, such as a country's facilities, read from a CSV file."""

import csv
import re
from hashlib import sha256
from io import StringIO
from pathlib import Path
from typing import NoReturn
from unicodedata import normalize

from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import read_text

CODE_PATTERN = r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}"
CODE_FIX = "Use letters, digits, _ . and - with no spaces, as in DiszpKrYNg8."
MAX_ROWS = 20_000

_MAX_BYTES = 5_000_000


def tidy_list(path: Path) -> bytes:
    """The columns `name`, `label` and any `district`, as every ODK engine can read them."""

    def refuse(line: int, cause: str, fix: str) -> NoReturn:
        raise ScoreformError(Problem(cause, fix, path, line))

    # An accent can be typed in two ways, which would make two districts of one.
    text = normalize("NFC", read_text(path, _MAX_BYTES))
    separator = max(",;\t", key=text.partition("\n")[0].count)
    reader = csv.reader(StringIO(text, newline=""), delimiter=separator, strict=True)
    try:
        lines = [(reader.line_num, [" ".join(c.split()) for c in cells]) for cells in reader]
    except csv.Error as error:
        refuse(reader.line_num, f"This is not valid CSV: {error}.", "Check its quotation marks.")
    header = [cell.lower() for cell in lines[0][1]] if lines else []
    columns = _columns(header, path)
    rows: dict[str, list[str]] = {}
    districts: dict[str, str] = {}
    shown: set[tuple[str, ...]] = set()
    for line, cells in (pair for pair in lines[1:] if any(pair[1])):
        if len(cells) != len(header):
            fix = "Put text that holds a comma in double quotes."
            refuse(line, "This row has more or fewer cells than headings.", fix)
        code, *words = row = [cells[header.index(column)] for column in columns]
        if not all(row):
            refuse(line, f"'{columns[row.index('')]}' is empty.", "Fill it in.")
        if not re.fullmatch(CODE_PATTERN, code):
            refuse(line, f"'{code}' cannot be a code.", CODE_FIX)
        if code in rows:
            refuse(line, f"The code '{code}' is used twice.", "Give each row its own.")
        for district in words[1:]:
            if (first := districts.setdefault(district.casefold(), district)) != district:
                cause = f"The district '{district}' is written '{first}' further up."
                refuse(line, cause, "Write it the same way in every row.")
        if tuple(words) in shown:
            refuse(line, f"Two rows read '{words[0]}'.", "Add what tells them apart to the label.")
        rows[code] = row
        shown.add(tuple(words))
    if not 0 < len(rows) <= MAX_ROWS:
        refuse(1, f"A list needs 1 to {MAX_ROWS:,} rows.", "Check that it is the right file.")
    if "district" in columns:
        # A spreadsheet may alter quotes in a name, so the form filters by a code.
        columns.append("district_code")
        for row in rows.values():
            row.append(f"d{sha256(row[2].encode()).hexdigest()[:12]}")
    written = StringIO()
    csv.writer(written, lineterminator="\n").writerows([columns, *rows.values()])
    return written.getvalue().encode()


def _columns(header: list[str], path: Path) -> list[str]:
    """Another heading may be meant as `district`, so none is passed over."""
    columns = ["name", "label", *["district"] * ("district" in header)]
    if any(header.count(column) != 1 for column in columns):
        cause = "The first line needs the headings name and label, once each."
        fix = "Head the codes 'name', and what people read 'label'. 'district' may be added."
    elif unknown := [heading for heading in header if heading and heading not in columns]:
        cause = f"The form cannot use the column '{unknown[0]}'."
        fix = "Use only the headings name, label and district. Rename this column, or delete it."
    else:
        return columns
    raise ScoreformError(Problem(cause, fix, path, 1))
