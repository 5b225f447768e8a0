"""Odds ratios, against working by hand and independent fits."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from scipy.optimize import minimize_scalar
from scipy.special import expit, xlogy
from statsmodels.discrete.discrete_model import Logit

from scoreform.derive import odds
from scoreform.derive.derivation import derive
from scoreform.derive.options import Options
from scoreform.derive.report import page
from scoreform.derive.study import Predictor, Study
from tests.derive.studies import drawn, fit, from_counts, yes_no_study


@pytest.fixture
def random():
    return np.random.default_rng(0)


def figures(row):
    return [row["low"], row["odds_ratio"], row["high"]]


def test_one_predictor_has_woolfs_interval():
    (row,) = odds.unadjusted(from_counts((1, 30, 10), (0, 20, 40)), {})
    margin = np.exp(1.959964 * np.sqrt(1 / 30 + 1 / 10 + 1 / 20 + 1 / 40))
    assert figures(row) == pytest.approx([6 / margin, 6, 6 * margin], rel=1e-5)
    assert (row["term"], row["against"], row["people"], row["cases"]) == ("x0: yes", "no", 40, 30)


def test_aulds_counts_give_the_odds_ratios_of_table_2():
    (sex,) = odds.unadjusted(from_counts((1, 95, 814), (0, 94, 1768)), {})
    assert figures(sex) == pytest.approx([1.63, 2.20, 2.95], abs=0.006)


def test_adjusted_odds_ratios_agree_with_statsmodels(random):
    age, hb = random.normal(40, 12, 500), random.normal(11, 2, 500)
    xray = random.integers(0, 3, 500)
    outcome = drawn(random, 0.03 * age + (hb < 9) + np.array([1, 0, 2])[xray] - 3)
    predictors = [
        Predictor("age", "number"),
        Predictor("hb", "number"),
        Predictor("xray", "choices", ("other", "clear", "miliary")),
    ]
    study = Study.of(predictors, np.column_stack([age, hb, xray]), outcome)
    rows = odds.adjusted(study, {0: (), 1: (9,), 2: ()}, random)

    assert [(row["term"], row["against"]) for row in rows] == [
        ("age: each 10 more", ""),
        ("hb: below 9", "9 or more"),
        ("xray: other", "clear"),
        ("xray: miliary", "clear"),
    ]
    columns = np.column_stack([np.ones(500), age / 10, hb < 9, xray == 0, xray == 2])
    peer = Logit(outcome, columns).fit(disp=False)
    expected = np.exp(np.insert(peer.conf_int(), 1, peer.params, axis=1))[1:]
    assert np.array(list(map(figures, rows))) == pytest.approx(expected, rel=1e-5)
    assert [row["p_value"] for row in rows] == pytest.approx(peer.pvalues[1:], rel=1e-3)


def test_an_empty_cell_gives_no_figure_and_spoils_no_other(random):
    study = from_counts((1, 0, 30, 10), (0, 0, 20, 40), (0, 1, 6, 0), (1, 1, 2, 0))
    sound, empty = odds.adjusted(study, {0: (), 1: ()}, random)
    assert sound["odds_ratio"] == pytest.approx(6, rel=1e-3)
    assert (figures(empty), empty["cases"], empty["people"]) == ([None] * 3, 8, 8)


def test_predictors_that_repeat_each_other_get_no_figures(random):
    rows = odds.adjusted(from_counts((1, 1, 30, 10), (0, 0, 20, 40)), {0: (), 1: ()}, random)
    assert [row["odds_ratio"] for row in rows] == [None, None]


def test_imputed_values_do_not_narrow_an_interval(random):
    study = from_counts((1, 300, 100), (0, 200, 400))
    study = replace(study, values=np.where(np.arange(1000)[:, None] % 2, np.nan, study.values))
    (row,) = odds.adjusted(study, {0: ()}, random)
    # Half of the people are known, and the others can add nothing.
    margin = 1.96 * np.sqrt(1 / 150 + 1 / 50 + 1 / 100 + 1 / 200)
    assert np.log(row["high"] / row["odds_ratio"]) == pytest.approx(margin, rel=0.15)
    assert row["odds_ratio"] == pytest.approx(6, rel=0.1)


def test_firths_interval_ends_where_the_penalised_likelihood_falls_by_1_92():
    cases, people = np.array([3, 8]), np.array([12, 8])

    def best(slope):
        def loss(intercept):
            risk = expit(intercept + np.array([0, slope]))
            likelihood = xlogy(cases, risk) + xlogy(people - cases, 1 - risk)
            return -(likelihood + np.log(people * risk * (1 - risk)) / 2).sum()

        return minimize_scalar(loss, bounds=(-9, 9)).fun

    (row,) = fit(from_counts((1, 8, 0), (0, 3, 9)), "firth").details()["odds_ratios"]
    low, peak, high = map(best, np.log(figures(row)))
    assert row["odds_ratio"] == pytest.approx(8.5 / 0.5 * 9.5 / 3.5, rel=1e-4)
    assert [low - peak, high - peak] == pytest.approx([1.9207] * 2, abs=1e-3)


def test_a_likelihood_ratio_has_an_interval():
    _, yes = fit(from_counts((1, 800, 200), (0, 200, 1800)), "skj").details()["likelihood_ratios"]
    margin = np.exp(1.96 * np.sqrt(1 / 800 - 1 / 1000 + 1 / 200 - 1 / 2000))
    assert [yes["low"], yes["high"]] == pytest.approx([8 / margin, 8 * margin], rel=0.005)


def hidden(random, ill, sign, right):
    tests = np.column_stack([(ill == 1) ^ (random.random(len(ill)) > right) for _ in range(3)])
    study = replace(yes_no_study(sign[:, None], tests.any(1)), tests=1.0 * tests)
    found = fit(study, "latent-class", test=("a", "b", "c"), independent=True)
    (row,) = found.details()["odds_ratios"]
    return row


def test_perfect_tests_give_the_ordinary_odds_ratio_of_the_disease(random):
    seen = from_counts((1, 300, 100), (0, 200, 400))
    margin = np.exp(1.96 * np.sqrt(1 / 300 + 1 / 100 + 1 / 200 + 1 / 400))
    row = hidden(random, seen.outcome, seen.values[:, 0], right=1)
    assert figures(row) == pytest.approx([6 / margin, 6, 6 * margin], rel=0.015)


def test_poor_tests_give_the_odds_ratio_of_the_disease_and_not_of_a_positive_test(random):
    seen = from_counts((1, 900, 300), (0, 600, 1200))
    low, _, high = figures(hidden(random, seen.outcome, seen.values[:, 0], right=0.8))
    assert 4 < low < 6 < high < 9  # That of any positive test is about 3.


@pytest.mark.parametrize("method", ["optimal", "stepwise", "tree"])
def test_the_report_has_the_scores_predictors_and_every_candidate(tmp_path, random, method):
    values = random.random((300, 2)) < 0.4
    table = pl.DataFrame(values, ["sign", "idle"]).with_columns(
        y=drawn(random, 2 * values[:, 0] - 1)
    )
    table.write_csv(tmp_path / "study.csv")
    options = Options(outcome="y", method=method, items=1 if method == "optimal" else None)
    found = derive(tmp_path / "study.csv", options)
    (adjusted,), (sign, idle) = found.tables["odds_ratios"], found.tables["unadjusted_odds_ratios"]
    assert (adjusted, idle["term"]) == (sign, "idle: yes")
    assert page(found).count(f"<td>{sign['low']:.3f}</td>") == 2
