"""A register: a table whose columns are found by name, or made by a mapping file."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from difflib import get_close_matches
from functools import cached_property
from itertools import count
from typing import NamedTuple, Self

import polars as pl

from scoreform.definition.library import ScoreLike, load
from scoreform.expressions.types import NO, YES
from scoreform.program.fields import CLIENT_ID, PRACTICE
from scoreform.program.nodes import Measurement
from scoreform.system.errors import InvalidValueError, Problem, ScoreformError, require_not_misspelt
from scoreform.tables import cells
from scoreform.tables.cells import ParsedCells
from scoreform.tables.codes import Column, decoded, ticked
from scoreform.tables.formulas import UNREADABLE, MappingFormulas
from scoreform.tables.headings import Headings
from scoreform.tables.mapping import MappingLike as MappingLike
from scoreform.tables.mapping import Recipe, read_mapping
from scoreform.tables.reading import read_table
from scoreform.tables.source import SourceLike, TableSource
from scoreform.tables.survey import Survey
from scoreform.tables.table import EMBEDDED, is_text_or_number, simple_name, unique_names

_ZEROS_PER_STRAY_TWO = 20
_RECORD_IDS = "key", "instanceid", "_uuid"
_OTHER_ID = re.compile(
    r"id|(patient|client|subject|participant|person|study|record)_?(id|no|number)"
)

NOT_YES_NO = "not yes or no"
NOT_NUMBER = "not a plain number"


class MismatchError(ScoreformError):
    """The table's columns or codes are not those expected. A mapping file can settle it."""


class _Stages(NamedTuple):
    """New columns, added together. With a step for each, Polars' plan would take gigabytes."""

    inputs: dict[str, pl.Expr]
    sides: dict[str, pl.Expr]
    texts: dict[str, pl.Expr]
    cleared: dict[str, pl.Expr]


class Register:
    """A table with its mapping. Its methods give expressions on `frame`, to run with `collect`."""

    def __init__(
        self,
        table: SourceLike,
        mapping: MappingLike | None = None,
        expected: Collection[str] = (),
        score: ScoreLike | None = None,
        *,
        encoding: str | None = None,
    ) -> None:
        """`expected` names some likely columns, which helps to find the header and the sheet.

        With `score`, an export's columns are also found by that score's groups and labels.
        """
        definition = load(score) if score else None
        score_id = definition.score.id if definition else ""
        self.document, self.mapping = read_mapping(mapping)
        likely = [*expected, *self.mapping.headings(), EMBEDDED + score_id]
        source = TableSource.of(table, encoding)
        source = TableSource.of(source, source.encoding or self.mapping.encoding)
        self.table = read_table(source, likely, self.mapping.sheet)
        self.frame, self.collect = self.table.numbered, self.table.collect
        self.headings = Headings(self.table, definition, expected)
        self.is_export = self.headings.is_export
        """Whether the table is an export from ODK Central or KoboToolbox."""
        # Spreadsheets separate cells with semicolons where the comma is the decimal mark.
        has_commas = self.table.text and self.table.text.separator == ";" and not self.is_export
        self.decimal_mark: cells.DecimalMark = "," if has_commas else "."

        self._expected = set(expected)
        self._questions = definition.program.questions if definition else {}
        self._schema = self.frame.collect_schema()
        self._reads_first_version = False
        self._mapped: dict[str, Column] = {}
        self._digits: dict[str, list[int]] = {}
        self.survey = Survey(self.table, *self._id_column())
        self._map_columns()
        notes = *self.table.notes, *self.survey.doubts(), *self._labelled_measurements()
        self.notes = tuple(f"{self.table.path.name}: {note}" for note in notes)
        """What a summary must say, so that no row is passed over in silence."""
        if not self.has(PRACTICE) and (found := self.headings.for_mapping.get(PRACTICE)):
            advice = f"If it marks practice records, write '{PRACTICE}: {found[0]}' in a mapping."
            self.notes += (f"'{found[0]}' was not read. {advice}",)

    @classmethod
    def of_lab(
        cls,
        table: SourceLike | None,
        mapping: MappingLike | None,
        expected: Collection[str],
        score: ScoreLike,
        encoding: str | None = None,
    ) -> Self | None:
        """The table of outcomes that goes with a register, if there is one."""
        return cls(TableSource.of_lab(table, encoding), mapping, expected, score) if table else None

    def is_among(self, places: pl.Series) -> pl.Expr:
        """Whether the row is one of those that `survey` found."""
        place = pl.col(self.table.place_column)
        return place.is_in(places.implode()) if len(places) else pl.lit(False)

    @property
    def holds_answers(self) -> pl.Expr:
        """A line of totals does not, and nor does a second header."""
        return ~self.is_among(pl.concat([self.survey.headers, self.survey.totals]))

    @property
    def has_first_version(self) -> pl.Expr:
        """Whether the row was edited on the server, and its first version is in the table."""
        column = self.headings.first_fingerprint
        return pl.col(column).cast(pl.String).fill_null("") != "" if column else pl.lit(False)

    @cached_property
    def first_sent(self) -> Self:
        """The records as they were at the visit. This register's expressions work on it too."""
        if self._reads_first_version or not self.headings.first_fingerprint:
            return self
        first = copy(self)
        first._schema, first._mapped = first.frame.collect_schema(), {}
        first._digits = {}
        first._reads_first_version = True
        first._map_columns()
        return first

    def has(self, name: str) -> bool:
        return simple_name(name) in self._mapped or simple_name(name) in self._by_name

    def column(self, name: str) -> Column:
        """The mapping's column of that name, or else the table's, in any letter case."""
        if not self.has(name):
            raise MismatchError(self.absence(name))
        return self._mapped.get(simple_name(name)) or self._own_column(name, self._by_name)

    def absence(self, name: str) -> Problem:
        """The error for a missing column. It lists no headings, which may be a patient's cells."""
        nearest = self.nearest(name)
        fix = f"Did you mean '{nearest}'?" if nearest else "Check the table's header."
        if simple_name(name) in self.headings.for_mapping:
            fix += f" If so, write '{simple_name(name)}: {nearest}' in a mapping file."
        elif self.is_export:
            fix += f" If the form has it, {self.headings.export_advice}."
        if not nearest and self.headings.is_central and self.table.path.suffix.lower() != ".zip":
            fix += " If the form has a repeat, give the whole zip file."
        return Problem(f"There is no column '{name}'.", fix, self.table.path)

    def nearest(self, name: str) -> str | None:
        """The heading most like this name, of those not expected for something else."""
        if in_a_group := self.headings.for_mapping.get(simple_name(name)):
            return in_a_group[0]
        spare = {simple_name(heading): heading for heading in (*self._mapped, *self.table.header)}
        found = get_close_matches(simple_name(name), spare.keys() - self._expected, n=1)
        return spare[found[0]] if found else None

    def text(self, name: str) -> pl.Expr:
        return self.column(name).text

    def number(self, name: str) -> ParsedCells:
        return cells.number(self.text(name), self.mark_of(name))

    def date(self, name: str) -> ParsedCells:
        return cells.date(self.text(name), self.mapping.dates)

    def yes_no(self, name: str) -> ParsedCells:
        """The column as Booleans. Raises if it is coded 1 and 2."""
        self.refuse_ones_and_twos([name])
        return cells.yes_no(self.text(name))

    def is_computed(self, name: str) -> bool:
        """Whether the mapping computes the column, with a formula, cases or `always`."""
        recipe = self.mapping.columns.get(name)
        return bool(recipe and (recipe.branches or recipe.always))

    def mark_of(self, name: str) -> cells.DecimalMark:
        return "." if self.is_computed(name) else self.decimal_mark

    def label_advice(self, name: str) -> str:
        """How to read a column of numbers to which Stata or SPSS gives labels. Else empty."""
        if not self.table.labels or not self.has(name):
            return ""
        recipe = self.mapping.columns.get(name)
        read = {*cells.BLANKS, *map(str.lower, recipe.codes if recipe else ())}
        for number, label in self.table.labels.get(self.column(name).heading, {}).items():
            if label.strip().lower() not in read:
                return (
                    f"The file labels {number:g} as '{label}', and a label is read in place of its"
                    f" number. In a mapping file, write 'codes: {{\"{label}\": {number:g}}}',"
                    " or 'unknown' for the number if it means missing."
                )
        return ""

    def refuse_ones_and_twos(self, *groups: Iterable[str]) -> None:
        """Refuse columns coded 1 and 2, where either may be yes. A rare 2 among 0s is a typo.

        The columns of a group, such as a score's questions, are likely to be coded alike.
        """
        named = [{simple_name(name): self.column(name) for name in names} for names in groups]
        codes = {n: c.text for one in named for n, c in one.items() if n not in self._digits}
        if codes:
            read = {f"code__{n}": cells.code_number(text) for n, text in enumerate(codes.values())}
            counting = (pl.concat_list((pl.col(n) == d).sum() for d in range(3)) for n in read)
            rows = self.frame.filter(self.holds_answers).with_columns(**read)
            self._digits |= zip(codes, self.collect(rows.select(counting)).row(0), strict=True)
        coded = []
        for columns in named:
            counts = [self._digits[name] for name in columns]
            # Where other columns are coded so, one that holds only 1s may be a no for everyone.
            is_usual = self.mapping.codes_two or any(_has_twos(z, twos) for z, _, twos in counts)
            coded += [
                column.heading
                for column, (zeros, ones, twos) in zip(columns.values(), counts, strict=True)
                if ones and (_has_twos(zeros, twos) or (is_usual and not zeros))
            ]
        cause = "The table is coded 1 and 2, and either could mean yes."
        fix = "Say which in a mapping file, as in 'codes: {1: yes, 2: no}'."
        if coded:
            path = self.table.path
            raise MismatchError(*(Problem(cause, fix, path, place=f"column {c}") for c in coded))

    def _id_column(self) -> tuple[str | None, bool]:
        """What tells a record from a copy, and whether a server gave it.

        Entries of a repeat were matched to theirs already.
        """
        found, recipe = self.headings.for_mapping, self.mapping.columns.get(CLIENT_ID)
        mapped = [simple_name(recipe.from_)] if recipe and recipe.from_ else []
        names = (
            *_RECORD_IDS * self.is_export,
            *mapped,
            CLIENT_ID,
            *filter(_OTHER_ID.fullmatch, found),
        )
        column = next((found[name][0] for name in names if name in found), None)
        is_usable = column and is_text_or_number(self._schema[column])
        is_servers = self.is_export and any(name in found for name in _RECORD_IDS)
        return column if is_usable and not self.table.parents_from else None, is_servers

    def _labelled_measurements(self) -> Iterator[str]:
        for name, question in self._questions.items():
            if isinstance(question, Measurement) and (advice := self.label_advice(name)):
                yield f"Column {name}: {advice}"

    def _own_column(self, name: str, by_name: Mapping[str, list[str]]) -> Column:
        found = by_name[simple_name(name)]
        latest = self._latest_column(name, found)
        if not self._reads_first_version:
            return latest
        firsts = filter(None, map(self.headings.first_version_of, found))
        filled = (pl.col(column).cast(pl.String).replace("", None) for column in firsts)
        first = pl.coalesce(pl.lit(None, pl.String), *filled)
        text = pl.when(self.has_first_version).then(first).otherwise(latest.text)
        if latest.problem is None:
            return latest._replace(text=text)
        return Column(text, latest.heading, pl.when(~self.has_first_version).then(latest.problem))

    def _latest_column(self, name: str, found: list[str]) -> Column:
        path = self.table.path
        if len(found) > 1 and not self.is_export:
            cause = f"{len(found)} columns are called '{name}'."
            raise ScoreformError(Problem(cause, "Rename all but one.", path))
        if len(found) > 1 and not self.headings.are_one_field(found):
            fix = f"Say which in a mapping file, as in '{name}: {found[0]}'."
            raise ScoreformError(Problem(f"'{name}' could be {' or '.join(found)}.", fix, path))
        if not all(is_text_or_number(self._schema[column]) for column in found):
            cause = f"The column '{name}' holds neither text, numbers nor dates."
            raise ScoreformError(Problem(cause, "Save it as text.", path))
        *earlier, last = map(self._cells, found)
        if not earlier:
            return Column(last, found[0])
        text = pl.coalesce(*(one.replace("", None) for one in earlier), last)
        differs = pl.any_horizontal((one != "") & (one != text) for one in (*earlier, last))
        problem = pl.when(differs).then(pl.lit(f"{', '.join(found)}: they hold different answers"))
        return Column(pl.when(differs).then(pl.lit(UNREADABLE)).otherwise(text), found[0], problem)

    def _cells(self, column: str) -> pl.Expr:
        text = pl.col(column).cast(pl.String)
        if not (codes := self.headings.choices.get(column)):
            return text
        return cells.tidy(text).replace_strict(codes, default=text, return_dtype=pl.String)

    def _map_columns(self) -> None:
        """Add the mapping's columns to `frame`, so that each is computed only once."""
        problems, self._by_name = list(self._misspelt_entries()), self.headings.for_mapping
        operands = (f"operand__{n}" for n in count() if f"operand__{n}" not in self._schema)
        stages = _Stages({}, {}, {}, {})
        for name, recipe in self.mapping.columns.items():
            read = (self._mapped.get(simple_name(each)) for each in recipe.reads)
            if any(each and each.text.meta.output_name() in stages.texts for each in read):
                self._add(stages)
            try:
                source = (
                    self._evaluate(name, recipe, stages, operands)
                    if recipe.branches
                    else self._source(name, recipe)
                )
                column = decoded(source, recipe.codes)
                if recipe.leading_zeros:
                    column = column._replace(text=cells.without_leading_zeros(column.text))
            except InvalidValueError as error:
                problems.append(self.document.problem(("columns", name), error.cause, error.fix))
                column = Column(pl.lit(None, pl.String), name)
            *_, text, problem = unique_names([*self._schema, f"text__{name}", f"problem__{name}"])
            stages.texts[text] = column.text
            self._mapped[name] = Column(pl.col(text), column.heading)
            if column.problem is not None:
                stages.texts[problem] = column.problem
                is_sound = pl.col(problem).is_null()
                stages.cleared[text] = pl.when(is_sound).then(text).otherwise(pl.lit(UNREADABLE))
                self._mapped[name] = Column(pl.col(text), column.heading, pl.col(problem))
        if problems:
            raise ScoreformError(*problems)
        self._add(stages)
        self._by_name = self.headings.columns

    def _add(self, stages: _Stages) -> None:
        for stage in filter(None, stages):
            self.frame = self.frame.with_columns(**stage)
            stage.clear()

    def _misspelt_entries(self) -> Iterator[Problem]:
        """Find misspelt entries, which would leave the table's own column in use, unconverted."""
        entries = self.mapping.columns
        read = {name for recipe in entries.values() for name in recipe.reads}
        for name in sorted(entries.keys() - self._expected - read):
            try:
                require_not_misspelt(name, self._expected - entries.keys())
            except InvalidValueError as error:
                yield self.document.problem(("columns", name), error.cause, error.fix)

    def _require(self, name: str, is_there: bool) -> None:
        if not is_there:
            cause = f"{self.table.path.name} has no column '{name}'."
            raise InvalidValueError(cause, self.absence(name).fix)

    def _source(self, name: str, recipe: Recipe) -> Column:
        if recipe.shown:
            raise InvalidValueError("A table holds no notes to be shown.", "Remove this entry.")
        if recipe.always:
            return Column(pl.lit(recipe.always), name)
        heading = recipe.from_ or name
        by_name = self._by_name if recipe.from_ else self.headings.columns
        self._require(heading, simple_name(heading) in by_name)
        column = self._own_column(heading, by_name)
        if not recipe.ticked:
            return column
        return ticked(column, recipe.ticked, self.mapping.options_of(heading), recipe.codes)

    def _evaluate(
        self, name: str, recipe: Recipe, stages: _Stages, operands: Iterator[str]
    ) -> Column:
        for read in recipe.reads:
            self._require(read, self.has(read))
        problems = [self.column(read).problem for read in recipe.reads]

        def checked(read: str, reading: ParsedCells, cause: str) -> pl.Expr:
            message = pl.lit(f"{self.column(read).heading}: {cause}")
            problems.append(pl.when(reading.unreadable).then(message))
            return reading.value

        def word(read: str) -> pl.Expr:
            column, known = self.column(read), self._words_of(read)
            self._refuse_several(read, column, known, min(recipe.words_compared(read)))
            cell = pl.when(~cells.is_blank(column.text)).then(cells.word(column.text))
            cause = f"a word that the mapping does not list, so give all of {read}'s under 'codes'"
            problems.append(pl.when(~cell.is_in(known)).then(pl.lit(f"{column.heading}: {cause}")))
            return cell

        formulas = MappingFormulas(
            lambda read: checked(read, self.number(read), NOT_NUMBER),
            lambda read: checked(read, self.yes_no(read), NOT_YES_NO),
            word,
            operands,
        )
        text = formulas.first_match(recipe.branches)
        stages.inputs.update(formulas.inputs)
        stages.sides.update(formulas.sides)
        return Column(text, name, pl.coalesce(pl.lit(None, pl.String), *problems))

    def _words_of(self, name: str) -> list[str]:
        """Those that `is` may take for another answer. Any other could mean the same."""
        recipe, question = self.mapping.columns.get(name), self._questions.get(name)
        meanings = [
            *(recipe.codes.values() if recipe else ()),
            *(question.answers if question else ()),
        ]
        compared = (w for each in self.mapping.columns.values() for w in each.words_compared(name))
        words = {*compared, *map(simple_name, meanings)}
        return sorted(words if words.isdisjoint((YES, NO)) else words | {YES, NO})

    def _refuse_several(self, name: str, column: Column, words: Sequence[str], own: str) -> None:
        """Refuse `is` on a multiple choice, whose cells list several words."""
        options = cells.tidy(column.text).str.extract_all(r"[^\s,;|]+")
        is_list = options.list.set_intersection(pl.lit(list(words))).list.len() > 1
        is_list &= ~cells.word(column.text).is_in(words)
        if self.collect(self.frame.select(is_list.any())).item():
            cause = (
                f"Some cells of '{column.heading}' list several answers, which 'is' cannot read."
            )
            fix = f"Read each option by itself, as in {{from: {name}, ticked: {own}}}."
            raise InvalidValueError(cause, fix)


def _has_twos(zeros: int, twos: int) -> bool:
    return twos * _ZEROS_PER_STRAY_TWO > zeros
