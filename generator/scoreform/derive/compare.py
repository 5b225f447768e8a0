"""The eleven models of Smith et al. beside the simple score, by nested cross-validation."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from imblearn.over_sampling import SMOTE
from numpy.random import Generator
from sklearn import metrics
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.svm import SVC

from scoreform.derive.imputation import imputed, imputed_from
from scoreform.derive.methods import logistic as penalised
from scoreform.derive.methods import stepwise
from scoreform.derive.models import Model
from scoreform.derive.options import Direction, Options, Penalty
from scoreform.derive.regression import Floats, Indices, logistic, regress
from scoreform.derive.splits import folds
from scoreform.derive.study import Study, Term, design
from scoreform.derive.validation import Fold, MethodComparison, auroc
from scoreform.system.progress import Progress

SIMPLE = "the derived score"
FOREST_TREES = 200
MOST_ROWS = 2000
"""For a support vector machine, whose time grows with their square, and for each tree."""
SHUFFLES = 5

Scorer = Callable[[Floats], Floats]
"""From columns to numbers that rank people by risk."""


@dataclass(frozen=True)
class Training:
    """Standardised, and oversampled if that was asked for."""

    columns: Floats
    outcome: Floats
    owners: Indices
    """The predictor behind each column."""
    seed: int


def _linear(coefficients: Floats, columns: Floats) -> Floats:
    return np.asarray(coefficients[0] + columns @ coefficients[1:])


def _stepwise(direction: Direction, data: Training, _: None) -> Scorer:
    owners = np.unique(data.owners)
    blocks = [data.columns[:, data.owners == owner] for owner in owners]
    by_aic = stepwise.select(blocks, data.outcome, direction, lambda fall, df: fall - 2 * df)
    kept = np.isin(data.owners, owners[by_aic])
    coefficients = regress(data.columns[:, kept], data.outcome)[0]
    return lambda columns: _linear(coefficients, columns[:, kept])


def _penalised(penalty: Penalty, data: Training, strength: float) -> Scorer:
    return partial(_linear, next(penalised.path(data.columns, data.outcome, penalty, [strength])))


def _forest(data: Training, features: float) -> Scorer:
    forest = RandomForestClassifier(
        FOREST_TREES,
        max_features=features,
        min_samples_leaf=3,
        max_samples=min(len(data.outcome), MOST_ROWS),
        random_state=data.seed,
    ).fit(data.columns, data.outcome)
    return lambda columns: forest.predict_proba(columns)[:, 1]


def _boosting(data: Training, depth: int) -> Scorer:
    share = min(0.5, MOST_ROWS / len(data.outcome))
    boosted = GradientBoostingClassifier(
        learning_rate=0.05, max_depth=depth, subsample=share, random_state=data.seed
    )
    scorer: Scorer = boosted.fit(data.columns, data.outcome).decision_function
    return scorer


def _svm(kernel: str, data: Training, cost: float) -> Scorer:
    shuffled = np.random.default_rng(data.seed).permutation(len(data.outcome))
    rows = np.concatenate([shuffled[data.outcome[shuffled] == y][: MOST_ROWS // 2] for y in (0, 1)])
    machine = SVC(C=cost, kernel=kernel, coef0=1, class_weight="balanced")
    scorer: Scorer = machine.fit(data.columns[rows], data.outcome[rows]).decision_function
    return scorer


_STRENGTHS = (0.001, 0.005, 0.02, 0.08)
_COSTS = (0.01, 0.1, 1.0)
LEARNERS: Mapping[str, tuple[Callable[[Training, Any], Scorer], Sequence[object]]] = {
    "forward stepwise": (partial(_stepwise, "forward"), [None]),
    "backward stepwise": (partial(_stepwise, "backward"), [None]),
    "stepwise both ways": (partial(_stepwise, "both"), [None]),
    "ridge": (partial(_penalised, "ridge"), (*_STRENGTHS, 0.5)),
    "lasso": (partial(_penalised, "lasso"), _STRENGTHS),
    "elastic net": (partial(_penalised, "elastic-net"), _STRENGTHS),
    "random forest": (_forest, (0.15, 0.4)),
    "gradient boosting": (_boosting, (1, 3)),
    "linear SVM": (partial(_svm, "linear"), _COSTS),
    "polynomial SVM": (partial(_svm, "poly"), _COSTS),
    "radial SVM": (partial(_svm, "rbf"), _COSTS),
}
"""Each model, and the settings among which the inner folds choose."""


@dataclass(frozen=True)
class Comparator:
    """A fitted model, as the measures need it."""

    scores: Callable[[Floats], Floats]
    """From the predictors' values."""
    risks: Callable[[Floats], Floats]
    """From the scores."""
    cutoff: float


def compare(
    study: Study, outer: Sequence[Fold], options: Options, random: Generator, progress: Progress
) -> tuple[MethodComparison, ...]:
    """Each measure is the mean over the held-out sets of `outer`."""
    measures: dict[str, list[Mapping[str, float]]] = {}
    importance: dict[str, list[Floats]] = {}
    for done, fold in enumerate(outer):
        progress("Comparing with eleven models", done, len(outer))
        training, held = map(study.take, fold.split)
        if np.ptp(held.outcome) == 0:
            continue
        values = imputed_from(training, held.values, random)
        simple = _simple(fold.fit.model, imputed(training, random))
        for name, comparator in [(SIMPLE, simple), *comparators(training, options.smote, random)]:
            measures.setdefault(name, []).append(_measures(comparator, values, held.outcome))
            importance.setdefault(name, []).append(
                _importance(comparator, values, held.outcome, random)
            )
    columns = [predictor.column for predictor in study.predictors]
    return tuple(
        MethodComparison(
            name,
            {key: float(np.mean([one[key] for one in found])) for key in found[0]},
            dict(zip(columns, np.mean(importance[name], axis=0).tolist(), strict=True)),
        )
        for name, found in measures.items()
    )


def _simple(model: Model, training: Study) -> Comparator:
    """Cut where Youden's index is best, like the others, so that their measures compare."""
    return Comparator(
        model.totals, model.risks, _youden(model.totals(training.values), training.outcome)
    )


def comparators(study: Study, smote: bool, random: Generator) -> Iterator[tuple[str, Comparator]]:
    """The inner folds choose each model's setting, cut-off and scale of probability.

    Their held-out rows are never oversampled, so the probabilities are at the true prevalence.
    """
    inner = []
    splits = folds(study, random)
    for training, held in splits:
        data, encode = _prepared(study.take(training), smote, random)
        inner.append((data, encode(imputed_from(study.take(training), study.values[held], random))))
    outcomes = [study.outcome[held] for _, held in splits]
    outcome = np.concatenate(outcomes)
    whole, encode = _prepared(study, smote, random)
    for name, (learn, settings) in LEARNERS.items():
        tried = [[learn(data, setting)(held) for data, held in inner] for setting in settings]
        best = int(np.argmax([sum(map(auroc, scores, outcomes)) for scores in tried]))
        scores, scorer = np.concatenate(tried[best]), learn(whole, settings[best])
        curve, _ = regress(scores[:, None], outcome)
        yield (
            name,
            Comparator(
                partial(_through, scorer, encode),
                partial(_on_curve, curve),
                _youden(scores, outcome),
            ),
        )


def _through(scorer: Scorer, encode: Callable[[Floats], Floats], values: Floats) -> Floats:
    return scorer(encode(values))


def _on_curve(curve: Floats, scores: Floats) -> Floats:
    return logistic(curve[0] + curve[1] * scores)


def _prepared(
    study: Study, smote: bool, random: Generator
) -> tuple[Training, Callable[[Floats], Floats]]:
    study = imputed(study, random)
    terms = study.all_contrasts() or [Term(0, "each")]  # A fold can lose all of a rare answer.
    raw, seed = design(terms, study.values), int(random.integers(2**31))
    centre, spread = raw.mean(0), np.where(np.ptp(raw, axis=0), raw.std(0), np.inf)

    def encode(values: Floats) -> Floats:
        return np.asarray((design(terms, values) - centre) / spread)

    columns, outcome = encode(study.values), study.outcome
    if smote:
        neighbours = int(min(6, outcome.sum(), (1 - outcome).sum())) - 1
        sampler = SMOTE(k_neighbors=neighbours, random_state=seed)
        columns, outcome = sampler.fit_resample(columns, outcome)
    return Training(columns, outcome, np.array([term.predictor for term in terms]), seed), encode


def _youden(scores: Floats, outcome: Floats) -> float:
    false_alarms, found, cutoffs = metrics.roc_curve(outcome, scores)
    return float(cutoffs[1:][(found - false_alarms)[1:].argmax()])


def _measures(comparator: Comparator, values: Floats, outcome: Floats) -> dict[str, float]:
    scores = comparator.scores(values)
    flagged, risks = 1.0 * (scores >= comparator.cutoff), comparator.risks(scores)
    f_score = partial(metrics.fbeta_score, outcome, flagged, zero_division=0)
    return {
        "auroc": auroc(scores, outcome),
        "auprc": metrics.average_precision_score(outcome, scores),
        "sensitivity": flagged[outcome == 1].mean(),
        "specificity": 1 - flagged[outcome == 0].mean(),
        "f0.5": f_score(beta=0.5),
        "f1": f_score(beta=1),
        "f2": f_score(beta=2),
        "kappa": metrics.cohen_kappa_score(outcome, flagged),
        "mcc": metrics.matthews_corrcoef(outcome, flagged),
        "brier": np.mean((risks - outcome) ** 2),
        "mean_risk": risks.mean(),
    }


def _importance(
    comparator: Comparator, values: Floats, outcome: Floats, random: Generator
) -> Floats:
    """The AUROC that is lost when a predictor is shuffled among the held-out people."""
    shuffles = max(1, min(SHUFFLES, MOST_ROWS // len(values)))
    copies, outcomes = np.tile(values, (shuffles, 1)), np.tile(outcome, shuffles)
    lost = np.full(values.shape[1], auroc(comparator.scores(values), outcome))
    for index, column in enumerate(copies.T):
        shuffled = copies.copy()
        shuffled[:, index] = random.permutation(column)
        lost[index] -= auroc(comparator.scores(shuffled), outcomes)
    return lost
