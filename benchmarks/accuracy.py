"""`accuracy` with its report, beside a script that bootstraps the AUROC 1,000 times."""

import json
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.batch import SCORE, write_register
from benchmarks.harness import Comparison, in_turns, process, report
from scoreform.accuracy.assessment import review

PEER = Path(__file__).with_name("accuracy_with_sklearn.py")
FROM_PYTHON = """
import sys
from scoreform.accuracy.report import write_report
from scoreform.accuracy.assessment import review
write_report(review(*sys.argv[1:4]), sys.argv[4])
"""
CONTINUOUS = """
format: 1
id: made-up
version: 1
title: A continuous score, on which few people are alike
source: Made up
status: local
use_for: Nobody.
questions:
  temperature: {ask: Temperature, range: 30 to 43, optional: yes}
  weight: {ask: Weight, range: 15 to 250, optional: yes}
points:
  temperature: {add: 0.83 * (temperature - 37)}
  weight: {add: -0.0471 * weight}
probability: logistic(total)
results:
  test: {if: probability >= 0.05, action: Test.}
  low: {action: Do not test.}
if_undecided: Test.
"""


def write_with_outcomes(path: Path, rows: int) -> None:
    write_register(path, rows)
    logit = (
        0.8 * (pl.col("temperature").fill_null(37) - 37)
        - 0.05 * pl.col("weight").fill_null(60)
        + (pl.col("cough") == "yes")
    )
    luck = pl.Series(np.random.default_rng(1).logistic(size=rows))
    outcome = pl.when(logit > luck).then(pl.lit("positive")).otherwise(pl.lit("negative"))
    pl.read_csv(path).with_columns(tb=outcome).write_csv(path)


def measure() -> Iterator[Comparison]:
    with TemporaryDirectory() as folder:
        data, made_up, ours, theirs = (
            Path(folder, name) for name in ("data.csv", "score.yaml", "ours", "theirs.json")
        )
        made_up.write_text(CONTINUOUS, encoding="utf-8")
        for kind, score, rows, at_most in (
            ("points", SCORE, 2_000, 1 / 2),
            ("points", SCORE, 100_000, 1 / 8),
            ("continuous", made_up, 100_000, 1 / 8),
        ):
            write_with_outcomes(data, rows)
            command = "scoreform", "accuracy", score, data, "--outcome", "tb", "--out", ours
            faces = {
                "command": partial(process, *command),
                "Python": partial(
                    process, sys.executable, "-c", FROM_PYTHON, score, data, "tb", ours
                ),
            }
            peer = partial(process, sys.executable, PEER, kind, data, theirs)
            *timings, by_peer = in_turns(*faces.values(), peer)

            area, figures = review(score, data, "tb").overall.auroc, json.loads(theirs.read_bytes())
            agree = abs(area.value - figures["auroc"]) < 1e-5
            agree &= np.allclose(area[1:], figures["auroc_ci"], atol=(area.high - area.low) / 10)
            remark = "the same AUROC and interval" if agree else "the figures DIFFER"
            for face, timing in zip(faces, timings, strict=True):
                job = f"accuracy, {kind}, {rows:,} rows, {face}"
                yield Comparison(job, timing, "scikit-learn", by_peer, at_most, None, remark, agree)

        write_with_outcomes(data, 1_000_000)
        timing = process("scoreform", "accuracy", SCORE, data, "--outcome", "tb", "--out", ours)
        yield Comparison("accuracy, points, 1,000,000 rows, command", timing)


if __name__ == "__main__":
    sys.exit(report(measure()))
