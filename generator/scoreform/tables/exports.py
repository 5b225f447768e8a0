"""An export of a score's form, scored again. A server stores what it is sent and checks nothing."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path

import polars as pl

from scoreform.definition.library import ScoreLike, in_library, load
from scoreform.definition.loading import Definition
from scoreform.definition.versions import versions_of
from scoreform.expressions.nodes import RESULT
from scoreform.program import fields
from scoreform.program.program import Program
from scoreform.system.errors import ScoreformError
from scoreform.tables import cells
from scoreform.tables.columns import Register
from scoreform.tables.outputs import PROBLEM, Coverage, columns_of, numbers_of, values_of
from scoreform.tables.records import is_rewritten, is_unscreened
from scoreform.tables.scoring import empty_columns, joined, score_rows_unguarded
from scoreform.tables.versions import fingerprint_in

STORED_DIFFERS = "the stored value differs from this one"
NO_DEFINITION = "was found, so give its build folder"
_CHANGED_BY_EDIT = "an edit on the server changed it, and this is what the worker was told"
_REWRITTEN = (
    "edited on the server: the worker may have been told another result, "
    "and the record's first version is not in this table"
)

_TOLERANCE = 1e-7
"""The form and the register both work to 8 places."""


def is_scored_export(register: Register, program: Program) -> bool:
    results = RESULT, *(decision.field for decision in program.decisions.values())
    return register.has(fields.FINGERPRINT) and any(map(register.has, results))


def definitions_named(register: Register, given: Definition, builds: Path) -> dict[str, Definition]:
    """The definition for each of the export's fingerprints, from builds or the library."""
    # Translations take long to import, and a plain table needs none.
    from scoreform.releasing.release import EARLIER_DEFINITIONS, prepare

    first = register.first_sent
    named = first.collect(first.frame.select(fingerprint_in(first).unique().drop_nulls()))
    wanted = set(named.to_series())
    # `builds` may be the score's own build folder, and the score's file may lie in that.
    folders = builds / given.score.id, builds, Path(given.document.file).parent
    files = (path for folder in folders for path in (folder / EARLIER_DEFINITIONS).glob("*.yaml"))
    kept = {path.stem: path for path in files if path.stem in wanted}
    found = {mark: load(path) for mark, path in sorted(kept.items())}
    earlier = versions_of(given.score.id).values() if in_library(given) else ()
    scores: list[ScoreLike] = [given, *earlier]
    for score, languages in product(scores, [[given.score.language], None]):
        # A score whose translation is unfinished cannot have been built in it.
        with suppress(ScoreformError):
            if wanted - found.keys() and (own := prepare(score, languages)).fingerprint in wanted:
                found[own.fingerprint] = own.definition
    return found


def scored_again(
    register: Register,
    versions: Mapping[str, Coverage],
    columns: Mapping[str, bool],
    keep: Mapping[str, pl.Expr],
) -> pl.LazyFrame:
    """`keep`, `columns` and `PROBLEM`, each row by the definition that its fingerprint names.

    An edited record is scored as it was first sent. `columns` may name details too.
    """
    first = register.first_sent
    mark, empty = fingerprint_in(first), empty_columns(columns)
    unknown = pl.format("fingerprint: no definition {} " + NO_DEFINITION, mark)
    problem = unknown.fill_null("fingerprint: blank or unreadable")
    by_version = []
    for fingerprint, coverage in versions.items():
        if absent := coverage.blocking:
            cause = f"{', '.join(absent)}: no such column, so {register.headings.export_advice}"
        else:
            cause = None
            rows = _checked(register, coverage, mark == fingerprint)
            given = (name for name in rows.collect_schema() if name in columns)
            outputs = empty | {
                n: pl.col(n).cast(pl.String if columns[n] else pl.Float64) for n in given
            }
            own = pl.when("is__own").then(_packed(outputs, pl.col(PROBLEM)))
            by_version.append(rows.select(own))
        problem = pl.when(mark == fingerprint).then(pl.lit(cause)).otherwise(problem)
    unscored = _packed(empty, problem)
    flags = {"is__rewritten": is_rewritten(register), "is__unscreened": is_unscreened(register)}
    kept = first.frame.with_columns(**keep, **flags).select(*keep, *flags)
    rows = _first_filled(kept, [*by_version, first.frame.select(unscored)])
    problem = joined(pl.col(PROBLEM), pl.when("is__rewritten").then(pl.lit(_REWRITTEN)))
    return rows.with_columns(pl.when(~pl.col("is__unscreened")).then(problem).alias(PROBLEM)).drop(
        *flags
    )


def _packed(outputs: Mapping[str, pl.Expr], problem: pl.Expr) -> pl.Expr:
    return pl.struct(*(one.alias(name) for name, one in outputs.items()), problem.alias(PROBLEM))


def _checked(register: Register, coverage: Coverage, is_own: pl.Expr) -> pl.LazyFrame:
    """The scored rows, where a stored value that differs from the new one is a problem."""
    program, first = coverage.program, register.first_sent
    # Each column is compared only in the rows where the column beside it here is filled.
    compared = {d.field: d.field for d in coverage.given}
    compared |= {name: d.field for d in coverage.given for name in numbers_of(program, d)}
    compared |= {name: name for name in values_of(program)}
    holds_result = columns_of([program])
    keep, differences = {"is__own": is_own}, [pl.lit(None, pl.String)]
    for name in filter(register.has, compared):
        new, old = pl.col(name), pl.col(f"stored__{name}")
        if holds_result[name]:
            stored, differs = cells.tidy(first.text(name)), new.ne_missing(old)
        else:
            stored = first.number(name).value
            differs = ((new - old).abs() > _TOLERANCE).fill_null(new.ne_missing(old))
        keep[f"stored__{name}"] = stored
        is_wrong = differs & pl.col(compared[name]).is_not_null()
        differences.append(pl.when(is_wrong).then(pl.lit(f"{name}: {STORED_DIFFERS}")))
    changes = (
        pl.when(first.has_first_version & _differs(register.text(name), first.text(name))).then(
            pl.lit(f"{name}: {_CHANGED_BY_EDIT}")
        )
        for name in filter(register.has, (decision.field for decision in coverage.given))
    )
    keep["edit__problem"] = joined(*changes)
    problem = joined(pl.col(PROBLEM), pl.coalesce(differences), pl.col("edit__problem"))
    rows = score_rows_unguarded(coverage, first, keep, details=True)
    return rows.with_columns(problem.alias(PROBLEM))


def _differs(one: pl.Expr, other: pl.Expr) -> pl.Expr:
    return one.fill_null("") != other.fill_null("")


def _first_filled(kept: pl.LazyFrame, outputs: Sequence[pl.LazyFrame]) -> pl.LazyFrame:
    names = [f"outputs__{place}" for place in range(len(outputs))]
    named = (one.select(pl.first().alias(name)) for one, name in zip(outputs, names, strict=True))
    rows = pl.concat([kept, *named], how="horizontal")
    return rows.select(pl.exclude(names), pl.coalesce(names).struct.unnest())
