"""Reads a table as a study, and warns of whatever would make its score misleading."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NoReturn

import numpy as np
import polars as pl

from scoreform.accuracy.counts import Bools
from scoreform.derive.columns import FEWEST_IN_A_CATEGORY, PERSON_ID, StudyColumn, UnusableError
from scoreform.derive.leaks import check_leaks
from scoreform.derive.options import Options
from scoreform.derive.regression import Floats, Indices, tally
from scoreform.derive.study import Predictor, Study
from scoreform.system.errors import Problem, ScoreformError, did_you_mean
from scoreform.tables.columns import Register
from scoreform.tables.records import counts_in_words, counts_of, set_aside
from scoreform.tables.table import simple_name

FEWEST_EVENTS = 10
MOST_PREDICTORS = 300
MOST_FOR_STEPWISE = 60
MOST_VALUES = 20_000_000
MOST_SITES = 100


@dataclass(frozen=True)
class StudyReading:
    study: Study
    site_names: tuple[str, ...]
    left_out: Mapping[str, str]
    """Each column that is no predictor, and why."""
    warnings: tuple[str, ...]


def read_study(
    path: Path, mapping: Path | None, options: Options, encoding: str | None = None
) -> StudyReading:
    return _Reader(path, mapping, options, encoding).read()


class _Reader:
    def __init__(
        self, path: Path, mapping: Path | None, options: Options, encoding: str | None
    ) -> None:
        self.path, self.options = path, options
        roles = options.outcome, options.site, options.count, *options.test
        self.roles = [name for name in roles if name]
        self.chosen = [*options.predictor, *options.require]
        self.described = [*options.categorical, *options.real, *options.sign, *options.cut]
        named = [*self.roles, *self.chosen, *self.described, *options.exclude]
        self.register = register = Register(path, mapping, named, encoding=encoding)
        if absent := [register.absence(name) for name in named if not register.has(name)]:
            raise ScoreformError(*absent)
        self.left_out: dict[str, str] = {}
        self.warnings = list(register.notes)
        self.problems: list[Problem] = []
        self.aside = set_aside(register)
        asides = register.collect(
            register.frame.with_columns(the__aside=self.aside).select("the__aside")
        ).to_series()
        if counts := counts_of(asides):
            self.warnings.append(f"Left out, as rows that do not count: {counts_in_words(counts)}.")

    @contextmanager
    def _going_on(self) -> Iterator[None]:
        """Keep a column's problem, so that one run names them all."""
        try:
            yield
        except ScoreformError as error:
            self.problems += error.problems

    def refuse(self, cause: str, fix: str) -> NoReturn:
        raise ScoreformError(Problem(cause, fix, self.path))

    def read(self) -> StudyReading:
        options, candidates = self.options, self._candidates()
        columns = self._columns([*self.roles, *candidates])
        self._check_priors()
        with self._going_on():
            self._check_repeats()
        outcomes: list[Floats] = []
        found: list[tuple[Predictor, Floats]] = []
        for name in options.test or self.roles[:1]:
            with self._going_on():
                outcomes.append(columns[name].results(options.positive))
        for name in candidates:
            with self._going_on():
                found += self._predictor(columns[name])
        if self.problems:
            raise ScoreformError(*self.problems)
        results = np.column_stack(outcomes)
        if not found and not options.test:
            reasons = "".join(f" {name}: {why}." for name, why in self.left_out.items())
            self.refuse(
                f"No column can be a predictor.{reasons}", "Add columns that describe people."
            )
        values = np.array([values for _, values in found]).reshape(len(found), len(results)).T
        sites, site_names = columns[options.site].words() if options.site else (None, ())

        lacking: dict[str, Bools] = {"outcome": np.isnan(results).sum(1) == results.shape[1]}
        if sites is not None:
            lacking["site"] = np.isnan(sites)
        if options.complete_cases:
            lacking["value for some predictor"] = np.isnan(values).sum(1) > 0
        rows = self._rows(lacking, columns[options.count] if options.count else None, len(found))
        study = replace(
            Study.of([one for one, _ in found], values[rows], 1.0 * (results[rows] == 1).any(1)),
            tests=results[rows, : len(options.test)],
            sites=None if sites is None else sites[rows].astype(np.intp),
        )
        self._check_size(study)
        self.warnings += check_leaks(study, options, self.path)
        if incomplete := np.isnan(study.values).any(1).sum():
            how = "a likelihood ratio of 1" if options.method == "skj" else "imputed values"
            self.warnings.append(
                f"Given {how} for a missing predictor: {incomplete:,} of the people."
            )
        return StudyReading(study, site_names, self.left_out, tuple(self.warnings))

    def _candidates(self) -> list[str]:
        register, options = self.register, self.options
        # What a mapping reads is replaced by what it makes.
        replaced = _simple([*register.mapping.headings(), *register.mapping.columns])
        own = [name.strip() for name in register.table.header if simple_name(name) not in replaced]
        names = (
            self.chosen if options.predictor else [*register.mapping.columns, *own, *self.chosen]
        )
        barred = _simple([*self.roles, *options.exclude])
        kept = {simple_name(name): name for name in reversed(names)}
        candidates = [n for key, n in kept.items() if key and key not in barred]
        candidates.sort(key=names.index)
        for name in (*self.chosen, *self.described):
            if simple_name(name) not in _simple(candidates):
                cause = f"'{name}' is described as a predictor, but the other options rule it out."
                self.refuse(cause, "Name it in one way only, or add it with --predictor.")
        return candidates

    def _columns(self, names: Sequence[str]) -> dict[str, StudyColumn]:
        register = self.register
        frame = register.frame.filter(self.aside.is_null())
        texts = {str(place): register.text(name) for place, name in enumerate(names)}
        most_rows = MOST_VALUES // len(texts)
        table = register.collect(frame.select(**texts).head(most_rows + 1))
        if table.is_empty():
            self.refuse(
                "There are no rows under the header that count.", "Check that it is the right file."
            )
        self._check_values(table.height * table.width)
        return {
            name: StudyColumn(
                name, text, register.mark_of(name), self.path, register.label_advice(name)
            )
            for name, text in zip(names, table, strict=True)
        }

    def _predictor(self, column: StudyColumn) -> Iterator[tuple[Predictor, Floats]]:
        """Nothing if the column cannot be one."""
        options, key = self.options, simple_name(column.name)
        sign = next((s for name, s in options.sign.items() if simple_name(name) == key), 0)
        cuts = next((at for name, at in options.cut.items() if simple_name(name) == key), ())
        chosen = key in _simple([*self.chosen, *self.described])
        try:
            predictor, values = self._read(column, key in _simple(options.categorical), chosen)
        except UnusableError as why:
            if chosen:
                column.refuse(f"It cannot be a predictor: {why}.", "Leave it out.")
            self.left_out[column.name] = str(why)
            return
        if predictor.numeric and key not in _simple(options.real):
            column.refuse_missing_codes(values)
        if sign and predictor.kind == "choices":
            column.refuse("Its values are categories, with no direction.", "Leave out --sign.")
        for cut in cuts:
            if not predictor.numeric or not np.nanmin(values) < cut <= np.nanmax(values):
                cause = f"A cut-point at {cut:g} does not divide its numbers."
                column.refuse(cause, "Check the unit, or leave out --cut.")
        required = key in _simple(options.require)
        yield replace(predictor, required=required, sign=sign, cuts=tuple(sorted({*cuts}))), values

    def _read(
        self, column: StudyColumn, categorical: bool, chosen: bool
    ) -> tuple[Predictor, Floats]:
        predictor, values = column.predictor(categorical, chosen)
        if not predictor.choices or self.options.count:  # Then a row is many people.
            return predictor, values
        common = column.without_rare_texts()
        if blanked := common.text.null_count() - column.text.null_count():
            self.warnings.append(
                f"Taken as unknown in '{column.name}', for a text that fewer than"
                f" {FEWEST_IN_A_CATEGORY} people have: {blanked:,} of the people."
            )
            return common.predictor(categorical, chosen)
        return predictor, values

    def _check_repeats(self) -> None:
        """Look for repeated people, who would make the held-out accuracy look too good."""
        excluded = _simple(self.options.exclude)
        for name in map(simple_name, self.register.table.header):
            if re.fullmatch(PERSON_ID, name) and name not in excluded:
                places, ids = self._columns([name])[name].words()
                if repeats := np.count_nonzero(~np.isnan(places)) - len(ids):
                    cause = f"In '{name}', {repeats:,} of the rows repeat an earlier ID."
                    fix = f"Keep one row each. If they are different people, add --exclude {name}."
                    self.refuse(cause, fix)

    def _rows(self, lacking: Mapping[str, Bools], count: StudyColumn | None, width: int) -> Indices:
        """Each usable row, as often as it counts."""
        people = count.numbers() if count else np.ones(len(lacking["outcome"]))
        if count:
            wrong = pl.Series(~((people >= 0) & (people % 1 == 0)))
            count.refuse_rows(wrong, "There is no whole number of people", "Correct it.")
        for what, rows in lacking.items():
            if lost := people[rows].sum():
                self.warnings.append(f"Left out, with no {what}: {lost:,.0f} of the people.")
            people = np.where(rows, 0, people)
        self._check_values(people.sum() * (width + len(self.roles)))
        return np.repeat(np.arange(len(people)), people.astype(np.intp))

    def _check_values(self, count: float) -> None:
        if count > MOST_VALUES:
            cause = f"People times columns come to more than the limit of {MOST_VALUES:,}."
            self.refuse(cause, "Choose columns with --predictor, or use a random sample of rows.")

    def _check_priors(self) -> None:
        for name in self.options.prior.keys() - self.options.prior_names():
            fix = did_you_mean(name, self.options.prior_names())
            self.refuse(f"There can be no prior for '{name}'.", fix)

    def _check_size(self, study: Study) -> None:
        options, cases = self.options, int(study.outcome.sum())
        if min(cases, len(study.outcome) - cases) < FEWEST_EVENTS:
            what = "a positive test" if options.test else "the outcome"
            self.refuse(
                f"Too few events: {cases:,} people have {what} and {len(study.outcome) - cases:,}"
                f" do not. A score needs at least {FEWEST_EVENTS} of each.",
                "Collect more data, or check a published score with 'scoreform accuracy'.",
            )
        is_slow = options.compare or options.method == "stepwise"
        if len(study.predictors) > (most := MOST_FOR_STEPWISE if is_slow else MOST_PREDICTORS):
            cause = f"There are {len(study.predictors)} predictors, and the limit here is {most}."
            self.refuse(cause, "Choose some with --predictor, or leave some out with --exclude.")
        if study.sites is not None:
            at_site, people = tally(study.sites, study.outcome)
            events = np.array([at_site, people - at_site])
            elsewhere = events.sum(1, keepdims=True) - events
            if elsewhere.min() < FEWEST_EVENTS / 2 or not events.all(0).any():
                cause = "Holding out a site would leave too few events to fit or to test on."
                self.refuse(cause, "Group the sites in another way, or leave out --site.")
            if len(people) > MOST_SITES:
                self.refuse(f"There are over {MOST_SITES} sites.", "Group them, as by district.")
        if options.test and not study.predictors:
            unknowns = 2 * len(options.test) + 1 + (not options.independent) - len(options.prior)
            if unknowns > 2 ** len(options.test) - 1:
                cause = f"{len(options.test)} tests alone cannot settle their own accuracy."
                self.refuse(cause, "Add a test, predictors or --prior, or use --independent.")


def _simple(names: Sequence[str]) -> set[str]:
    return set(map(simple_name, names))
