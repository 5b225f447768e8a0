"""Spiegelhalter–Knill-Jones adjusted likelihood ratios, after Buyze et al., BMC Infect Dis 2020.

As in the paper, an unknown answer has a likelihood ratio of 1, and the definition says so.
"""

from dataclasses import replace

import numpy as np
from numpy.random import Generator

from scoreform.accuracy.intervals import wilson
from scoreform.derive.models import Bands, Fit, Records, points_table
from scoreform.derive.options import Options
from scoreform.derive.regression import regress
from scoreform.derive.study import Study, Term

CRUDE_BAR = np.log(2)
ADJUSTED_BAR = np.log(1.5)


def fit(study: Study, options: Options, random: Generator) -> Fit:
    every = (log_ratios(study, index) for index in range(len(study.predictors)))
    crude = [item for item in every if np.abs(item.points).max() >= CRUDE_BAR]
    weights = np.array([item.of(study.values) for item in crude]).reshape(-1, len(study.outcome))
    shrinkage = regress(weights.T, study.outcome)[0][1:]
    adjusted = [by * np.array(item.points) for item, by in zip(crude, shrinkage, strict=True)]
    scored = [
        replace(item, points=tuple((np.rint(logs) * (np.abs(logs).max() >= ADJUSTED_BAR)).tolist()))
        for item, logs in zip(crude, adjusted, strict=True)
    ]

    def details() -> dict[str, Records]:
        ratios: Records = [
            {
                "term": study.band_wording(item.predictor, item.cuts, band),
                "likelihood_ratio": float(np.exp(item.points[band])),
                **_interval(study, item, band),
                "adjusted": float(np.exp(logs[band])),
                "points": rounded.points[band],
            }
            for item, logs, rounded in zip(crude, adjusted, scored, strict=True)
            for band in range(len(logs))
        ]
        return {"likelihood_ratios": ratios}

    items = [item for item in scored if any(item.points)]
    return Fit(points_table(study, items, options), details=details)


def _interval(study: Study, item: Bands, band: int) -> dict[str, float | None]:
    """Of a band's crude likelihood ratio. An empty cell leaves one side without an end."""
    column = study.values[:, item.predictor]
    inside = np.searchsorted(item.cuts, column, "right") == band
    groups = (~np.isnan(column) & (study.outcome == side) for side in (1, 0))
    cases, others = (wilson(inside[group].sum(), group.sum()) for group in groups)
    ratio = cases and others and cases.over(others)
    if ratio is None:
        return {"low": None, "high": None}
    return {"low": float(ratio.low), "high": float(ratio.high) if ratio.high < np.inf else None}


def log_ratios(study: Study, index: int) -> Bands:
    """The log of each answer's likelihood ratio. A number is cut where Youden's index is best."""
    predictor = study.predictors[index]
    known = study.take(np.flatnonzero(~np.isnan(study.values[:, index])))

    def youden(term: Term) -> float:
        # The covariance with the outcome is Youden's index times a constant.
        return float(abs(term.of(known.values) @ (known.outcome - known.outcome.mean())))

    if not predictor.numeric:
        cuts = tuple(map(float, range(1, len(predictor.answers))))
    else:
        best = sorted(known.conditions(index), key=youden)[-1:]
        cuts = predictor.cuts or tuple(term.value for term in best)
    band = np.searchsorted(cuts, known.values[:, index], "right")
    counts = np.array(
        [np.bincount(band, of, len(cuts) + 1) for of in (known.outcome, 1 - known.outcome)]
    )
    seen = counts.any(0)
    counts = counts + 0.5 * (not counts.all())  # An empty cell would make a ratio infinite.
    cases, others = counts / counts.sum(1, keepdims=True)
    return Bands(index, cuts, tuple((np.log(cases / others) * seen).tolist()), if_unknown=0)
