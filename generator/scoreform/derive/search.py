"""The search for the small whole numbers that predict best.

A beam search adds one term at a time and then tries swaps, fitting real coefficients. Their loss
bounds that of any whole numbers on the same terms, so few sets of terms ever need rounding.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from scoreform.derive.regression import (
    RIDGE,
    Floats,
    Indices,
    logistic,
    merge_equal,
    regress_many,
    sums,
    tally,
)

MOST_POINTS = 5
BEAM = 10
"""Sets of terms that are grown at each size."""
TRIALS = 8
"""Terms that are tried on each of them."""
MOST_ROUNDED = 20
ROWS_AT_ONCE = 8192


@dataclass(frozen=True)
class Cells:
    """People merged by their values on a set of terms."""

    terms: tuple[int, ...]
    design: Floats
    """One row for each cell: a 1, then the terms' values."""
    cases: Floats
    people: Floats


@dataclass(frozen=True)
class Candidate:
    cells: Cells
    coefficients: Floats
    loss: float


class Search:
    """`values` is terms × people. `signs` is 1, -1 or 0 (free) for each term.

    Each mask in `required` marks terms of which the score must hold one.
    """

    def __init__(
        self,
        values: NDArray[np.uint8],
        outcome: Floats,
        signs: Floats,
        required: Sequence[NDArray[np.bool_]] = (),
    ) -> None:
        first, merged = merge_equal(values.T)
        self.values = np.ascontiguousarray(values[:, first])
        self.cases, self.people = tally(merged, outcome)
        self.levels = self.values.max(1).astype(np.intp) + 1
        self.signs = signs
        self.required = required
        self.fitted: dict[frozenset[int], Candidate] = {}
        self.grown: set[frozenset[int]] = set()

    def best_points(self, most_terms: int) -> Iterator[Floats]:
        """Every term's points in the best score of each size, from the smallest allowed."""
        self._fit([(self._merge(())[0], np.zeros(1))])
        best, best_loss = np.zeros(len(self.values)), np.inf
        for size in range(1, most_terms + 1):
            self._grow(self._ranked(size - 1)[:BEAM])
            if size < len(self.required):
                continue
            self._swap(size)
            for candidate in self._ranked(size)[:MOST_ROUNDED]:
                if candidate.loss >= best_loss:
                    break
                points, loss = self._round(candidate)
                if loss < best_loss - 1e-3:
                    best, best_loss = np.zeros(len(self.values)), loss
                    best[list(candidate.cells.terms)] = points
            yield best

    def _unmet(self, terms: Iterable[int]) -> list[NDArray[np.bool_]]:
        return [mask for mask in self.required if not mask[list(terms)].any()]

    def _ranked(self, size: int) -> list[Candidate]:
        found = (candidate for terms, candidate in self.fitted.items() if len(terms) == size)
        return sorted(found, key=lambda one: (len(self._unmet(one.cells.terms)), one.loss))

    def _swap(self, size: int) -> None:
        """Replace each term of the best sets in turn, until that finds no better set."""
        while True:
            smaller = {
                frozenset(leader.cells.terms) - {term}: None
                for leader in self._ranked(size)[:2]
                for term in leader.cells.terms
            }
            if not (untried := [terms for terms in smaller if terms not in self.grown]):
                return
            self._fit(
                [
                    (self._merge(tuple(terms))[0], np.zeros(size))
                    for terms in untried
                    if terms not in self.fitted
                ]
            )
            self._grow([self.fitted[terms] for terms in untried])

    def _merge(self, terms: tuple[int, ...]) -> tuple[Cells, Indices]:
        """The cells of these terms, and the cell of each row."""
        cells = Cells((), np.ones((1, 1)), self.cases.sum()[None], self.people.sum()[None])
        rows = np.zeros(len(self.people), np.intp)
        for term in terms:
            cells, keys, kept = self._split(cells, rows, term)
            rows = (kept.cumsum() - 1)[keys]
        return cells, rows

    def _split(
        self, cells: Cells, rows: Indices, term: int
    ) -> tuple[Cells, Indices, NDArray[np.bool_]]:
        keys = rows * self.levels[term] + self.values[term]
        people = sums(keys, self.people)
        kept = people > 0
        parent, value = np.divmod(kept.nonzero()[0], self.levels[term])
        design = np.concatenate([cells.design[parent], value[:, None]], axis=1)
        cases = sums(keys, self.cases)[kept]
        return Cells((*cells.terms, term), design, cases, people[kept]), keys, kept

    def _grow(self, parents: Sequence[Candidate]) -> None:
        """Fit each parent with each of the terms that promise it most."""
        children: dict[frozenset[int], tuple[Cells, Floats]] = {}
        for parent in parents:
            terms = frozenset(parent.cells.terms)
            self.grown.add(terms)
            cells, rows = self._merge(parent.cells.terms)
            promise = self._score_statistics(parent, rows)
            for term in np.argsort(-promise, kind="stable")[:TRIALS].tolist():
                child = terms | {term}
                if promise[term] >= 0 and child not in self.fitted and child not in children:
                    start = np.append(parent.coefficients, 0)
                    children[child] = self._split(cells, rows, term)[0], start
        self._fit(list(children.values()))

    def _score_statistics(self, parent: Candidate, rows: Indices) -> Floats:
        """Rao's score statistic for adding each term, or -1 where it may not be added."""
        design = parent.cells.design
        risk = logistic(design @ parent.coefficients)
        spread = risk * (1 - risk)
        residual = self.cases - self.people * risk[rows]
        weighted = (design.T * spread).take(rows, axis=1) * self.people
        factors = np.vstack([residual, weighted]).astype(np.float32)
        products = np.zeros((len(self.values), len(factors)))
        squares = np.zeros(len(self.values))
        for first in range(0, len(rows), ROWS_AT_ONCE):
            part = slice(first, first + ROWS_AT_ONCE)
            values = self.values[:, part].astype(np.float32)
            products += values @ factors[:, part].T
            squares += np.square(values, out=values) @ factors[1, part]
        slope, shared = products[:, 0], products[:, 1:]
        curvature = (design.T * spread * parent.cells.people) @ design
        inverse = np.linalg.inv(curvature + RIDGE * np.eye(len(curvature)))
        variance = squares - ((shared @ inverse) * shared).sum(1)
        promise: Floats = slope**2 / (np.maximum(variance, 0) + 1e-4 * squares + RIDGE)
        unmet = self._unmet(parent.cells.terms)
        promise[~unmet[0] if unmet else slope * self.signs < 0] = -1
        promise[list(parent.cells.terms)] = -1
        return promise

    def _fit(self, sets: Sequence[tuple[Cells, Floats]]) -> None:
        """Fit sets of one size from their starting values, padded to the same number of cells."""
        if not sets:
            return
        starts = np.array([start for _, start in sets])
        shape = len(sets), max(len(cells.people) for cells, _ in sets)
        designs, (cases, people) = np.zeros((*shape, starts.shape[1])), np.zeros((2, *shape))
        for index, (cells, _) in enumerate(sets):
            used = index, slice(len(cells.people))
            designs[used], cases[used], people[used] = cells.design, cells.cases, cells.people
        fits = regress_many(designs, cases, people, starts)
        for (cells, _), coefficients, loss in zip(sets, *fits, strict=True):
            self.fitted[frozenset(cells.terms)] = Candidate(cells, coefficients, loss)

    def _round(self, candidate: Candidate) -> tuple[Floats, float]:
        """Round at every scale, then move one term's points at a time while that helps."""
        terms, real = list(candidate.cells.terms), candidate.coefficients[1:]
        if self._unmet(terms):
            return np.zeros(len(terms)), np.inf
        signs = self.signs[terms]
        low, high = -MOST_POINTS * (signs <= 0), MOST_POINTS * (signs >= 0)
        for mask in self.required:
            term = np.where(mask[terms], np.abs(real), -1).argmax()
            if (signs[term] or real[term]) > 0:
                low[term] = 1
            else:
                high[term] = -1
        scales = np.geomspace(1, 3 * MOST_POINTS, 40) / max(np.abs(real).max(), 1e-9)
        trials = np.rint(scales[:, None] * real)
        moves = np.vstack([np.eye(len(terms)), -np.eye(len(terms))])
        seen: dict[tuple[float, ...], float] = {}
        while new := [
            points
            for points in dict.fromkeys(map(tuple, trials.clip(low, high).tolist()))
            if points not in seen
        ]:
            seen.update(zip(new, _losses_of(np.array(new), candidate), strict=True))
            leaders = np.array(sorted(seen, key=seen.__getitem__)[:2])
            trials = (leaders[:, None] + moves).reshape(-1, len(terms))
        best = min(seen, key=seen.__getitem__)
        return np.array(best) / max(np.gcd.reduce(np.array(best, int)), 1), seen[best]


def _losses_of(points: Floats, candidate: Candidate) -> Floats:
    """The loss of each row of points, at its best intercept and scale."""
    cells = candidate.cells
    shares = cells.people / cells.people.sum()
    log_odds = cells.design @ candidate.coefficients
    totals = points @ cells.design[:, 1:].T
    totals -= (totals @ shares)[:, None]
    scales = totals @ (shares * log_odds) / (totals**2 @ shares + 1e-12)
    starts = np.column_stack([np.full(len(points), shares @ log_odds), scales])
    designs = np.stack([np.ones_like(totals), totals], axis=2)
    coefficients, loss = regress_many(designs, cells.cases, cells.people, starts)
    # Charge for the same ridge as the real coefficients paid, so that their loss is a bound.
    loss += RIDGE / 2 * coefficients[:, 1] ** 2 * ((points**2).sum(1) - 1)
    # Points whose total runs against the risk would turn every sign round.
    loss[coefficients[:, 1] < 0] += cells.people.sum()
    return loss
