"""Finds the rows that stand for nobody new: totals, a second header, and repeated records."""

from functools import cached_property

import polars as pl

from scoreform.tables import cells
from scoreform.tables.table import Table, is_text_or_number

REVIEW_STATES = "ReviewState", "_validation_status", "_submission__validation_status"
REJECTED = "rejected", "validation_status_not_approved", "not approved"
"""In Central's words, and in Kobo's."""

_TOTAL = r"(?i:(sub-?|sous-)?(totals?|totaux|totale?s|totais)|tổng( cộng)?|المجموع|សរុប)"
_LABEL_COLUMNS = 3
"""The word "total" is looked for in the first filled cell of so many."""
_FEWEST_SUMMED = 3
_TOP_ROWS = 50
_NUMBER = r"^[-+]?[\d.,\s]+%?$|^=|^#"
"""Also a formula that was never worked out, or that failed."""
_OF_ONE_EXPORT = "_index", "_id", "_submission_time", "SubmissionDate", *REVIEW_STATES
"""Columns in which two copies of one record may differ."""
_NO_ROWS = pl.Series(dtype=pl.get_index_type())


class Survey:
    """Rows are given by their places in the table's frame. Most tables need only one glance."""

    def __init__(self, table: Table, id_column: str | None) -> None:
        self._table, self._id = table, id_column
        schema = table.frame.collect_schema()
        self._columns = [name for name, kind in schema.items() if is_text_or_number(kind)]
        self._headings = dict(zip(schema, table.header, strict=True))
        # A later cell is looked at only where the earlier ones are empty.
        first = map(_text, self._columns[:_LABEL_COLUMNS])
        self._label = pl.coalesce(*first, pl.lit(None, pl.String))

    @cached_property
    def _signs(self) -> pl.DataFrame:
        """For each row, whether it needs a closer look, and a short form of its ID."""
        if not self._columns:
            return pl.DataFrame({"is_odd": []}, {"is_odd": pl.Boolean})
        first, heading = pl.col(self._columns[0]).cast(pl.String), self._headings[self._columns[0]]
        is_odd = (first == "") | first.str.ends_with(heading or " ") | first.str.contains(_TOTAL)
        signs = {"is_odd": is_odd.fill_null(True)}
        signs |= {"id": pl.col(self._id).hash()} if self._id else {}
        return self._table.collect(self._table.glance.with_columns(**signs).select(*signs))

    @cached_property
    def headers(self) -> pl.Series:
        """Where files were pasted together, or a register starts a new page."""
        if not self._signs["is_odd"].any():
            return _NO_ROWS
        # A file that was pasted in may have brought its byte order mark.
        agrees = (
            _text(name).fill_null("").str.strip_prefix("\ufeff") == self._headings[name]
            for name in self._columns[:_LABEL_COLUMNS]
        )
        rows = self._rows(self._signs["is_odd"], agrees=pl.all_horizontal(True, *agrees))
        return rows.filter("agrees")["place"]

    @cached_property
    def totals(self) -> pl.Series:
        """Rows of numbers that are labelled as totals, and a last row that adds up the others."""
        labelled = self._labelled_totals() if self._signs["is_odd"].any() else _NO_ROWS
        last = len(self._signs) - 1
        if last not in labelled and self._last_row_adds_up():
            return pl.concat([labelled, pl.Series([last], dtype=labelled.dtype)])
        return labelled

    def _labelled_totals(self) -> pl.Series:
        texts = [_text(name) for name in self._columns]
        is_worded = (~t.str.contains(_NUMBER) & ~cells.is_blank(t) for t in texts)
        # A merged label stands in several cells.
        says_more = (w & (t != self._label) for w, t in zip(is_worded, texts, strict=True))
        rows = self._rows(
            self._signs["is_odd"],
            label=cells.tidy(self._label),
            has_words=pl.any_horizontal(False, *says_more).fill_null(False),
            has_gap=pl.any_horizontal(False, *(text.is_null() for text in texts)),
        )
        label = pl.col("label")
        # "Total" could also be a clinic's name or an answer, which then stands in full rows.
        is_no_answer = (~pl.col("has_words") & (label.is_unique() | pl.col("has_gap"))).all()
        is_labelled = label.str.contains(rf"^(grand )?({_TOTAL})\b|\b({_TOTAL})\W*$")
        return rows.filter(is_labelled & is_no_answer.over(label))["place"]

    @cached_property
    def repeated(self) -> pl.Series:
        """Each further copy of a record: its ID and all its cells are those of another row.

        Of two exports that were pasted together, the copy with more edits counts, or else the one
        that was rejected.
        """
        if not self._id or self._signs["id"].n_unique() == len(self._signs):
            return _NO_ROWS
        own = (name for name in self._columns if name not in _OF_ONE_EXPORT)
        reviews = (cells.tidy(_text(name)) for name in self._columns if name in REVIEW_STATES)
        has_edits = self._id == "KEY" and "Edits" in self._columns
        rows = self._rows(
            self._signs["id"].is_duplicated(),
            id=pl.when(~cells.is_blank(_text(self._id))).then(_text(self._id)),
            content=pl.struct(_text(name).alias(name) for name in own).hash(),
            edits=_text("Edits").cast(pl.Int64, strict=False) if has_edits else pl.lit(0),
            is_rejected=pl.any_horizontal(False, *(r.is_in(REJECTED) for r in reviews)),
        )
        is_outdated = (pl.col("edits") < pl.col("edits").max().over("id")).fill_null(False)
        rows = rows.drop_nulls("id").sort(~pl.col("is_rejected").fill_null(False), "place")
        return rows.filter(is_outdated | ~pl.struct("id", "content").is_first_distinct())["place"]

    def _rows(self, chosen: pl.Series, **read: pl.Expr) -> pl.DataFrame:
        """`read` for the `chosen` rows, and the `place` of each."""
        table, place = self._table, pl.col(self._table.place_column)
        rows = table.numbered.filter(place.is_in(chosen.arg_true().implode()))
        return table.collect(rows.select(place=place, **read))

    def _last_row_adds_up(self) -> bool:
        """Whatever its label. At least two of its numbers, and half of them, must be sums."""
        table, above = self._table, len(self._signs) - 1
        if above < _FEWEST_SUMMED:
            return False
        last = dict(zip(self._headings, table.last_row(), strict=False))
        written = pl.Series([last.get(name) for name in self._columns], dtype=pl.String)
        read = written.str.strip_chars().str.replace(",", ".").cast(pl.Float64, strict=False)
        numbers = {n: v for n, v in zip(self._columns, read, strict=True) if v is not None}
        if len(numbers) < 2 or (written.str.strip_chars() != "").sum() > len(numbers) + 1:
            return False
        amounts = {name: _amount(name) for name in numbers}
        top = table.collect(table.frame.head(min(above, _TOP_ROWS)).select(**amounts).max())
        large = [name for name in numbers if numbers[name] > (top[name][0] or float("inf"))]
        if len(large) < 2:
            return False
        sums = table.collect(table.frame.head(above).select(**amounts).sum())
        agreeing = {name for name in numbers if abs(sums[name][0] - numbers[name]) < 1e-6}
        return len(agreeing.intersection(large)) >= 2 and 2 * len(agreeing) >= len(numbers)


def _text(column: str) -> pl.Expr:
    text = pl.col(column).cast(pl.String)
    return pl.when(text != "").then(text)


def _amount(column: str) -> pl.Expr:
    """What a cell adds to its column's total: its number, or one for a yes."""
    number = _text(column).str.strip_chars().str.replace(",", ".").cast(pl.Float64, strict=False)
    is_yes = cells.tidy(_text(column)).is_in([*cells.YES_WORDS, "positive"])
    return pl.coalesce(number, is_yes.cast(pl.Float64))
