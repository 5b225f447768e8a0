"""Deriving with no reference standard, after Dong et al., BMC Infect Dis 2024.

Disease is hidden. Its log odds are linear in the predictors. In people who have it, one normal
random effect, such as the burden of bacteria, makes all the tests likelier to be positive. The
estimates are the posterior's mode, and the intervals come from its profile.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.random import Generator
from scipy.optimize import brentq, minimize
from scipy.special import log_ndtr, ndtr, ndtri

from scoreform.accuracy.intervals import Z
from scoreform.derive import odds
from scoreform.derive.imputation import imputed
from scoreform.derive.methods.optimal import best_tables
from scoreform.derive.models import Fit, Records, coefficient_records, risk_model
from scoreform.derive.options import DEFAULT_ITEMS, MEASURES, Options
from scoreform.derive.regression import Floats, logistic, merge_equal, standardised, sums
from scoreform.derive.study import Study, design

PROBIT_LIMIT = 4.0
EFFECT_LIMIT = 4.0
FURTHEST_END = 15
"""From the mode, for a coefficient. Its prior alone ends the interval well before."""
EFFECT_PRIOR = 2.0
COEFFICIENT_PRIOR = 2.5
"""Standard deviations of weak normal priors. Coefficients are those of standardised columns."""
NODES = np.linspace(-5, 5, 51)
LOG_WEIGHTS = -(NODES**2) / 2 - np.logaddexp.reduce(-(NODES**2) / 2)
_TWO_TESTS = "Two tests say little about their own accuracy: it rests on the predictors and priors."


@dataclass(frozen=True)
class ModelAtPoint:
    """The model at some parameters."""

    log_likelihood: float
    gradient: Floats
    diseased: Floats
    """Each person's probability of disease, given their predictors and tests."""


class Posterior:
    """Its parameters: the probits of the sensitivities, those of the specificities, the random
    effect's standard deviation, the intercept and the coefficients."""

    def __init__(self, tests: Floats, columns: Floats, options: Options) -> None:
        first, self.pattern = merge_equal(tests)
        # A test that was not done is neither, and so drops out of the likelihood.
        self.positive, self.negative = 1.0 * (tests[first] == 1), 1.0 * (tests[first] == 0)
        self.columns = np.column_stack([np.ones(len(tests)), columns])
        self.effect = 2 * tests.shape[1]
        self.bounds = np.array(
            [(-PROBIT_LIMIT, PROBIT_LIMIT)] * self.effect
            + [(0, 0 if options.independent else EFFECT_LIMIT)]
            + [(-np.inf, np.inf)] * self.columns.shape[1]
        )
        self.mean, self.precision = np.zeros((2, len(self.bounds)))
        self.precision[self.effect] = EFFECT_PRIOR**-2
        self.precision[self.effect + 2 :] = COEFFICIENT_PRIOR**-2
        for place, name in enumerate(options.prior_names()):
            if name in options.prior:
                low, high = ndtri(options.prior[name]).clip(-PROBIT_LIMIT, PROBIT_LIMIT)
                self.mean[place] = (low + high) / 2
                self.precision[place] = (2 * Z / max(high - low, 1e-3)) ** 2

    def at(self, parameters: Floats) -> ModelAtPoint:
        sensitivity, specificity = parameters[: self.effect].reshape(2, -1, 1)
        effect, coefficients = parameters[self.effect], parameters[self.effect + 1 :]
        # With this factor, a sensitivity is the average over the random effect.
        widening = np.sqrt(1 + effect**2)
        probits = sensitivity * widening + effect * NODES
        by_node = self._log_chances(probits) + LOG_WEIGHTS
        if_ill = np.logaddexp.reduce(by_node, axis=1)
        if_well = self._log_chances(-specificity)[:, 0]
        before = self.columns @ coefficients
        after = before + (if_ill - if_well)[self.pattern]
        each = if_well[self.pattern] + np.logaddexp(0, after) - np.logaddexp(0, before)

        diseased = logistic(after)
        ill, well = (sums(self.pattern, of)[:, None] for of in (diseased, 1 - diseased))
        slopes = self._slopes(probits, ill * np.exp(by_node - if_ill[:, None]))
        gradient = [
            slopes.sum(1) * widening,
            -self._slopes(-specificity, well)[:, 0],
            [(slopes * (sensitivity * effect / widening + NODES)).sum()],
            (diseased - logistic(before)) @ self.columns,
        ]
        return ModelAtPoint(float(each.sum()), np.concatenate(gradient), diseased)

    def _log_chances(self, probits: Floats) -> Floats:
        chances: Floats = self.positive @ log_ndtr(probits) + self.negative @ log_ndtr(-probits)
        return chances

    def _slopes(self, probits: Floats, people: Floats) -> Floats:
        density = -(probits**2 + np.log(2 * np.pi)) / 2
        up, down = np.exp(density - log_ndtr(probits)), np.exp(density - log_ndtr(-probits))
        slopes: Floats = self.positive.T @ people * up - self.negative.T @ people * down
        return slopes

    def maximise(
        self, start: Floats, fixed: Mapping[int, float] | None = None
    ) -> tuple[float, Floats]:
        """Minus the log posterior at the nearest mode, and the parameters there."""

        def objective(parameters: Floats) -> tuple[float, Floats]:
            point, distance = self.at(parameters), parameters - self.mean
            pull = self.precision * distance
            return float(pull @ distance) / 2 - point.log_likelihood, pull - point.gradient

        bounds = self.bounds.copy()
        for place, value in (fixed or {}).items():
            bounds[place] = value
        found = minimize(objective, start.clip(*bounds.T), jac=True, bounds=bounds, tol=1e-10)
        return found.fun, found.x

    def mode(self) -> tuple[float, Floats]:
        """Every start has tests that beat chance, so that the two classes do not change places."""
        starts = np.zeros((3, len(self.bounds)))
        starts[:, : self.effect] = np.repeat([[0.5, 1], [0, 2], [1.5, 0.5]], self.effect // 2, 1)
        starts[:, self.effect] = 0.5
        return min(map(self.maximise, starts), key=lambda found: found[0])

    def interval(self, place: int, peak: float, mode: Floats) -> list[float]:
        start = mode.copy()
        start[: self.effect] = start[: self.effect].clip(-2.5, 2.5)  # The limits are plateaus.
        start[self.effect] += 0.1

        def excess(value: float) -> float:
            return self.maximise(start, {place: value})[0] - peak - Z**2 / 2

        ends = []
        for limit in self.bounds[place].clip(
            mode[place] - FURTHEST_END, mode[place] + FURTHEST_END
        ):
            # Going out by steps finds the near crossing, not one where the classes have swapped.
            inner = mode[place]
            for outer in inner + (limit - inner) * np.array([0.1, 0.3, 0.6, 1]):
                if excess(outer) > 0:
                    inner = brentq(excess, inner, outer, xtol=2e-3)
                    break
                inner = outer
            ends.append(float(inner))
        return ends


def _of_the_disease(options: Options, study: Study, columns: Floats) -> tuple[Floats, odds.Margins]:
    """The log odds ratios of the hidden disease. Those of a positive test would lie nearer to 0."""
    scaled, restore = standardised(columns)
    posterior = Posterior(study.tests, scaled, options)
    (peak, mode), intercept = posterior.mode(), posterior.effect + 1

    def margins() -> Floats:
        places = range(intercept + 1, len(mode))
        ends = np.array([posterior.interval(place, peak, mode) for place in places]).T
        return np.array([restore(np.append(0, abs(end - mode[places])))[1:] for end in ends])

    return restore(mode[intercept:])[1:], margins


def fit(study: Study, options: Options, random: Generator) -> Fit:
    recorded, study = study, imputed(study, random)
    terms = study.all_contrasts()
    scaled, restore = standardised(design(terms, study.values))
    posterior = Posterior(study.tests, scaled, options)
    peak, mode = posterior.mode()
    point, coefficients = posterior.at(mode), restore(mode[posterior.effect + 1 :])

    def details() -> dict[str, Records]:
        names = [(test, measure) for measure in MEASURES for test in options.test]
        tests: Records = [
            {"test": test, "measure": measure, "estimate": ndtr(mode[place])}
            | dict(zip(("low", "high"), ndtr(posterior.interval(place, peak, mode)), strict=True))
            for place, (test, measure) in enumerate(names)
        ]
        summary = {
            "prevalence": float(point.diseased.mean()),
            "random_effect_sd": float(mode[posterior.effect]),
            "log_likelihood": point.log_likelihood,
        }
        every = dict.fromkeys(range(len(study.predictors)), ())
        ratios = odds.adjusted(recorded, every, random, partial(_of_the_disease, options))
        return {
            "odds_ratios": [{k: v for k, v in row.items() if k != "cases"} for row in ratios],
            "tests": sorted(tests, key=lambda row: options.test.index(row["test"])),
            "latent_classes": [summary],
            "coefficients": coefficient_records(study, terms, coefficients),
        }

    # The points are fitted to each person's probability of disease, in place of an outcome.
    likely = replace(
        imputed(study.with_tests_if_empty(options.test), random), outcome=point.diseased
    )
    warnings = (_TWO_TESTS,) if len(options.test) == 2 else ()
    if options.risk_model:
        return Fit(risk_model(likely, terms, coefficients, options), {}, details, warnings)
    tables = best_tables(likely, options.items or DEFAULT_ITEMS, options)
    return Fit(tables[max(tables)], tables, details, warnings)
