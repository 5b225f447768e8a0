"""Scoring a whole table into a new file."""

import os
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import reduce
from itertools import chain
from operator import and_
from pathlib import Path
from threading import Lock

import polars as pl

from scoreform.definition.library import ScoreLike, load
from scoreform.definition.loading import Definition
from scoreform.expressions.nodes import PROBABILITY, RESULT
from scoreform.program.fields import PRACTICE
from scoreform.program.lookup import Lookup
from scoreform.program.nodes import NOT_APPLICABLE, UNDECIDED, FirstMatch, Item, Probability, Sum
from scoreform.program.program import Program
from scoreform.releasing.assumptions import cautions_about
from scoreform.system.errors import Problem
from scoreform.system.files import Output, write_file
from scoreform.system.progress import Progress, silently
from scoreform.tables.columns import NOT_YES_NO, MismatchError, Register
from scoreform.tables.drafting import draft_mapping
from scoreform.tables.exports import (
    STORED_DIFFERS,
    definitions_named,
    is_scored_export,
    scored_again,
)
from scoreform.tables.outputs import (
    PROBLEM,
    Coverage,
    columns_of,
    decisions_of,
    numbers_of,
    values_of,
)
from scoreform.tables.records import (
    Aside,
    counts_of,
    may_set_aside,
    practice_in,
    set_aside_unguarded,
)
from scoreform.tables.scoring import (
    BETWEEN_PROBLEMS,
    joined,
    refuse_ones_and_twos,
    score_rows_unguarded,
)
from scoreform.tables.table import simple_name, unique_names
from scoreform.tables.writing import require_suffix, write_table
from scoreform.targets.polars.to_polars import rounded

LEFT_OUT = "left_out"
_ASIDE, _IN_DOUBT = "row__aside", "practice__in_doubt"


@dataclass(frozen=True)
class Batch:
    out: Path
    rows: int
    left_out: Mapping[str, int]
    """The rows that are in none of the other counts, by the reason in the column `left_out`."""
    results: Mapping[str, int]
    """How many rows have each result. A classification's is named as in `fever.malaria`."""
    unscored: int
    """The rows without the score's own result. If it has none, those without any result."""
    with_problems: int
    """The rows with a problem, whether or not they have some results."""
    left_empty: Mapping[str, tuple[str, ...]]
    """Each new column that could not be filled, with the columns that the table lacks for it."""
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
    notes: tuple[str, ...]
    """Faults of the definition, and what else the file holds that was not read."""


def batch(
    score: ScoreLike,
    data: Path | str,
    out: Path | str,
    mapping: Path | str | None = None,
    builds: Path | str = "build",
    progress: Progress = silently,
    *,
    overwrite: bool = False,
    encoding: str | None = None,
) -> Batch:
    """Copy `data` to `out` with results added. `builds` holds an export's earlier definitions."""
    definition, out = load(score), Path(out)
    questions, inputs = definition.program.questions, (data, mapping, definition.document.file)
    # An earlier output is read whole to see that nobody edited it, which another core can do.
    with ThreadPoolExecutor(1) as pool:
        checked = pool.submit(
            Output, out, "batch", overwrite=overwrite, private=True, inputs=inputs
        )
        register = Register(data, mapping, questions, definition, encoding=encoding)
    require_suffix(out)
    output = checked.result()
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
    out, table, is_export = (
        output.path,
        register.table,
        is_scored_export(register, definition.program),
    )
    keep = {f"own__{place}": pl.nth(place) for place in range(len(table.header))}
    keep |= {_ASIDE: set_aside_unguarded(register), _IN_DOUBT: practice_in(register).unreadable}
    named = definitions_named(register, definition, builds) if is_export else {}
    versions = {mark: Coverage.of(each.program, register) for mark, each in named.items()}
    used = list(versions.values()) or [Coverage.of(definition.program, register)]
    programs = [definition.program, *(each.program for each in named.values())]
    columns = columns_of(programs)
    if is_export:
        rows = scored_again(register, versions, columns, keep)
    else:
        rows = score_rows_unguarded(used[0], register, keep)
    tally = _Tally(programs, progress, table.about_rows)
    rows = _as_written(rows, [each.program for each in used])
    rows = _with_aside_last(rows, register, columns).map_batches(
        tally.add, streamable=True, projection_pushdown=False
    )
    if may_set_aside(register):
        added = unique_names([*columns, PROBLEM, LEFT_OUT])
    else:
        rows, added = rows.drop(_ASIDE), [*columns, PROBLEM]
    own = _renamed_headings(table.header, added)
    with output.open() as file:
        write_table(rows, [*own, *added], table, out.suffix.lower(), file)
        # A 2 is a problem unless it is mapped, so most tables need not be read a second time.
        may_have_twos = any(problem.endswith(NOT_YES_NO) for problem in tally.problems)
        if may_have_twos or register.mapping.codes_two:
            for each in used:
                refuse_ones_and_twos(each, register, [PRACTICE])

    left_empty = dict(pair for each in used for pair in each.left_empty())
    needs_mapping = not is_export and 2 * tally.with_problems > tally.rows - tally.left_out.total()
    return Batch(
        out=out,
        rows=tally.rows,
        left_out={why: rows for why, rows in tally.left_out.items() if rows},
        results={result: rows for result, rows in tally.results.items() if rows},
        unscored=tally.unscored,
        with_problems=tally.with_problems,
        left_empty=left_empty,
        differing=sum(n for problem, n in tally.problems.items() if STORED_DIFFERS in problem),
        problems=dict(sorted(tally.problems.items(), key=lambda pair: (-pair[1], pair[0]))),
        renamed={old: new for old, new in zip(table.header, own, strict=True) if old != new},
        fingerprints=tuple(named),
        draft=_write_draft(definition.program, register, out) if needs_mapping else None,
        notes=(*cautions_about(definition), *register.notes),
    )


def _with_aside_last(
    rows: pl.LazyFrame, register: Register, results: Iterable[str]
) -> pl.LazyFrame:
    """A practice record keeps its result. A line of totals has none, and no problem."""
    problem = pl.col(PROBLEM)
    doubt = joined(problem, pl.lit(f"{PRACTICE}: {NOT_YES_NO}"))
    rows = rows.with_columns(pl.when(_IN_DOUBT).then(doubt).otherwise(problem).alias(PROBLEM))
    if len(register.survey.headers) or len(register.survey.totals):
        is_nobody = pl.col(_ASIDE).is_in([Aside.HEADER, Aside.TOTALS]).fill_null(False)
        rows = rows.with_columns(pl.when(~is_nobody).then(name) for name in (*results, PROBLEM))
    return rows.select(pl.exclude(_ASIDE, _IN_DOUBT), _ASIDE)


def _renamed_headings(header: Iterable[str], added: Collection[str]) -> list[str]:
    """`total` becomes `stored_total`, so that `total` is always the new one."""
    headings = list(header)
    for place, heading in enumerate(headings):
        if simple_name(heading) in added:
            headings[place] = unique_names([*headings, f"stored_{heading.strip()}"])[-1]
    return headings


def _as_written(rows: pl.LazyFrame, programs: Sequence[Program]) -> pl.LazyFrame:
    """Tidy the numbers for output: 7 in place of 7.0, and 0.4 for 0.39999999999999997."""
    is_whole: dict[str, bool] = {}
    for program in programs:
        numbers = [numbers_of(program, decision) for decision in program.decisions.values()]
        for column, name in chain(*(one.items() for one in numbers), values_of(program).items()):
            own = _is_whole(program, name) if name else column != PROBABILITY
            is_whole[column] = own and is_whole.get(column, True)
    return rows.with_columns(
        pl.col(column).cast(pl.Int64) if whole else rounded(pl.col(column)).replace(-0.0, 0.0)
        for column, whole in is_whole.items()
    )


def _is_whole(program: Program, name: str) -> bool:
    node = program.nodes[name]
    if isinstance(node, Sum):
        stays_whole = not node.prorated or node.prorated.rounds
        return stays_whole and all(_is_whole(program, item) for item in node.items)
    if isinstance(node, Probability) or not isinstance(node, FirstMatch | Lookup):
        return False
    by_rule = node.if_unknown if isinstance(node, Item) else None
    return bool(node.literals) and not any(n % 1 for n in [*node.literals, by_rule or 0])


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

    def __init__(self, programs: Iterable[Program], progress: Progress, about_rows: int) -> None:
        self.progress, self.about_rows, self.lock = progress, about_rows, Lock()
        self.rows = self.with_problems = self.unscored = 0
        decisions = [decision for program in programs for decision in decisions_of(program)]
        self.decisions = {decision.field: decision for decision in decisions}
        self.places = {
            d.result_name(r): (d.field, r)
            for d in decisions
            for r in (*d.results, UNDECIDED, NOT_APPLICABLE)
        }
        """The column and the cell of each result, in the definition's order."""
        self.results = Counter(dict.fromkeys(self.places, 0))
        self.left_out = Counter({reason.value: 0 for reason in Aside})
        self.problems: Counter[str] = Counter()

    def add(self, rows: pl.DataFrame) -> pl.DataFrame:
        counts, left_out = rows[_ASIDE].is_null(), counts_of(rows[_ASIDE])
        # Comparing is quicker than grouping.
        results = {
            name: int(((rows[column] == result) & counts).sum())
            for name, (column, result) in self.places.items()
        }
        wanted = [RESULT] if RESULT in self.decisions else self.decisions
        unscored = reduce(and_, (rows[column].is_null() for column in wanted), counts).sum()
        problems = rows[PROBLEM].filter(counts & rows[PROBLEM].is_not_null())
        each = problems.str.split(BETWEEN_PROBLEMS).explode().value_counts()
        with self.lock:
            self.rows += rows.height
            self.left_out.update(left_out)
            self.with_problems += len(problems)
            self.unscored += int(unscored)
            self.results.update(results)
            self.problems.update(dict(each.iter_rows()))
            self.progress("Scoring", self.rows, max(self.about_rows, self.rows))
        return rows
