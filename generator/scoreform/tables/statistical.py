"""The data files of Stata and SPSS, through ReadStat. A coded value is read as its label."""

import re
from collections.abc import Mapping
from io import BytesIO
from typing import Any

import polars as pl

from scoreform.tables.source import TableSource
from scoreform.tables.table import refuse

_STATA = re.compile(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\x00")
_SPSS = re.compile(rb"\$FL[23]")
_LARGEST_WHOLE = 2**53


def is_statistical(start: bytes) -> bool:
    return bool(_STATA.match(start) or _SPSS.match(start))


def read_statistical(source: TableSource) -> tuple[pl.DataFrame, dict[str, dict[float, str]]]:
    """The rows, and the label of each number that occurs in a column."""
    import pyreadstat

    content = source.read()
    read = pyreadstat.read_sav if _SPSS.match(content) else pyreadstat.read_dta
    try:
        cells, about = read(BytesIO(content), output_format="dict", encoding=source.encoding)
    except UnicodeError:
        source.refuse_encoding(None)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, OverflowError) as error:
        if re.search("encoding|character set", str(error)):
            source.refuse_encoding(None)
        refuse(source.path, "This is not a readable Stata or SPSS file.", "Save it again.")
    rows = pl.DataFrame(
        _as_shown(
            pl.Series(name, values, strict=False),
            about.readstat_variable_types[name],
            about.variable_value_labels.get(name, {}),
        )
        for name, values in cells.items()
    )
    return rows, {
        name: {
            n: label for n, label in labels.items() if not isinstance(n, str) and n in cells[name]
        }
        for name, labels in about.variable_value_labels.items()
    }


def _as_shown(column: pl.Series, kind: str, labels: Mapping[Any, str]) -> pl.Series:
    stored = column
    if column.dtype.is_float():
        column = column.fill_nan(None)
        if kind == "float":
            # Stata's 37.6 is 37.599998 in double precision, which is below a limit of 37.6.
            column = column.cast(pl.Float32).cast(pl.String).cast(pl.Float64)
        if ((column % 1 == 0) & (column.abs() < _LARGEST_WHOLE)).all():
            column = column.cast(pl.Int64)
    if not labels:
        return column
    labelled = pl.Series(column.name, map(labels.get, stored), dtype=pl.String)
    return labelled.fill_null(column.cast(pl.String))
