"""An export of a score's form, scored again. A server stores what it is sent and checks nothing."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path

import polars as pl

from scoreform.definition.library import ScoreLike, in_library, load
from scoreform.definition.loading import Definition
from scoreform.definition.versions import versions_of
from scoreform.expressions.nodes import RESULT
from scoreform.program import fields
from scoreform.releasing.release import EARLIER_DEFINITIONS, prepare
from scoreform.system.errors import ScoreformError
from scoreform.tables import cells
from scoreform.tables.columns import Register
from scoreform.tables.scoring import (
    NUMBERS,
    OUTPUTS,
    PROBLEM,
    absent_questions,
    score_rows_unguarded,
)

STORED_DIFFERS = "the stored value differs from this one"

_FINGERPRINT = "^[0-9a-f]{12}$"
_TOLERANCE = 1e-7
"""The form and the register both work to 8 places."""


def is_scored_export(register: Register) -> bool:
    return register.has(fields.FINGERPRINT) and register.has(RESULT)


def definitions_named(register: Register, given: Definition, builds: Path) -> dict[str, Definition]:
    """The definition for each of the export's fingerprints, from builds or the library."""
    named = register.collect(register.frame.select(_fingerprint(register).unique().drop_nulls()))
    wanted = set(named.to_series())
    kept = {path.stem: path for path in _kept_definitions(given, builds) if path.stem in wanted}
    found = {mark: load(path) for mark, path in sorted(kept.items())}
    earlier = versions_of(given.score.id).values() if in_library(given) else ()
    scores: list[ScoreLike] = [given, *earlier]
    for score, languages in product(scores, [[given.score.language], None]):
        # A score whose translation is unfinished cannot have been built in it.
        with suppress(ScoreformError):
            if wanted - found.keys() and (own := prepare(score, languages)).fingerprint in wanted:
                found[own.fingerprint] = own.definition
    return found


def _kept_definitions(given: Definition, builds: Path) -> Iterator[Path]:
    """`builds` may be the score's own build folder, and the score's file may lie in that."""
    for folder in builds / given.score.id, builds, Path(given.document.file).parent:
        yield from (folder / EARLIER_DEFINITIONS).glob("*.yaml")


def _fingerprint(register: Register) -> pl.Expr:
    text = cells.tidy(register.text(fields.FINGERPRINT))
    return pl.when(text.str.contains(_FINGERPRINT)).then(text)


def scored_again(
    register: Register, definitions: Mapping[str, Definition], keep: Mapping[str, pl.Expr]
) -> pl.LazyFrame:
    """The `keep` columns and `OUTPUTS`, each row by the definition that its fingerprint names."""
    mark = _fingerprint(register)
    unknown = pl.format("fingerprint: no definition {} was found, so give its build folder", mark)
    problem = unknown.fill_null("fingerprint: blank or unreadable")
    by_version = []
    for fingerprint, definition in definitions.items():
        if absent := absent_questions(definition.program, register):
            cause = f"{', '.join(absent)}: no such column, so export all fields by their XML names"
        else:
            cause = None
            by_version.append(_checked(register, definition, mark == fingerprint))
        problem = pl.when(mark == fingerprint).then(pl.lit(cause)).otherwise(problem)
    unscored = pl.struct(
        *(pl.lit(None, pl.Float64).alias(name) for name in NUMBERS),
        pl.lit(None, pl.String).alias(RESULT),
        problem.alias(PROBLEM),
    )
    return _first_filled(
        register.frame.select(**keep), [*by_version, register.frame.select(unscored)]
    )


def _checked(register: Register, definition: Definition, is_own: pl.Expr) -> pl.LazyFrame:
    """One column of `OUTPUTS`, which is null in the rows of other definitions."""
    stored = {name: register.number(name).value for name in NUMBERS if register.has(name)}
    stored[RESULT] = cells.tidy(register.text(RESULT))
    keep = {f"stored_{name}": value for name, value in stored.items()}

    def differs(name: str) -> pl.Expr:
        new, old = pl.col(name), pl.col(f"stored_{name}")
        if name == RESULT:
            return new.ne_missing(old)
        return ((new - old).abs() > _TOLERANCE).fill_null(new.ne_missing(old))

    differences = (
        pl.when(differs(name)).then(pl.lit(f"{name}: {STORED_DIFFERS}"))
        for name in sorted(stored, key=lambda name: name != RESULT)
    )
    rows = score_rows_unguarded(definition, register, {**keep, "is_own": is_own})
    rows = rows.with_columns(pl.coalesce(PROBLEM, *differences))
    return rows.select(pl.when("is_own").then(pl.struct(OUTPUTS)))


def _first_filled(kept: pl.LazyFrame, outputs: Sequence[pl.LazyFrame]) -> pl.LazyFrame:
    names = [f"outputs__{place}" for place in range(len(outputs))]
    named = (one.select(pl.first().alias(name)) for one, name in zip(outputs, names, strict=True))
    rows = pl.concat([kept, *named], how="horizontal")
    return rows.select(pl.exclude(names), pl.coalesce(names).struct.unnest())
