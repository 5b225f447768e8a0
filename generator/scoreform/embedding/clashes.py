"""Names that an author has added to a form which holds the score already."""

from pathlib import Path

from scoreform.crosstest.form_file import SheetRow, cell_of
from scoreform.embedding.names import MARK_COLUMN, Names
from scoreform.engines.xform import REFERENCE
from scoreform.system.errors import Problem, ScoreformError


def give_way(survey: list[SheetRow], path: Path, score_id: str, is_replaced: bool) -> None:
    """Rename the score's rows in memory, since pyxform cannot read a name that two rows have."""
    ours: dict[int, SheetRow] = {}
    theirs: dict[int, SheetRow] = {}
    for number, row in enumerate(survey, 2):
        if cell_of(row, MARK_COLUMN).partition(" ")[0] == score_id:
            ours[number] = row
        elif cell_of(row, "disabled").lower() not in ("yes", "true", "true()"):
            theirs[number] = row
    own = {cell_of(row, "name") for row in ours.values()} - {""}
    named = (n for n, row in theirs.items() if not cell_of(row, "type").startswith("end"))
    clashes = {name: n for n in named if (name := cell_of(theirs[n], "name")) in own}
    names = Names(score_id, {name.lower() for name in clashes})

    def refusal(cause: str, fix: str, number: int) -> ScoreformError:
        return ScoreformError(Problem(cause, fix, path, place=f"sheet survey, row {number}"))

    for name, number in clashes.items():
        if not is_replaced:
            fix = "Rename this row, or run scoreform embed on this file to rename the score's."
            raise refusal(f"The score has a row '{name}' too.", fix, number)
        for reader, row in theirs.items():
            read = (
                r.rpartition("#")[2] for cell in row.values() for r in REFERENCE.findall(str(cell))
            )
            if name in read:
                cause = (
                    f"It reads '{name}', which is the name of row {number} and of a score's row."
                )
                new = f"${{{names.field(name)}}}"
                fix = f"For the score's, write {new}. For yours, rename row {number}."
                raise refusal(cause, fix, reader)
    for row in ours.values() if clashes else ():
        for title, cell in row.items():
            is_name = title.strip().lower() == "name"
            row[title] = names.field(cell) if is_name else names.in_text(cell)
