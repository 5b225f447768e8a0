"""Each paper's method, against the paper's own numbers or a case worked by hand."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from scoreform.derive.methods import lasso, logistic, stepwise
from scoreform.derive.models import Bands
from scoreform.derive.study import Predictor, Study
from tests.derive.studies import drawn, fit, from_counts, points, yes_no_study


def test_aulds_coefficients_rescale_to_the_published_points():
    table_3 = np.array([1.95, 0.30, 0.28, 0.91, 1.71, 0.53])
    assert stepwise.rescale(table_3).tolist() == [7, 1, 1, 3, 6, 2]


def test_a_coefficient_next_to_zero_does_not_become_the_unit():
    assert stepwise.rescale(np.array([2, -1, 0.001])).tolist() == [2, -1, 0]


def test_baiks_coefficients_rescale_to_the_published_points():
    ages, symptoms = [0.39, 0.92, 0.51, 0.21], [0.69, 1.70, 2.31]
    male, hiv, duration, other, diabetes, past_tb = 0.93, 1.22, 0.85, 0, 0.76, 0.13
    table_2 = np.array([*ages, male, hiv, *symptoms, duration, other, diabetes, past_tb])
    assert lasso.rescale(table_2).tolist() == [0, 1, 1, 0, 1, 2, 1, 2, 3, 1, 0, 1, 0]


@pytest.fixture(scope="module")
def two_of_five():
    random = np.random.default_rng(0)
    values = random.random((3000, 5)) < 0.5
    return yes_no_study(values, drawn(random, values @ [0, 2.4, 0, 0.8, 0] - 2))


@pytest.mark.parametrize("direction", ["backward", "forward", "both"])
def test_stepwise_keeps_the_predictors_that_matter(two_of_five, direction):
    assert points(fit(two_of_five, "stepwise", direction=direction).model) == {1: 3, 3: 1}


def test_stepwise_stops_at_the_number_of_items(two_of_five):
    assert points(fit(two_of_five, "stepwise", items=1).model) == {1: 1}


def test_stepwise_sees_a_u_shape_that_a_straight_line_misses():
    random = np.random.default_rng(0)
    age, noise = random.uniform(10, 70, (2, 1000))
    outcome = drawn(random, ((age - 40) / 15) ** 2 - 2.5)
    predictors = [Predictor("age", "number"), Predictor("noise", "number")]
    found = fit(Study.of(predictors, np.column_stack([age, noise]), outcome), "stepwise")
    (item,) = found.model.items
    assert item.points[0] > item.points[1] < item.points[2]
    first, second = found.details()["ranking"]
    assert (first["predictor"], first["selected"], second["selected"]) == ("age", "yes", "no")
    assert first["non_linearity_p_value"] < 0.001 < second["non_linearity_p_value"]


def test_the_lasso_drops_what_does_not_matter(two_of_five):
    assert points(fit(two_of_five, "lasso").model) == {1: 3, 3: 1}


def test_the_lasso_keeps_a_scale_of_many_small_steps():
    random = np.random.default_rng(0)
    values = np.column_stack([random.integers(0, 9, 2000), random.random((2000, 2)) < 0.5])
    predictors = [Predictor("scale", "scale"), Predictor("a", "yes/no"), Predictor("b", "yes/no")]
    study = Study.of(predictors, values * 1.0, drawn(random, values @ [0.3, 1, 1] - 3))
    scale = fit(study, "lasso").model.items[0]
    assert scale.predictor == 0
    assert scale.points[-1] >= 2


@pytest.mark.parametrize(("penalty", "share"), [("ridge", 0), ("elastic-net", 0.5), ("lasso", 1)])
def test_merging_equal_rows_leaves_a_penalised_fit_unchanged(two_of_five, penalty, share):
    values, outcome = two_of_five.values, two_of_five.outcome
    peer = LogisticRegression(C=1 / 30, l1_ratio=share, solver="saga", tol=1e-8, random_state=0)
    peer.fit((values - values.mean(0)) / values.std(0), outcome)
    (ours,) = logistic.path(values, outcome, penalty, [0.01])
    assert ours[1:] == pytest.approx(peer.coef_[0] / values.std(0), abs=0.02)


def test_a_risk_model_keeps_the_prevalence(two_of_five):
    model = fit(two_of_five, "logistic").model
    risks = model.risks(model.totals(two_of_five.values))
    assert risks.mean() == pytest.approx(two_of_five.outcome.mean(), abs=1e-3)


def test_firth_adds_a_half_to_each_cell_of_a_separated_table():
    intercept, slope = fit(from_counts((1, 8, 0), (0, 3, 9)), "firth").details()["coefficients"]
    assert intercept["coefficient"] == pytest.approx(np.log(3.5 / 9.5), abs=1e-5)
    assert slope["coefficient"] == pytest.approx(np.log(8.5 / 0.5 * 9.5 / 3.5), abs=1e-5)


def test_firth_passes_over_a_column_that_repeats_another():
    assert fit(from_counts((1, 0, 8, 2), (0, 1, 3, 9)), "firth").model.predictors == [0]


def test_skj_scores_the_log_of_each_likelihood_ratio():
    # Yes: 80% of cases and 10% of others, a ratio of 8. No: 20% and 90%, a ratio of 0.222.
    found = fit(from_counts((1, 80, 20), (0, 20, 180)), "skj")
    assert found.model.items == (Bands(0, (1,), (-2, 2), if_unknown=0),)
    ratios = [row["adjusted"] for row in found.details()["likelihood_ratios"]]
    assert ratios == pytest.approx([2 / 9, 8], rel=1e-3)


def test_skj_does_not_count_the_same_evidence_twice():
    found = fit(from_counts((1, 1, 80, 20), (0, 0, 20, 180)), "skj")
    assert [item.points for item in found.model.items] == [(-1, 1), (-1, 1)]


def flagged(tree, *people):
    return (tree.totals(np.array(people, float)) >= tree.cutoff).tolist()


def test_a_higher_cost_of_missing_a_case_makes_the_tree_refer_more():
    study = from_counts((1, 1, 160, 40), (1, 0, 40, 160), (0, 1, 2, 300), (0, 0, 2, 300))
    people = (1, 1), (1, 0), (0, 1), (0, 0)
    assert flagged(fit(study, "tree", miss_cost=1).model, *people) == [True, False, False, False]
    assert flagged(fit(study, "tree", miss_cost=20).model, *people) == [True, True, False, False]


def test_a_method_that_selects_nothing_says_so():
    found = fit(from_counts((1, 21, 20), (0, 20, 21)), "stepwise")
    assert "best single item" in found.warnings[0]
