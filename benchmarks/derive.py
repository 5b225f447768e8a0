"""`derive --method optimal` beside FasterRisk: five items, points from -5 to 5.

    python -m benchmarks.derive [TABLE...]

A table's columns are the outcome `y`, a `fold`, then numbers. Made-up tables follow those given.
FasterRisk is installed in a temporary environment, unless FASTERRISK_PYTHON names a Python with it.
"""

import json
import os
import subprocess
import sys
import venv
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.harness import Comparison, Timing, in_turns, process, report
from scoreform.derive.derivation import derive
from scoreform.derive.options import Options
from scoreform.derive.study import memorable_cuts

PEER = Path(__file__).with_name("derive_with_fasterrisk.py")
MOST_EXTRA_LOSS = 0.001
MADE_UP = ((2_000, 20, 0), (10_000, 50, 0), (5_000, 10, 8), (50_000, 30, 0))
"""Rows, yes/no columns and measurements."""
CATEGORY_EDGES = (-1, -0.5, 0, 0.5, 1)
MOST_CPU_WHEN_WIDE = 11


def peer_python(folder: Path) -> Path:
    if given := os.environ.get("FASTERRISK_PYTHON"):
        return Path(given)
    venv.create(folder / "peer", with_pip=True)
    python = folder / "peer" / "bin" / "python"
    install = [python, "-m", "pip", "install", "--quiet", "fasterrisk==0.1.10", "numpy<2"]
    subprocess.run(install, check=True)
    return python


def write_made_up(folder: Path, rows: int, answers: int, numbers: int) -> tuple[Path, Path]:
    """Our table, and the peer's. It chooses no cut-points, so it is given ours as columns."""
    random, width = np.random.default_rng(rows), answers + numbers
    traits = 0.8 * random.normal(size=(rows, width)) + 0.6 * random.normal(size=(rows, 1))
    effects = random.normal(scale=0.6, size=width) * (random.random(width) < 10 / width)
    ours = {
        "y": random.random(rows) < 1 / (1 + np.exp(2 - traits @ effects)),
        "fold": random.integers(1, 6, rows),
        **{f"answer_{n}": traits[:, n] > random.uniform(0, 1.5) for n in range(answers)},
    }
    theirs = dict(ours)
    for n in range(answers, width):
        ours[f"number_{n}"] = column = (60 + 12 * traits[:, n]).round()
        theirs |= {f"number_{n}_from_{cut}": column >= cut for cut in memorable_cuts(column)}
    paths = folder / f"made-up-{rows}x{width}.csv", folder / "for-the-peer.csv"
    for path, columns in zip(paths, (ours, theirs), strict=True):
        pl.DataFrame(columns).cast(pl.Int64).write_csv(path)
    return paths


def write_wide(path: Path, rows: int = 365, columns: int = 234) -> Path:
    """A long case report form: numbers, yes/no answers and categories, each with some blanks."""
    random = np.random.default_rng(0)
    traits = 0.8 * random.normal(size=(columns - 1, rows)) + 0.6 * random.normal(size=rows)
    table = [pl.Series("y", random.random(rows) < 1 / (1 + np.exp(1.5 - traits[:6].sum(0) / 2)))]
    words = np.array(list("abcdef"))
    for n, trait in enumerate(traits):
        kinds = (60 + 12 * trait).round(1), trait > 0.5, words[np.digitize(trait, CATEGORY_EDGES)]
        blanks = np.flatnonzero(random.random(rows) < random.uniform(0, 0.3))
        table.append(pl.Series(f"x{n}", kinds[n % 3]).scatter(blanks, None))
    pl.DataFrame(table).write_csv(path)
    return path


def wide(folder: Path) -> Comparison:
    table, out = write_wide(folder / "wide.csv"), folder / "wide.yaml"
    (ours,) = in_turns(
        lambda: process("scoreform", "derive", table, "--outcome", "y", "--out", out)
    )
    return Comparison(
        "derive, 365 rows by 234 columns with blanks, the command",
        ours,
        remark=f"the target is {MOST_CPU_WHEN_WIDE} s of CPU",
        correct=ours.cpu_seconds <= MOST_CPU_WHEN_WIDE,
    )


def side_by_side(table: Path, peer_table: Path, python: Path, folder: Path) -> Iterator[Comparison]:
    ours, theirs, found = [], [], folder / "peer.json"

    def command() -> Timing:
        ours.append(derive(table, Options(outcome="y", items=5)))
        return process("scoreform", "derive", table, "--outcome", "y", "--out", folder / "s.yaml")

    def peer() -> Timing:
        timing = process(python, PEER, peer_table, found)
        theirs.append(json.loads(found.read_text()))
        return timing

    whole, peer_whole = in_turns(command, peer)
    loss, peer_loss = ours[0].log_loss, theirs[0]["log_loss"]
    yield Comparison(
        f"derive, {table.stem}, the fit",
        Timing(median(one.fit_seconds for one in ours)),
        "FasterRisk",
        Timing(median(one["fit_seconds"] for one in theirs)),
        at_most=0.5,
        remark=f"log loss {loss:.5f} against {peer_loss:.5f}",
        correct=loss <= peer_loss * (1 + MOST_EXTRA_LOSS),
    )
    remark = "with cross-validation and a report, against one fit"
    job = f"derive, {table.stem}, the command"
    yield Comparison(job, whole, "FasterRisk", peer_whole, remark=remark)


def measure(tables: Sequence[Path] = ()) -> Iterator[Comparison]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        yield wide(folder)
        python = peer_python(folder)
        for table in tables:
            yield from side_by_side(table, table, python, folder)
        for shape in MADE_UP:
            yield from side_by_side(*write_made_up(folder, *shape), python, folder)


if __name__ == "__main__":
    sys.exit(report(measure([Path(name) for name in sys.argv[1:]])))
