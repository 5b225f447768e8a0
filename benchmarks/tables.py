"""Scores with long tables: their build, and what a phone has to do for them."""

import shutil
import sys
import tempfile
from functools import partial
from itertools import cycle
from pathlib import Path

from benchmarks.harness import Comparison, Timing, call, in_turns, process, report
from scoreform import api
from scoreform.engines.javarosa import JavaRosaRecord
from scoreform.engines.protocol import Watch
from scoreform.engines.xform import XForm
from scoreform.releasing.release import prepare
from scoreform.targets.xlsform.forms import score_form

MADE_UP = Path(__file__).parents[1] / "tests" / "made_up"
AULD = "tb-hiv-auld@1"
REPEATS = 200


def builds(folder):
    for name in "risk-chart", "z-score":
        file = MADE_UP / f"{name}.yaml"
        id = api.load(file).score.id

        def build(file=file):
            shutil.rmtree(folder / "build", ignore_errors=True)
            return process("scoreform", "build", file, cwd=folder)

        convert = partial(
            process, "xls2xform", folder / "build" / id / f"{id}.xlsx", folder / "x.xml"
        )
        built, peer = in_turns(build, convert)
        yield Comparison(f"build {name}, cold", built, "xls2xform", peer, at_most=5)


def on_javarosa(score, answers):
    """Jobs that open the form, and that change its height with the other answers given."""
    form = XForm.parse(score_form(prepare(score).localisations).xml, "form")
    open_form = partial(JavaRosaRecord, form, Watch(frozenset(), frozenset()))
    record, heights = open_form(), cycle(["100.04", "119.35"])
    for field, text in answers.items():
        record.store(field, text)

    def each(job):
        return lambda: Timing(call(lambda: [job() for _ in range(REPEATS)]).seconds / REPEATS)

    return each(open_form), each(lambda: record.enter("height", next(heights)))


def measure():
    with tempfile.TemporaryDirectory() as name:
        yield from builds(Path(name))
    signs = dict.fromkeys(["ever_smoked", "cough", "fever", "night_sweats", "weight_loss"], "no")
    measured = {"temperature": "37", "weight": "20", "height": "110", "haemoglobin": "12"}
    auld = on_javarosa(AULD, {"sex": "male", **signs, **measured})
    z_score = on_javarosa(MADE_UP / "z-score.yaml", {"sex": "male", "weight": "20"})
    for job, ours, peer in zip(("open", "answer one question of"), z_score, auld, strict=True):
        timings = in_turns(ours, peer, runs=7)
        yield Comparison(f"{job} the z-score form", timings[0], "Auld's", timings[1], at_most=3)


if __name__ == "__main__":
    sys.exit(report(measure()))
