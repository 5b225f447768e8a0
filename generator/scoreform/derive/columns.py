"""What each column of a table is: a predictor of some kind, an outcome, or neither."""

import re
import shlex
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import NoReturn

import numpy as np
import polars as pl

from scoreform.derive.missing_codes import suspected_codes
from scoreform.derive.naming import slug
from scoreform.derive.regression import Floats
from scoreform.derive.study import LONGEST_SCALE, Predictor, plain
from scoreform.expressions.types import NO, YES
from scoreform.system.errors import Problem, ScoreformError
from scoreform.tables import cells

MOST_CHOICES = 20
FEWEST_IN_A_CATEGORY = 3
LARGEST = 1e8
"""A form takes nine digits, and a question's range is wider than the study's."""

_RESULT_WORDS = cells.YES_NO_WORDS | {"positive": YES, "pos": YES, "negative": NO, "neg": NO}
PERSON_ID = "(patient|client|subject|participant|person)_?(id|no|number)"
_BOOKKEEPING = re.compile(
    r"(cv_|k_?)?folds?(_\d+)?|split|(train|test)_(set|split)|index|row(_number)?|unnamed_\d+|key"
    r"|(.*_)?(id|uuid)|id_.*|name|site|practice|fingerprint"
    rf"|(study|record|sample|instance)_?(id|no|number)|{PERSON_ID}"
)
_METADATA = re.compile(
    # Who filled in the record, and on what.
    r"(.*_)?(submitter.*|(submitted|entered|collected|recorded|created)_?by|user_?name|device_?id"
    r"|(enumerator|interviewer|data_?collector)(_?(name|id|code))?|phone_?number|sim_?serial"
    r"|subscriber_?id)|user|email"
    # What ODK Central, KoboToolbox, SurveyCTO and REDCap add to an export.
    r"|submission_?(date|time)|review_?(state|status|quality)|validation_status|edits|parent_key"
    r"|attachments_?(present|expected)|form(def)?_?version|instance_?name|start|end|today"
    r"|redcap_.*"
)
_METADATA_HEADING = re.compile(r"_(_version__|version_.*|status|notes|tags)|meta[-/].*|record__.*")
_DIGIT = re.compile(r"\d")
_CELL = pl.col("cell")
_DATE = cells.date(_CELL, "day_first").value


class UnusableError(Exception):
    """Why a column is no predictor. It is left out, unless the user asked for it."""


@dataclass(frozen=True)
class StudyColumn:
    """One column of a study's table. Its error messages never quote a cell."""

    name: str
    text: pl.Series
    decimal_mark: cells.DecimalMark
    file: Path
    label_advice: str = ""

    def refuse(self, cause: str, fix: str) -> NoReturn:
        raise ScoreformError(Problem(cause, fix, self.file, place=f"column {self.name}"))

    def refuse_rows(self, rows: pl.Series, cause: str, fix: str) -> None:
        if count := rows.sum():
            first = f"data row {rows.arg_true()[0] + 1:,}"
            where = first if count == 1 else f"{count:,} rows, first in {first}"
            self.refuse(f"{cause} in {where}.", fix)

    def _read(self, *expressions: pl.Expr) -> list[pl.Series]:
        named = {str(place): one for place, one in enumerate(expressions)}
        return self.text.to_frame("cell").select(**named).get_columns()

    def words(self) -> tuple[Floats, tuple[str, ...]]:
        """Each cell's place among the column's texts, and those texts. Letter case is ignored."""
        (tidy,) = self._read(pl.when(~cells.is_blank(_CELL)).then(_same_text()))
        first = tidy.gather(rows := tidy.arg_unique()).arg_sort(nulls_last=True)
        spellings = self.text.gather(rows.gather(first)).head(len(rows) - tidy.has_nulls())
        return _floats(tidy.rank("dense")) - 1, tuple(spellings.str.strip_chars())

    def numbers(self) -> Floats:
        values, unreadable = self._read(*_number(self.decimal_mark))
        fix = "Correct it, or leave it blank. If these are categories, use --categorical."
        self.refuse_rows(unreadable, "There is no plain number", self.label_advice or fix)
        return _floats(values)

    def results(self, positive: str | None) -> Floats:
        """An outcome or a test: 1, 0 or NaN."""
        if positive is not None:
            places, texts = self.words()
            tidy = [text.lower() for text in texts]
            if len(tidy) > 2 or positive.strip().lower() not in tidy:
                cause = f"It must hold '{positive}' and one other value, and holds {len(tidy)}."
                self.refuse(cause, "Check the spelling, or give 'codes' in a mapping file.")
            return np.where(
                np.isnan(places), np.nan, places == tidy.index(positive.strip().lower())
            )
        word, unreadable = self._read(*cells.one_of(_CELL, _RESULT_WORDS, pl.Enum([YES, NO])))
        fix = "Say which value means yes with --positive, or give 'codes' in a mapping file."
        self.refuse_rows(unreadable, "There is neither yes nor no", fix)
        return _floats(word == YES)

    def predictor(self, categorical: bool, chosen: bool) -> tuple[Predictor, Floats]:
        """The column as a predictor. If `chosen`, it may look like an ID or be mostly blank."""
        if _is_metadata(self.name):
            raise UnusableError("it describes the record, such as who sent it, and not the person")
        if not chosen and _BOOKKEEPING.fullmatch(slug(self.name)):
            raise UnusableError("its name says that it is an ID or bookkeeping")
        predictor, values = self._choices() if categorical else self._by_content()
        known = values[~np.isnan(values)]
        if len(known) == 0 or np.ptp(known) == 0:
            raise UnusableError("it is the same for everyone")
        if np.abs(known).max() > LARGEST:
            raise UnusableError("its numbers are too large for a form, like those of an ID")
        if not chosen and 2 * len(known) < len(values):
            raise UnusableError("more than half of it is blank")
        if not chosen and predictor.kind == "number" and _is_serial(known):
            raise UnusableError("it numbers the rows, like an ID")
        return predictor, values

    def refuse_missing_codes(self, values: Floats) -> None:
        fix = (
            "Make it blank, or map it as in 'codes: {99: unknown}'. If it is a true value, add"
            f" --real {shlex.quote(self.name)}. If these are categories, use --categorical."
        )
        cause = "A code for a missing value, to judge by how far it is from the rest, stands"
        self.refuse_rows(pl.Series(np.isin(values, suspected_codes(values))), cause, fix)

    def _by_content(self) -> tuple[Predictor, Floats]:
        number, not_number = self._read(*_number(self.decimal_mark))
        if not_number.any():
            answer, not_answer = self._read(*cells.yes_no(_CELL))
            if answer.count() > max(not_answer.sum(), number.count()):
                fix = "Correct it, or leave it blank. If it is a third answer, use --categorical."
                self.refuse_rows(not_answer, "There is neither yes nor no", fix)
                return Predictor(self.name, "yes/no"), _floats(answer)
            if number.count() < not_number.sum():
                return self._choices()
        values = self.numbers() if not_number.any() else _floats(number)
        distinct = number.drop_nulls().unique().sort().to_numpy()
        if np.isin(distinct, (0, 1)).all():
            return Predictor(self.name, "yes/no"), values
        if len(distinct) == 2:  # Codes such as 1 and 2, of which neither is known to mean yes.
            places = np.where(np.isnan(values), np.nan, values == distinct[1])
            return Predictor(self.name, "choices", tuple(map(plain, distinct))), places
        is_scale = np.isin(distinct, range(LONGEST_SCALE + 1)).all()
        return Predictor(self.name, "scale" if is_scale else "number"), values

    def without_rare_texts(self) -> "StudyColumn":
        """A text that few people have may be a slip or a name, and must not reach a form."""
        is_text = _number(self.decimal_mark).unreadable
        is_rare = is_text & (pl.len().over(_same_text()) < FEWEST_IN_A_CATEGORY)
        (common,) = self._read(pl.when(~is_rare).then(_CELL))
        return replace(self, text=common)

    def _choices(self) -> tuple[Predictor, Floats]:
        places, texts = self.words()
        if len(texts) > min(MOST_CHOICES, len(places) / 2):
            raise UnusableError(f"it holds {len(texts):,} different texts, like an ID or a date")
        if any(map(_DIGIT.search, texts)) and self._read(_DATE)[0].count():
            raise UnusableError("it holds dates")
        return Predictor(self.name, "choices", texts), places


@cache
def _number(decimal_mark: cells.DecimalMark) -> cells.ParsedCells:
    return cells.number(_CELL, decimal_mark)


def _is_metadata(heading: str) -> bool:
    name = slug(heading, longest=len(heading))
    return bool(_METADATA.fullmatch(name) or _METADATA_HEADING.fullmatch(heading))


def _same_text() -> pl.Expr:
    return cells.tidy(_CELL.str.normalize("NFKC"))


def _floats(series: pl.Series) -> Floats:
    return series.cast(pl.Float64).to_numpy()


def _is_serial(known: Floats) -> bool:
    """Whole numbers that never repeat, and are either in order or close together."""
    if (known % 1).any() or len(np.unique(known)) < len(known):
        return False
    return bool((np.diff(known) > 0).all() or np.ptp(known) < 5 * len(known))
