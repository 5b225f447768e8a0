"""A study as numbers, and the terms that a score can be made of."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil, floor, log10
from typing import Literal

import numpy as np

from scoreform.derive.regression import Floats, Indices

LONGEST_SCALE = 15
_QUANTILES = np.linspace(0.02, 0.98, 25)


@dataclass(frozen=True)
class Predictor:
    column: str
    kind: Literal["yes/no", "choices", "number", "scale"]
    """A scale is a small whole number, such as a count of symptoms."""
    choices: tuple[str, ...] = ()
    required: bool = False
    sign: int = 0
    cuts: tuple[float, ...] = ()
    """The user's own cut-points."""

    @property
    def numeric(self) -> bool:
        return self.kind in ("number", "scale")

    @property
    def answers(self) -> tuple[str, ...]:
        return ("no", "yes") if self.kind == "yes/no" else self.choices


@dataclass(frozen=True)
class Term:
    """`x = value`, `x >= value`, or the number x itself."""

    predictor: int
    form: Literal["is", "from", "each"]
    value: float = 0

    def of(self, values: Floats) -> Floats:
        column = values[:, self.predictor]
        if self.form == "each":
            return column
        holds = column == self.value if self.form == "is" else column >= self.value
        return np.where(np.isnan(column), np.nan, holds)


def design(terms: Sequence[Term], values: Floats) -> Floats:
    """People × terms."""
    return np.array([term.of(values) for term in terms]).reshape(len(terms), len(values)).T


@dataclass(frozen=True)
class Study:
    predictors: tuple[Predictor, ...]
    values: Floats
    """People × predictors. An answer is its place among the choices, and unknown is NaN."""
    outcome: Floats
    """1 or 0. With no reference standard, whether any test was positive."""
    people: Indices
    """Who each row is: a bootstrap sample holds some people twice."""
    tests: Floats
    sites: Indices | None = None

    @classmethod
    def of(cls, predictors: Sequence[Predictor], values: Floats, outcome: Floats) -> "Study":
        rows = len(outcome)
        return cls(tuple(predictors), values, outcome, np.arange(rows), np.empty((rows, 0)))

    def take(self, rows: Indices) -> "Study":
        return replace(
            self,
            values=self.values[rows],
            outcome=self.outcome[rows],
            people=self.people[rows],
            tests=self.tests[rows],
            sites=None if self.sites is None else self.sites[rows],
        )

    def only(self, predictors: Sequence[int]) -> "Study":
        kept = tuple(self.predictors[index] for index in predictors)
        return replace(self, predictors=kept, values=self.values[:, predictors])

    def with_tests_if_empty(self, names: Sequence[str]) -> "Study":
        """With no predictors, a score can still say what a pattern of test results means."""
        tests = tuple(Predictor(name, "yes/no") for name in names)
        return self if self.predictors else replace(self, predictors=tests, values=self.tests)

    def known(self, predictor: int) -> Floats:
        column = self.values[:, predictor]
        return column[~np.isnan(column)]

    def conditions(self, predictor: int) -> list[Term]:
        """Each yes/no condition worth trying on a predictor."""
        about = self.predictors[predictor]
        if about.numeric:
            cuts = about.cuts or memorable_cuts(self.known(predictor))
            return [Term(predictor, "from", cut) for cut in cuts]
        first = 1 if len(about.answers) == 2 else 0
        return [Term(predictor, "is", answer) for answer in range(first, len(about.answers))]

    def contrasts(self, predictor: int) -> list[Term]:
        """A predictor's terms in a regression. Choices are set against the one of lowest risk."""
        about, column = self.predictors[predictor], self.values[:, predictor]
        if about.numeric:
            return [Term(predictor, "each")] if np.ptp(column) else []
        present = np.unique(column).tolist()
        if about.kind == "choices":
            present.sort(key=lambda answer: self.outcome[column == answer].mean())
        return [Term(predictor, "is", answer) for answer in present[1:]]

    def all_contrasts(self) -> list[Term]:
        return [term for index in range(len(self.predictors)) for term in self.contrasts(index)]

    def wording(self, term: Term, holds: bool = True) -> str:
        about = self.predictors[term.predictor]
        if term.form == "from":
            return self.band_wording(term.predictor, [term.value], int(holds))
        if about.kind == "choices":
            return f"{about.column}: {'' if holds else 'not '}{about.choices[int(term.value)]}"
        return about.column if holds else f"{about.column}: no"

    def band_wording(self, predictor: int, cuts: Sequence[float], band: int) -> str:
        about = self.predictors[predictor]
        if not about.numeric:
            return f"{about.column}: {about.answers[band]}"
        if about.kind == "scale" and 0 < band < len(cuts) and cuts[band] - cuts[band - 1] == 1:
            return f"{about.column}: {ceil(cuts[band - 1])}"
        low = [f"{plain(cut)} or more" for cut in cuts[:band][-1:]]
        high = [f"below {plain(cut)}" for cut in cuts[band:][:1]]
        return f"{about.column}: {' and '.join(low + high)}"


def plain(number: float) -> str:
    """The number as text, with no exponent and no noise from binary arithmetic."""
    return np.format_float_positional(number + 0.0, 12, fractional=False, trim="-")


def round_step(size: float) -> float:
    """The first of ... 0.5, 1, 5, 10, 50 ... that is at least `size`."""
    power = 10.0 ** floor(log10(size))
    return next(step * power for step in (1, 5, 10) if step * power >= size)


def significant(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}")


def memorable_cuts(known: Floats) -> list[float]:
    """Round numbers, spread over the values, that each split the people in a different way."""
    distinct = np.unique(known)
    if len(distinct) < 2:
        return []
    lowest, highest = float(distinct[0]), float(distinct[-1])
    if len(distinct) <= LONGEST_SCALE + 1:
        tried = distinct.tolist()
    else:
        # Leaving out the lowest value keeps a mass of zeros from taking most of the quantiles.
        quantiles = np.quantile(known[known > lowest], _QUANTILES).tolist()
        spread, tried = quantiles[18] - quantiles[6] or highest - lowest, []
        finest = 1 if (distinct % 1 == 0).all() else 0
        for near in quantiles:
            # Finer steps near zero suit skewed values, such as cell counts.
            size = min(spread / 6, near / 4) if lowest >= 0 and near > 0 else spread / 6
            step = round_step(max(size, finest))
            tried.append(round(near / step) * step)
    rounded = [significant(cut, 12) for cut in dict.fromkeys(tried)]
    cuts: dict[int, float] = {}
    for cut, below in zip(rounded, distinct.searchsorted(rounded).tolist(), strict=True):
        if lowest < cut <= highest:
            cuts.setdefault(below, cut)
    return sorted(cuts.values())
