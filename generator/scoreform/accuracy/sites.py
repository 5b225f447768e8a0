"""Which site a row of a lab file names, if it names one."""

import polars as pl

from scoreform.program import fields
from scoreform.program.program import Program
from scoreform.system.errors import Problem, ScoreformError
from scoreform.tables.columns import Register

_SITE = pl.col("site_key")


def with_same_sites(
    rows: pl.DataFrame, visits: pl.DataFrame, program: Program, lab: Register
) -> tuple[pl.DataFrame, pl.DataFrame, bool]:
    """Write `site_key` alike in the lab's rows and the visits. It is empty for no site.

    The last value is true if the lab file's one name was taken for the laboratory's own.
    """
    codes = _codes(program)
    rows, visits = (f.with_columns(_spaced(_SITE).replace(codes)) for f in (rows, visits))
    screened_at, named = (set(frame["site_key"]) - {""} for frame in (visits, rows))
    is_typed = pl.col("case").is_null()
    typed = set(rows.filter(is_typed)["site_key"]) - {""}
    if not (screened_at and typed) or named & {*screened_at, *codes.values()}:
        return rows, visits, False
    if len(typed) > 1:
        cause = "None of its sites is in the register, and two sites may use the same ID."
        fix = (
            "Give the register's names with 'codes' in a mapping file for the lab file. If they "
            "are laboratories, write 'site: {always: unknown}' there."
        )
        raise ScoreformError(Problem(cause, fix, lab.table.path, place=f"column {fields.SITE}"))
    unnamed = pl.when(is_typed).then(pl.lit("")).otherwise(_SITE)
    return rows.with_columns(site_key=unnamed), visits, True


def _codes(program: Program) -> dict[str, str]:
    """The code for each code and label of the score's sites. A label of two sites has none."""
    site = program.record.get(fields.SITE)
    choices = dict(site.choices) if site else {}
    listed = pl.DataFrame(
        {"code": list(choices), "label": list(choices.values())},
        schema={"code": pl.String, "label": pl.String},
    ).select(_spaced(pl.all()))
    labels = listed.filter(pl.col("label").is_unique()).select("label", "code")
    return dict(labels.rows()) | {code: code for code in listed["code"]}


def _spaced(name: pl.Expr) -> pl.Expr:
    return name.str.replace_all(r"\s+", " ").str.strip_chars().str.to_lowercase()
