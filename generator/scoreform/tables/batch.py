"""Scoring a whole table into a new file."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from threading import Lock

import polars as pl

from scoreform.definition.library import ScoreLike, load
from scoreform.definition.loading import Definition
from scoreform.expressions.nodes import PROBABILITY, RESULT
from scoreform.program.nodes import NOT_APPLICABLE, UNDECIDED
from scoreform.program.program import Program
from scoreform.system.errors import Problem
from scoreform.system.files import Output, write_file
from scoreform.system.progress import Progress, silently
from scoreform.tables.columns import NOT_YES_NO, MismatchError, Register
from scoreform.tables.drafting import draft_mapping
from scoreform.tables.exports import definitions_named, is_scored_export, scored_again
from scoreform.tables.scoring import (
    BETWEEN_PROBLEMS,
    NUMBERS,
    OUTPUTS,
    PROBLEM,
    refuse_ones_and_twos,
    score_rows_unguarded,
)
from scoreform.tables.table import refuse, simple_name, unique_names
from scoreform.tables.writing import SUFFIXES, write_table
from scoreform.targets.polars.to_polars import rounded


@dataclass(frozen=True)
class Batch:
    out: Path
    rows: int
    results: Mapping[str, int]
    """How many rows have each result."""
    unscored: int
    """The rows with a problem and no result."""
    differing: int
    """The rows of an export whose stored result or numbers differ from the new ones."""
    problems: Mapping[str, int]
    """How many rows have each problem, the commonest first. None quotes a cell."""
    renamed: Mapping[str, str]
    """The table's own headings that were renamed, because a new column has their name."""
    fingerprints: tuple[str, ...]
    """The fingerprints of the definitions that an export was scored by."""
    draft: Path | None
    """A mapping file to fill in, written if most rows have a problem that one could settle."""


def batch(
    score: ScoreLike,
    data: Path | str,
    out: Path | str,
    mapping: Path | str | None = None,
    builds: Path | str = "build",
    progress: Progress = silently,
    *,
    overwrite: bool = False,
) -> Batch:
    """Copy `data` to `out` with `OUTPUTS` added. `builds` holds an export's earlier definitions."""
    definition, out = load(score), Path(out)
    register = Register(data, mapping, definition.program.questions)
    if out.suffix.lower() not in SUFFIXES:
        refuse(out, "Cannot tell which format to write.", f"End the name in {', '.join(SUFFIXES)}.")
    inputs = register.table.path, mapping, definition.document.file
    output = Output(out, "batch", overwrite=overwrite, private=True, inputs=inputs)
    try:
        return _write_scored(definition, register, output, Path(builds), progress)
    except MismatchError as error:
        if draft := _write_draft(definition.program, register, out):
            fix = "Fill in its gaps, and run this again with --map."
            hint = Problem("This is a draft of a mapping file for the table.", fix, draft)
            raise MismatchError(*error.problems, hint) from None
        raise


def _write_scored(
    definition: Definition, register: Register, output: Output, builds: Path, progress: Progress
) -> Batch:
    out, table, is_export = output.path, register.table, is_scored_export(register)
    keep = {f"own__{place}": pl.nth(place) for place in range(len(table.header))}
    if is_export:
        named = definitions_named(register, definition, builds)
        rows = scored_again(register, named, keep)
    else:
        named, rows = {}, score_rows_unguarded(definition, register, keep)
    used = list(named.values()) or [definition]
    tally = _Tally(progress, table.about_rows)
    rows = _as_written(rows, used).map_batches(tally.add, streamable=True)
    own = _renamed_headings(table.header)
    with output.open() as file:
        write_table(rows, [*own, *OUTPUTS], table, out.suffix.lower(), file)
        # A 2 is a problem unless it is mapped, so most tables need not be read a second time.
        may_have_twos = any(problem.endswith(NOT_YES_NO) for problem in tally.problems)
        if may_have_twos or register.mapping.codes_two:
            for each in used:
                refuse_ones_and_twos(each.program, register)

    order = [*definition.program.decision.results, UNDECIDED, NOT_APPLICABLE]
    unscored = tally.results.pop(None, 0)
    is_mostly_unscored = not is_export and 2 * unscored > tally.rows
    return Batch(
        out=out,
        rows=tally.rows,
        results={r: tally.results[r] for r in [*order, *tally.results] if r and tally.results[r]},
        unscored=unscored,
        differing=tally.rows_with_problems - unscored,
        problems=dict(sorted(tally.problems.items(), key=lambda pair: (-pair[1], pair[0]))),
        renamed={old: new for old, new in zip(table.header, own, strict=True) if old != new},
        fingerprints=tuple(named),
        draft=_write_draft(definition.program, register, out) if is_mostly_unscored else None,
    )


def _renamed_headings(header: Iterable[str]) -> list[str]:
    """`total` becomes `stored_total`, so that `total` is always the new one."""
    headings = list(header)
    for place, heading in enumerate(headings):
        if simple_name(heading) in OUTPUTS:
            headings[place] = unique_names([*headings, f"stored_{heading.strip()}"])[-1]
    return headings


def _as_written(rows: pl.LazyFrame, definitions: Iterable[Definition]) -> pl.LazyFrame:
    """Tidy the numbers for output: 7 in place of 7.0, and 0.4 for 0.39999999999999997."""
    items = [item for definition in definitions for item in definition.program.items.values()]
    is_whole = all(
        item.literals and not any(p % 1 for p in [*item.literals, item.if_unknown or 0])
        for item in items
    )
    totals = pl.col(name for name in NUMBERS if name != PROBABILITY)
    return rows.with_columns(
        totals.cast(pl.Int64) if is_whole else totals, rounded(pl.col(PROBABILITY))
    )


def _write_draft(program: Program, register: Register, out: Path) -> Path | None:
    """Write a draft mapping, unless the file exists: the user may have filled it in."""
    path = out.with_name(f"{register.table.path.stem}-mapping.yaml")
    if register.mapping.columns or os.path.lexists(path):
        return None
    if not (draft := draft_mapping(program, register)):
        return None
    write_file(path, draft, private=True)  # It quotes the table's cells.
    return path


class _Tally:
    """Counts the rows as they stream past, on any of Polars' threads."""

    def __init__(self, progress: Progress, about_rows: int) -> None:
        self.progress, self.about_rows, self.lock = progress, about_rows, Lock()
        self.rows = self.rows_with_problems = 0
        self.results: Counter[str | None] = Counter()
        self.problems: Counter[str] = Counter()

    def add(self, rows: pl.DataFrame) -> pl.DataFrame:
        results = rows[RESULT].value_counts()
        problems = rows[PROBLEM].drop_nulls()
        each = problems.str.split(BETWEEN_PROBLEMS).explode().value_counts()
        with self.lock:
            self.rows += rows.height
            self.rows_with_problems += len(problems)
            self.results.update(dict(results.iter_rows()))
            self.problems.update(dict(each.iter_rows()))
            self.progress("Scoring", self.rows, max(self.about_rows, self.rows))
        return rows
