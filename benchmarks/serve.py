"""An edit on the local page, beside one run of `xls2xform` on the same form.

The time is from the request to the last byte of the page and of its card, over real HTTP. The
peer skips its validation, which makes the target harder to meet.
"""

import sys
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode
from urllib.request import ProxyHandler, Request, build_opener

from benchmarks.harness import Comparison, Timing, call, in_turns, process, report
from scoreform.releasing.release import prepare
from scoreform.targets.xlsform.forms import score_form
from tests.web.serving import serving

TARGET = 1 / 5


class Job(NamedTuple):
    what: str
    score: str
    box: str
    first: float
    """Each edit types a slightly higher number, so that the server has seen none of them before."""
    languages: tuple[str, ...] = ("en",)
    at_most: float | None = None


AULD, CUT_OFF = "tb-hiv-auld", "results.moderate.from:0"
JOBS = [
    Job("a cut-off", AULD, CUT_OFF, 3, at_most=TARGET),
    Job("a threshold", AULD, "points.anaemia.if:0", 9, at_most=TARGET),
    Job("the threshold of a formula", AULD, "points.underweight.if:0", 17),
    Job("a cut-off in three languages", AULD, CUT_OFF, 3, ("en", "fr", "ar"), TARGET),
    Job("the prevalence", "tb-empiric-baik", "settings.prevalence.value:0", 0.15),
    Job("a cut-off", "tbm-screen-dong", "results.suspected.from:0", 12),
    Job("a cut-off", "tbm-full-dong", "results.likely.if:0", 30),
]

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
        self.html = _text(Request(f"{self.url}/edit", sent, {"X-Scoreform-Script": "yes"}))

    def update(self) -> None:
        self.answer()
        self.card = _text(Request(f"{self.url}/card"))
        if "aria-busy" in self.html:
            self.html = _text(Request(f"{self.url}?wait"))


def _text(request: Request) -> str:
    with _browser.open(request) as response:
        return response.read().decode()


def _compared(job: Job, home: str, folder: Path) -> Comparison:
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
    return Comparison(
        f"serve {job.score}, edit {job.what}",
        Timing(updated.seconds),
        "xls2xform --skip_validate",
        peer,
        job.at_most,
        remark=f"First answer in {answered.seconds:.3f} s" if is_whole else "A part is missing",
        correct=is_whole,
    )


def measure() -> Iterator[Comparison]:
    with tempfile.TemporaryDirectory() as name, serving(Path(name)) as server:
        for job in JOBS:
            yield _compared(job, server.url, Path(name))


if __name__ == "__main__":
    sys.exit(report(measure()))
