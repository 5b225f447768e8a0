"""An edit on the local page of every library score, beside one run of `xls2xform` on its form.

The times are over real HTTP, from the request to the last byte: of the page, and then of its card
and of who is reclassified. The peer skips its validation, which makes the target harder to meet.
"""

import re
import sys
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from benchmarks.harness import Comparison, Timing, call, in_turns, process, report
from scoreform.definition.library import library_ids, load
from scoreform.releasing.release import prepare
from scoreform.targets.xlsform.forms import score_form
from scoreform.web.boxes import Boxes
from tests.web.serving import serving

TARGET = 1 / 5


class Job(NamedTuple):
    what: str
    score: str
    box: str
    first: float
    """Each edit types a slightly higher number, so that the server has seen none of them before."""
    languages: tuple[str, ...] = ("en",)


def jobs() -> Iterator[Job]:
    """The first cut-off of each score, and three other kinds of edit."""
    for score in library_ids():
        boxes = Boxes(load(score)).initial
        box = next(name for name in boxes if re.search(r"results\.\w+\.(from|if):0$", name))
        yield Job("a cut-off", score, box, float(boxes[box]) - 0.5)
    auld, languages = "tb-hiv-auld", ("en", "fr", "ar")
    yield Job("a cut-off in three languages", auld, "results.moderate.from:0", 3, languages)
    yield Job("the threshold of a formula", auld, "points.underweight.if:0", 17)
    yield Job("the prevalence", "tb-empiric-baik", "settings.prevalence.value:0", 15)


_browser = build_opener(ProxyHandler({}))


class Page:
    """It makes the requests that the page's script makes."""

    def __init__(self, home: str, job: Job) -> None:
        with _browser.open(f"{home}open", urlencode({"score": job.score}).encode()) as opened:
            self.url = opened.url
        ticked = {f"language:{code}": "yes" for code in job.languages}
        self.edits = ({job.box: f"{number:.2f}", **ticked} for number in count(job.first, 0.01))
        self.html = self.card = ""

    def answer(self) -> None:
        """A large score's first answer leaves out who is reclassified."""
        sent = urlencode(next(self.edits)).encode()
        self.html = _text(Request(f"{self.url}/edit", sent, {"X-Scoreform-Tab": "1"}))

    def update(self) -> None:
        self.answer()
        self.card = _text(Request(f"{self.url}/card"))
        if "aria-busy" in self.html:
            self.html = _text(Request(f"{self.url}?wait"))


def _text(request: Request) -> str:
    with _browser.open(request) as response:
        return response.read().decode()


def _compared(job: Job, home: str, folder: Path) -> Iterator[Comparison]:
    form = score_form(prepare(job.score, job.languages).localisations)
    (folder / "form.xlsx").write_bytes(form.xlsx)
    page = Page(home, job)
    page.update()
    answered, updated, peer = in_turns(
        lambda: call(page.answer),
        lambda: call(page.update),
        lambda: process("xls2xform", "--skip_validate", "form.xlsx", "form.xml", cwd=folder),
        runs=7,
    )
    is_whole = "Reclassified: <strong>" in page.html and f"{job.score}-local" in page.card
    for part, timing in ("the page", answered), ("with its card and counts", updated):
        yield Comparison(
            f"serve {job.score}, edit {job.what}: {part}",
            Timing(timing.seconds),
            "xls2xform --skip_validate",
            peer,
            TARGET,
            remark="" if is_whole else "A part is missing",
            correct=is_whole,
        )


def measure() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as name, serving(Path(name)) as server:
        for job in jobs():
            yield from _compared(job, server.url, Path(name))


if __name__ == "__main__":
    sys.exit(report(measure()))
