"""Firth's logistic regression on every predictor, after Buyze et al., BMC Infect Dis 2020."""

import warnings
from collections.abc import Callable

import numpy as np
from firthmodels import FirthLogisticRegression
from numpy.random import Generator

from scoreform.derive import odds
from scoreform.derive.imputation import imputed
from scoreform.derive.models import Fit, Records, coefficient_records, risk_model
from scoreform.derive.options import Options
from scoreform.derive.regression import Floats, standardised
from scoreform.derive.study import Study, design


def fit(study: Study, options: Options, random: Generator) -> Fit:
    filled = imputed(study, random)
    terms = filled.all_contrasts()
    kept, found, restore = _regress(design(terms, filled.values), study.outcome)
    terms = [terms[index] for index in kept]
    coefficients = restore(np.append(found.intercept_, found.coef_))

    def details() -> dict[str, Records]:
        every = dict.fromkeys(range(len(study.predictors)), ())
        return {
            "coefficients": coefficient_records(filled, terms, coefficients),
            "odds_ratios": odds.adjusted(study, every, random, _with_profile_intervals),
        }

    return Fit(risk_model(filled, terms, coefficients, options), details=details)


def _regress(
    columns: Floats, outcome: Floats
) -> tuple[list[int], FirthLogisticRegression, Callable[[Floats], Floats]]:
    """The columns that could be used, their standardised fit, and the way back from it."""
    kept = _independent(standardised(columns)[0])
    scaled, restore = standardised(columns[:, kept])
    return kept, FirthLogisticRegression(max_iter=200, xtol=1e-6).fit(scaled, outcome), restore


def _with_profile_intervals(study: Study, columns: Floats) -> tuple[Floats, odds.Margins]:
    """Wald's intervals fail in the sparse tables that Firth's method is for."""
    kept, found, restore = _regress(columns, study.outcome)

    def placed(slopes: Floats) -> Floats:
        every = np.full(columns.shape[1], np.nan)
        every[kept] = restore(np.append(0, slopes))[1:]
        return every

    def margins() -> Floats:
        with warnings.catch_warnings(action="ignore"):  # An end that is not found is NaN.
            ends = found.conf_int(method="pl", max_iter=100)[:-1].T
        return np.array([placed(np.abs(end - found.coef_)) for end in ends])

    return placed(found.coef_), margins


def _independent(columns: Floats) -> list[int]:
    """The columns that are no mere combination of earlier ones."""
    products, kept = columns.T @ columns / len(columns), []
    for index in range(len(products)):
        if products[index, index] > 1e-8:
            kept.append(index)
            products -= np.outer(products[index], products[index]) / products[index, index]
    return kept
