"""`batch` on made-up registers, beside a vectorised pandas script."""

import filecmp
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl

from benchmarks.harness import Comparison, in_turns, process, report

SCORE = "tb-hiv-auld@1"
PEER = Path(__file__).with_name("batch_with_pandas.py")
FROM_PYTHON = "import sys; from scoreform import api; api.batch(*sys.argv[1:])"
_ROWS_AT_ONCE = 100_000


def write_register(path: Path, rows: int, visits: int = 1) -> None:
    random = np.random.default_rng(rows)
    size = min(rows, _ROWS_AT_ONCE)

    def either(share: float, one: str = "yes", other: str = "no") -> pl.Series:
        return pl.Series([other, one]).gather((random.random(size) < share).astype(int))

    def measured(mean: float, spread: float, missing: float) -> pl.Series:
        values = (mean + spread * random.normal(size=size).clip(-3, 3)).round(1)
        return pl.Series(np.where(random.random(size) < missing, np.nan, values), nan_to_null=True)

    with path.open("wb") as file:
        for first in range(0, rows, size):
            ids = pl.Series(range(first, first + size)) // visits
            columns = {
                "client_id": ids.cast(pl.String).str.zfill(8),
                "site": either(0.4, "Riverside clinic", "District hospital"),
                "sex": either(0.35, "male", "female"),
                **{name: either(0.2) for name in ("ever_smoked", "cough", "fever")},
                **{name: either(0.1) for name in ("night_sweats", "weight_loss")},
                "temperature": measured(36.8, 0.6, 0.02),
                "weight": measured(60, 12, 0.02),
                "height": measured(165, 9, 0.05),
                "haemoglobin": measured(11.5, 2.4, 0.3),
            }
            pl.DataFrame(columns).write_csv(file, include_header=not first)


def measure() -> Iterator[Comparison]:
    with TemporaryDirectory() as folder:
        data, ours, theirs = (Path(folder, f"{name}.csv") for name in ("data", "ours", "theirs"))
        faces = {
            "command": partial(process, "scoreform", "batch", SCORE, data, "--out", ours),
            "Python": partial(process, sys.executable, "-c", FROM_PYTHON, SCORE, data, ours),
        }
        peer = partial(process, sys.executable, PEER, data, theirs)
        for rows, at_most in (1_000, None), (1_000_000, 1 / 5):
            write_register(data, rows)
            *timings, by_pandas = in_turns(*faces.values(), peer)
            agree = filecmp.cmp(ours, theirs, shallow=False)
            remark = "the same table" if agree else "the tables DIFFER"
            for face, timing in zip(faces, timings, strict=True):
                job = f"batch, {rows:,} rows, {face}"
                yield Comparison(job, timing, "pandas", by_pandas, at_most, None, remark, agree)

        for visits, kind in (1, "rows"), (2, "rows, two for each person"):
            write_register(data, 10_000_000, visits)
            for face, run in faces.items():
                yield Comparison(f"batch, 10,000,000 {kind}, {face}", run(), most_megabytes=1_000)


if __name__ == "__main__":
    sys.exit(report(measure()))
