"""Ways to hold people out."""

import numpy as np
from numpy.random import Generator

from scoreform.derive.options import Options
from scoreform.derive.regression import Indices
from scoreform.derive.study import Study

Split = tuple[Indices, Indices]
"""The training rows and the held-out rows."""

FOLDS = 5
BOOTSTRAP_SAMPLES = 50
REPEAT_BELOW = 5000


def folds(study: Study, random: Generator, count: int = FOLDS) -> list[Split]:
    """Folds with equal shares of the cases. Copies of one person stay together."""
    _, first, person = np.unique(study.people, return_index=True, return_inverse=True)
    outcome = study.outcome[first]
    count = max(2, min(count, int(outcome.sum()), int((1 - outcome).sum())))
    fold = np.lexsort((random.random(len(first)), outcome)).argsort()[person] % count
    return _holding_out(fold)


def other_splits(
    study: Study, options: Options, random: Generator
) -> tuple[str, list[Split]] | None:
    """The splits that the options ask for in place of cross-validation, and what to call them."""
    rows = np.arange(len(study.outcome))
    if study.sites is not None:
        splits = _holding_out(study.sites)
        return f"each of {len(splits)} sites held out in turn", splits
    if options.validation == "bootstrap":
        groups = rows[study.outcome == 0], rows[study.outcome == 1]
        samples = (
            np.concatenate([random.choice(group, len(group)) for group in groups])
            for _ in range(BOOTSTRAP_SAMPLES)
        )
        splits = [(sample, np.setdiff1d(rows, sample)) for sample in samples]
        return f"leave-one-out bootstrap, {BOOTSTRAP_SAMPLES} samples", splits
    return None


def cross_validation(study: Study, random: Generator) -> tuple[str, list[Split]]:
    if len(study.outcome) < REPEAT_BELOW:
        return f"{FOLDS}-fold cross-validation, twice", folds(study, random) + folds(study, random)
    return f"{FOLDS}-fold cross-validation", folds(study, random)


def _holding_out(groups: Indices) -> list[Split]:
    return [(np.flatnonzero(groups != g), np.flatnonzero(groups == g)) for g in np.unique(groups)]
