"""A pruned classification tree with a cost for missed cases, after Buyze et al. 2020."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from sklearn.tree import DecisionTreeClassifier

from scoreform.derive.imputation import imputed
from scoreform.derive.models import Branches, Fit, Leaf, Records, Tree
from scoreform.derive.options import Options
from scoreform.derive.regression import Indices
from scoreform.derive.splits import folds
from scoreform.derive.study import Study, Term

DEEPEST = 5
FOLDS = 10
PRICES = np.geomspace(0.5, 0.001, 20)
"""Of a leaf, as a share of the cost of the mistakes with no tree. The smallest tree is first."""


@dataclass(frozen=True)
class TreeNode:
    as_leaf: Leaf
    children: tuple["TreeNode", ...]


def fit(study: Study, options: Options, random: Generator) -> Fit:
    study = imputed(study, random)
    terms = [term for index in range(len(study.predictors)) for term in study.conditions(index)]
    # A missed case costs as much as the odds against the risk at which one would act.
    risk = options.from_risk or options.prevalence or study.outcome.mean()
    cost = options.miss_cost or (1 - risk) / risk
    cost *= np.exp(options.prevalence_shift(study.outcome.mean()))

    mistakes = np.zeros((len(PRICES), len(study.outcome)))
    for training, held in folds(study, random, FOLDS):
        root, tested = _grown(study.take(training), terms, cost), study.take(held)
        for place, price in enumerate(PRICES):
            tree = _pruned(root, cost, price)
            flagged = tree.totals(tested.values) >= tree.cutoff
            mistakes[place, held] = np.where(tested.outcome, cost * ~flagged, flagged)
    mean = mistakes.mean(1)
    standard_error = mistakes[mean.argmin()].std() / np.sqrt(len(study.outcome))
    price = PRICES[mean <= mean.min() + standard_error].max()
    tree = _pruned(_grown(study, terms, cost), cost, price)
    table: Records = [
        {
            "leaf": "; ".join(study.wording(term, holds) for term, holds in leaf.path),
            "people": leaf.people,
            "cases": leaf.cases,
            "result": "high" if leaf.risk >= tree.cutoff else "low",
        }
        for leaf in tree.leaves
        if leaf.path
    ]
    return Fit(tree, details=lambda: {"leaves": table})


def _grown(study: Study, terms: Sequence[Term], cost: float) -> TreeNode:
    columns = np.array([term.of(study.values) == 1 for term in terms]).T
    grower = DecisionTreeClassifier(
        max_depth=DEEPEST, min_samples_split=20, min_samples_leaf=7, random_state=0
    )
    nodes = grower.fit(columns, study.outcome, np.where(study.outcome, cost, 1)).tree_

    def node(number: int, path: Branches, rows: Indices) -> TreeNode:
        children = []
        for holds, child in (True, nodes.children_right), (False, nodes.children_left):
            if child[number] >= 0:
                term = terms[nodes.feature[number]]
                # A second cut in the same direction makes the first needless.
                needed = [
                    (earlier, held)
                    for earlier, held in path
                    if (earlier.predictor, held, earlier.form) != (term.predictor, holds, "from")
                ]
                below = rows[columns[rows, nodes.feature[number]] == holds]
                children.append(node(child[number], (*needed, (term, holds)), below))
        return TreeNode(Leaf(path, len(rows), int(study.outcome[rows].sum())), tuple(children))

    return node(0, (), np.arange(len(study.outcome)))


def _pruned(root: TreeNode, cost: float, price: float) -> Tree:
    """scikit-learn prunes by impurity, and so keeps splits that change nobody's result."""
    cutoff = 1 / (1 + cost)

    def mistakes(leaf: Leaf) -> float:
        return leaf.people - leaf.cases if leaf.risk >= cutoff else cost * leaf.cases

    def cost_with_leaves(leaves: Sequence[Leaf]) -> float:
        return sum(map(mistakes, leaves)) + len(leaves) * price * mistakes(root.as_leaf)

    def cheapest(node: TreeNode) -> list[Leaf]:
        split = [leaf for child in node.children for leaf in cheapest(child)]
        return (
            split
            if split and cost_with_leaves(split) < cost_with_leaves([node.as_leaf])
            else [node.as_leaf]
        )

    return Tree(tuple(cheapest(root)), cutoff)
