"""`report` on a register with its lab file."""

import sys
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from benchmarks.batch import SCORE, write_register
from benchmarks.harness import Comparison, process, report


def write_visits(data: Path, lab: Path, rows: int) -> None:
    """200 sites over two years. A third of the people have a result."""
    write_register(data, rows)
    row = pl.int_range(pl.len())
    visits = pl.read_csv(data).with_columns(
        client_id=pl.format("C{}", row),
        site=pl.format("Site {}", row.hash(1) % 200),
        visit_date=pl.lit(date(2024, 1, 1)) + pl.duration(days=row.hash(2) % 730),
    )
    visits.write_csv(data)
    visits.gather_every(3).select(
        "client_id",
        follow_up_date="visit_date",
        lab_result=pl.when(row % 9 == 0).then(pl.lit("positive")).otherwise(pl.lit("negative")),
        treatment_started=row % 18 == 0,
    ).write_csv(lab)


def measure() -> Iterator[Comparison]:
    with TemporaryDirectory() as folder:
        data, lab, out = (Path(folder, name) for name in ("data.csv", "lab.csv", "out"))
        for rows in 1_000, 1_000_000:
            write_visits(data, lab, rows)
            options = "--lab", lab, "--needs-test", "high", "--out", out
            timing = process("scoreform", "report", SCORE, data, *options)
            yield Comparison(f"report, {rows:,} rows, command", timing)


if __name__ == "__main__":
    sys.exit(report(measure()))
