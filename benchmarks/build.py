"""Writing and building scores, beside `xls2xform` converting and validating the same forms."""

import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.harness import Comparison, Timing, call, in_turns, process, report
from benchmarks.made_up import in_ten_languages
from scoreform import api
from scoreform.definition.library import library_ids

SCORE = "tb-hiv-auld"
PATIENT = dict.fromkeys(["ever_smoked", "fever", "night_sweats", "weight_loss"], "no") | {
    "sex": "male",
    "cough": "yes",
    "temperature": "38",
    "weight": "50",
    "height": "170",
    "haemoglobin": "unknown",
}


def measure():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        scoreform = partial(process, "scoreform", cwd=folder)

        def build(*scores):
            shutil.rmtree(folder / "build", ignore_errors=True)
            return scoreform("build", *scores)

        def xls2xform(*ids):
            forms = (folder / "build" / id / f"{id}.xlsx" for id in ids)
            timings = [process("xls2xform", form, folder / "peer.xml") for form in forms]
            return Timing(sum(timing.seconds for timing in timings))

        answers = [f"{name}={value}" for name, value in PATIENT.items()]
        built, peer, evaluated, checked, tested = in_turns(
            lambda: build(SCORE),
            lambda: xls2xform(SCORE),
            lambda: scoreform("evaluate", SCORE, *answers),
            lambda: scoreform("check", SCORE),
            lambda: scoreform("crosstest", SCORE),
            runs=5,
        )
        yield Comparison(f"build {SCORE}, cold", built, "xls2xform", peer, 2.2, most_megabytes=500)
        first, its_peer = in_turns(lambda: build(f"{SCORE}@1"), lambda: xls2xform(SCORE), runs=5)
        yield Comparison(f"build {SCORE}@1, cold", first, "xls2xform", its_peer, at_most=2.2)
        yield Comparison("crosstest", tested, "xls2xform", peer)
        yield Comparison("evaluate", evaluated, "xls2xform", peer, at_most=0.5)
        yield Comparison("check", checked, "xls2xform", peer, at_most=0.5)
        yield Comparison("list", scoreform("list"))
        yield Comparison("show", scoreform("show", SCORE))
        yield Comparison("new", scoreform("new", "my-score"))

        definition = api.load(SCORE)
        jobs = {
            "build": lambda: api.build(SCORE, out=folder / "python"),
            "crosstest": lambda: api.crosstest(SCORE),
            "check": lambda: api.check(SCORE),
            "evaluate": lambda: api.evaluate(definition, PATIENT),
        }
        for verb, job in jobs.items():
            (timing,) = in_turns(partial(call, job), runs=5)
            yield Comparison(
                f"{verb}, warm, from Python", Timing(timing.seconds), "xls2xform", peer
            )

        ids = library_ids()
        whole, peer = in_turns(build, lambda: xls2xform(*ids))
        yield Comparison(
            f"build the library, {len(ids)} scores", whole, "xls2xform on each", peer, 3
        )

        path = in_ten_languages(folder, SCORE)
        built, peer = build(path), xls2xform(path.stem)
        yield Comparison("build, 10 languages", built, "xls2xform", peer)
        yield Comparison("check, 10 languages", scoreform("check", path), "xls2xform", peer)


if __name__ == "__main__":
    sys.exit(report(measure()))
