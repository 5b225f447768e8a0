"""Finds the rows that stand for nobody new: totals, a second header, and repeated records."""

from collections.abc import Iterator
from functools import cached_property

import polars as pl

from scoreform.system.errors import Problem, ScoreformError
from scoreform.tables import cells
from scoreform.tables.table import Table, is_text_or_number, simple_name

REVIEW_STATES = "ReviewState", "_validation_status", "_submission__validation_status"
REJECTED = "rejected", "validation_status_not_approved", "not approved"
"""In Central's words, and in Kobo's."""

_TOTAL = r"(?i:(sub-?|sous-)?(totals?|totaux|totale?s|totais)|tổng( cộng)?|المجموع|សរុប)"
_LABEL_COLUMNS = 3
"""The word "total", and a second header, are looked for in so many columns."""
_FEWEST_SUMMED = 3
_TOP_ROWS = 50
_NUMBER = r"^[-+]?[\d.,\s]+%?$|^=|^#"
"""Also a formula that was never worked out, or that failed."""
_OF_ONE_EXPORT = "_index", "_id", "_submission_time", "SubmissionDate", *REVIEW_STATES
"""Columns in which two copies of one record may differ."""
_NO_ID = r"^[\D0]*$|^-\d+$|^9{3,}$"
"""What people write for somebody who has no number, such as `new`, `0` or `999`."""
_MOST_VISITS = 2
"""An ID on more different rows than this may be one that many people are given."""
_BOM = "\ufeff"
"""A file that was pasted in may have brought its byte order mark."""
_NO_ROWS = pl.Series(dtype=pl.get_index_type())


class Survey:
    """Rows are given by their places in the table's frame. Most tables need only one glance."""

    def __init__(self, table: Table, id_column: str | None, is_servers_id: bool) -> None:
        self._table, self._id, self._is_servers_id = table, id_column, is_servers_id
        schema = table.frame.collect_schema()
        self._columns = [name for name, kind in schema.items() if is_text_or_number(kind)]
        self._headings = dict(zip(schema, table.header, strict=True))
        # A later cell is looked at only where the earlier ones are empty.
        first = map(_text, self._columns[:_LABEL_COLUMNS])
        self._label = pl.coalesce(*first, pl.lit(None, pl.String))

    def doubts(self) -> Iterator[str]:
        """The rows that count although they may stand for nobody new. Raises as `headers` does."""
        _ = self.headers
        alike = self._copies.filter(~pl.col("is_sure"))["place"]
        labelled = self._labelled.filter(~pl.col("place").is_in(self.totals.implode()))["place"]
        if len(alike):
            yield (
                f"Counted, though the same as an earlier row: {_in_words(alike)}. The ID may be"
                " one that several people share. Delete any that are copies."
            )
        if len(labelled):
            yield (
                f"Counted, though labelled like a total: {_in_words(labelled)}. The numbers could"
                " be one person's. Delete any that are totals."
            )

    @cached_property
    def _signs(self) -> pl.DataFrame:
        """For each row, whether it needs a closer look, and a short form of its ID."""
        if not self._columns:
            return pl.DataFrame(schema={"is_odd": pl.Boolean, "has_heading": pl.Boolean})
        texts = [pl.col(name).cast(pl.String) for name in self._columns[:_LABEL_COLUMNS]]
        # Looking up the usual spellings is quicker than tidying every cell.
        spellings = {
            mark + case(spelling)
            for heading in self._headings.values()
            if _is_telling(heading)
            for spelling in (
                heading,
                heading.strip(),
                simple_name(heading),
                heading.replace("_", " "),
            )
            for case in (str, str.lower, str.upper, str.title, str.capitalize)
            for mark in ("", _BOM, " ")
        }
        signs = {
            "is_odd": ((texts[0] == "") | texts[0].str.contains(_TOTAL)).fill_null(True),
            "has_heading": pl.any_horizontal(t.is_in(list(spellings)) for t in texts).fill_null(
                False
            ),
        }
        signs |= {"id": pl.col(self._id).hash()} if self._id else {}
        return self._table.collect(self._table.glance.with_columns(**signs).select(*signs))

    @cached_property
    def headers(self) -> pl.Series:
        """Where files were pasted together, or a page starts. Raises if the columns change."""
        if not self._signs["has_heading"].any():
            return _NO_ROWS
        own = [simple_name(self._headings[name]) for name in self._columns]
        words = [cells.word(_text(name).str.strip_prefix(_BOM)) for name in self._columns]
        agrees = [word.fill_null("") == heading for word, heading in zip(words, own, strict=True)]
        differing = (pl.when(~a).then(w) for w, a in zip(words, agrees, strict=True))
        rows = self._rows(
            self._signs["has_heading"],
            starts_alike=pl.all_horizontal(agrees[:_LABEL_COLUMNS]),
            filled=pl.concat_list(words).list.drop_nulls(),
            differing=pl.concat_list(differing).list.drop_nulls(),
        )

        def headings_among(column: str) -> pl.Expr:
            telling = pl.lit(list(filter(_is_telling, own)), pl.List(pl.String))
            return pl.col(column).list.set_intersection(telling).list.len()

        is_header = headings_among("filled") > (pl.col("filled").list.len() / 2).clip(1)
        differs = pl.col("differing").list.len() > 0
        # A person's cells can spell their headings, as with "cough" under "Cough" for a tick.
        has_number = pl.col("differing").list.eval(pl.element().str.contains(r"^\d")).list.any()
        is_changed = is_header & differs & ((headings_among("differing") > 0) | ~has_number)
        if len(changed := rows.filter(is_changed)["place"]):
            cause = "This is a second header, and its columns are not those of the first, in order."
            fix = "Give the rows below it the same columns as those above, or a file of their own."
            place = _in_words(changed.head(1))
            raise ScoreformError(Problem(cause, fix, self._table.path, place=place))
        return rows.filter("starts_alike", ~has_number)["place"]

    @cached_property
    def totals(self) -> pl.Series:
        """Rows of numbers that are labelled as totals, and a last row that adds up the others."""
        labelled = self._labelled_totals() if len(self._labelled) else _NO_ROWS
        last = len(self._signs) - 1
        if last not in labelled and self._last_row_adds_up():
            return pl.concat([labelled, pl.Series([last], dtype=labelled.dtype)])
        return labelled

    def _labelled_totals(self) -> pl.Series:
        """Total is also a person's name, so the row needs numbers too large for one person."""
        labelled, near = self._labelled, pl.col("place").cast(pl.Int64)
        around = labelled.select(pl.int_ranges(near - _TOP_ROWS, near + _TOP_ROWS).explode())
        places = pl.int_range(len(self._signs), eager=True)
        amounts = {f"amount_{n}": _amount(name) for n, name in enumerate(self._columns)}
        rows = self._rows(places.is_in(around.to_series().implode()), **amounts)
        is_labelled = pl.col("place").is_in(labelled["place"].implode())
        columns = list(map(pl.col, amounts))
        too_large = (c >= 2 * c.filter(~is_labelled).max().fill_null(1).clip(1) for c in columns)
        rows = rows.select("place", large=pl.sum_horizontal(too_large)).join(labelled, "place")
        # The word alone, as in "Grand total", is less likely to be a name.
        needed = (
            pl.when("is_bare")
            .then(pl.col("numbers").clip(0, 1))
            .otherwise(pl.col("numbers").clip(1, 2))
        )
        return rows.filter(pl.col("large") >= needed)["place"]

    @cached_property
    def _labelled(self) -> pl.DataFrame:
        """The rows that hold only numbers beside a label such as `Total`."""
        if not self._signs["is_odd"].any():
            return _NO_ROWS.to_frame("place")
        texts = [_text(name) for name in self._columns]
        is_worded = (~t.str.contains(_NUMBER) & ~cells.is_blank(t) for t in texts)
        # A merged label stands in several cells.
        says_more = (w & (t != self._label) for w, t in zip(is_worded, texts, strict=True))
        rows = self._rows(
            self._signs["is_odd"],
            label=cells.tidy(self._label),
            has_words=pl.any_horizontal(False, *says_more).fill_null(False),
            numbers=pl.sum_horizontal(_number(name).is_not_null() for name in self._columns),
            has_gap=pl.any_horizontal(False, *(text.is_null() for text in texts)),
        )
        label = pl.col("label")
        # "Total" could also be a clinic's name or an answer, which then stands in full rows.
        is_no_answer = (~pl.col("has_words") & (label.is_unique() | pl.col("has_gap"))).all()
        is_labelled = label.str.contains(rf"^(grand )?({_TOTAL})\b|\b({_TOTAL})\W*$")
        is_bare = label.str.contains(rf"^(grand )?({_TOTAL})\W*$")
        return rows.filter(is_labelled & is_no_answer.over(label)).with_columns(is_bare=is_bare)

    @cached_property
    def repeated(self) -> pl.Series:
        """Each further copy of a record, if its ID is that of one person."""
        return self._copies.filter("is_sure")["place"]

    @cached_property
    def _copies(self) -> pl.DataFrame:
        """The rows whose ID and cells are all those of another row.

        Of two exports that were pasted together, the copy with more edits counts, or else the one
        that was rejected.
        """
        if not self._id or not (shares_id := _is_duplicated(self._signs["id"])).any():
            return pl.DataFrame({"place": _NO_ROWS, "is_sure": pl.Series(dtype=pl.Boolean)})
        own = (name for name in self._columns if name not in _OF_ONE_EXPORT)
        reviews = (cells.tidy(_text(name)) for name in self._columns if name in REVIEW_STATES)
        has_edits = self._id == "KEY" and "Edits" in self._columns
        rows = self._rows(
            shares_id,
            id=pl.when(~cells.is_blank(_text(self._id))).then(_text(self._id)),
            content=pl.struct(_text(name).alias(name) for name in own).hash(),
            edits=_text("Edits").cast(pl.Int64, strict=False) if has_edits else pl.lit(0),
            is_rejected=pl.any_horizontal(False, *(r.is_in(REJECTED) for r in reviews)),
        )
        if not has_edits:
            # Most are people who came again. Grouping them all would take gigabytes.
            copied = rows["id"].filter(_is_duplicated(rows["content"]))
            rows = rows.filter(pl.col("id").is_in(copied.implode()))
        is_outdated = (pl.col("edits") < pl.col("edits").max().over("id")).fill_null(False)
        rows = rows.drop_nulls("id").sort(~pl.col("is_rejected").fill_null(False), "place")
        is_shared = pl.col("content").n_unique().over("id") > _MOST_VISITS
        is_shared |= pl.col("id").str.strip_chars().str.contains(_NO_ID)
        rows = rows.with_columns(is_sure=pl.lit(True) if self._is_servers_id else ~is_shared)
        is_copy = is_outdated | ~pl.struct("id", "content").is_first_distinct()
        is_nobody = pl.col("place").is_in(pl.concat([self.headers, self.totals]).implode())
        return rows.filter(is_copy & ~is_nobody)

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


def _is_duplicated(hashes: pl.Series) -> pl.Series:
    """By sorting, which takes much less memory than Polars' own method."""
    ordered = hashes.sort()
    return hashes.is_in(ordered.filter(ordered == ordered.shift()).implode())


def _is_telling(heading: str) -> bool:
    """A heading such as `No` or `1` is also an ordinary answer."""
    return any(map(str.isalpha, heading)) and not cells.is_yes_or_no(heading.strip())


def _in_words(places: pl.Series) -> str:
    first = f"data row {places.sort()[0] + 1:,}"
    return first if len(places) == 1 else f"{len(places):,} rows, first {first}"


def _number(column: str) -> pl.Expr:
    return _text(column).str.strip_chars().str.replace(",", ".").cast(pl.Float64, strict=False)


def _amount(column: str) -> pl.Expr:
    """What a cell adds to its column's total: its number, or one for a yes."""
    is_yes = cells.tidy(_text(column)).is_in([*cells.YES_WORDS, "positive"])
    return pl.coalesce(_number(column), is_yes.cast(pl.Float64))
