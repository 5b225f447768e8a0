"""A review as files: one offline page, its PDF, and the tables as a workbook."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from scoreform.accuracy import charts, wording
from scoreform.accuracy.assessment import CutoffReview
from scoreform.accuracy.findings import Cutoff
from scoreform.accuracy.tables import sheets
from scoreform.formats.html import render
from scoreform.formats.xlsx import workbook
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import MANIFEST, check_folder, install, with_manifest
from scoreform.targets.paper.pdf import to_pdf

NAME = "cut-off-review"
_MOST_ROWS = 24


@dataclass(frozen=True)
class Report:
    files: tuple[Path, ...]
    why_no_pdf: str = ""


def report_folder(score_id: str, out: Path | str | None) -> Path:
    """Refuses if the review would replace anything but an unedited review."""
    folder = Path(out or f"build/{score_id}-review")
    if (folder / MANIFEST).exists() and not any(folder.glob(f"{NAME}.*")):
        cause = f"This folder has a {MANIFEST} that is not a review's."
        raise ScoreformError(Problem(cause, "Give the review its own folder with --out.", folder))
    check_folder(folder, (f"{NAME}.{suffix}" for suffix in ("html", "pdf", "xlsx")))
    return folder


def write_report(review: CutoffReview, out: Path | str | None = None) -> Report:
    """Into the folder `out`, by default `build/<id>-review`. It replaces an unedited review."""
    folder = report_folder(review.scale.about.id, out)
    html, why_no_pdf = page(review), ""
    files = {f"{NAME}.html": html.encode(), f"{NAME}.xlsx": workbook(sheets(review))}
    try:
        files[f"{NAME}.pdf"] = to_pdf(html)
    except ScoreformError as error:  # A site's name in a script that the fonts lack, say.
        why_no_pdf = error.problems[0].cause
    install(folder, with_manifest(files), {})
    return Report(tuple(folder / name for name in sorted(files)), why_no_pdf)


def page(review: CutoffReview) -> str:
    rows = shown(review)
    return render(
        "accuracy/review.html",
        review=review,
        shown=rows,
        warned=warned(rows),
        say=wording,
        charts=charts,
    )


def warned(rows: Iterable[Cutoff]) -> dict[str, str]:
    """A mark for each of the score's own cautions that stands beside one of these cut-offs."""
    said = dict.fromkeys(row.caution for row in rows if row.caution)
    return {caution: "!" * number for number, caution in enumerate(said, 1)}


def shown(review: CutoffReview) -> list[Cutoff]:
    """Few enough cut-offs to read, with those that meet a goal or are next to the one in force."""
    rows, goals = review.overall.cutoffs, {goal.from_ for goal in review.goals}
    every = (len(rows) - 1) // _MOST_ROWS + 1
    in_force = [n for n, row in enumerate(rows) if row.from_ == review.cutoff_in_force]
    return [
        row
        for n, row in enumerate(rows)
        if n % every == 0 or row.from_ in goals or any(abs(n - at) <= 2 for at in in_force)
    ]
