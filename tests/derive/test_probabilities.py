"""Probabilities and intervals, against the made-up population that a study was drawn from."""

from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy.special import expit, logit
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.stats.proportion import proportion_confint

from scoreform.derive.derivation import derive
from scoreform.derive.options import Options
from scoreform.derive.saving import save
from scoreform.system.errors import ScoreformError
from tests.derive.studies import fit, from_counts

STUDIES = 40


def population(random, people=5000):
    """Ten predictors, of which five matter, and each person's true risk. One in nine is a case."""
    traits = 0.9 * random.normal(size=(people, 10)) + 0.44 * random.normal(size=(people, 1))
    values = np.column_stack([traits[:, :8] > 0.5, (50 + 10 * traits[:, 8:]).round()])
    risk = expit(values[:, :4] @ [2.25, 1.8, 1.35, 0.9] + 0.06 * (values[:, 8] - 50) - 5.3)
    return pl.DataFrame(values, [f"x{n}" for n in range(10)]), risk


def sample(random, path, cases, others):
    people, risk = population(random)
    people = people.with_columns(y=random.random(len(risk)) < risk)
    pl.concat([people.filter("y").head(cases), people.filter(~pl.col("y")).head(others)]).write_csv(
        path
    )
    return path


def scored(cli, found, people):
    """By the written definition, as a user would score them."""
    save(found, Path("new.yaml"))
    people.write_csv("people.csv")
    Path("scored.csv").unlink(missing_ok=True)
    cli("batch", "new.yaml", "people.csv", "--out", "scored.csv")
    return pl.read_csv("scored.csv")


@pytest.mark.slow
def test_with_25_events_the_probabilities_and_the_intervals_hold_for_new_people(cli, tmp_path):
    random, slopes, unshrunk, covered = np.random.default_rng(0), [], [], []
    people, risk = population(random, 3000)
    for _ in range(STUDIES):
        found = derive(sample(random, tmp_path / "study.csv", 25, 200), Options(outcome="y"))
        new = scored(cli, found, people)
        columns = np.column_stack([np.ones(len(risk)), logit(new["probability"].to_numpy())])
        slopes.append(GLM(risk, columns, Binomial()).fit().params[1])
        unshrunk.append(slopes[-1] * found.shrinkage)
        low, high = found.accuracy.sensitivity_ci
        covered.append(low <= np.average(new["result"] == "high", weights=risk) <= high)
    assert np.mean(unshrunk) < 0.8
    assert np.mean(slopes) == pytest.approx(1, abs=0.1)
    assert np.mean(covered) >= 0.9


def test_a_case_control_study_gives_the_populations_risks(cli, tmp_path):
    random = np.random.default_rng(1)
    study, (people, risk) = sample(random, tmp_path / "study.csv", 400, 400), population(random)
    found = derive(study, Options(outcome="y", prevalence=round(risk.mean(), 3)))
    assert scored(cli, found, people)["probability"].mean() == pytest.approx(risk.mean(), abs=0.015)
    assert "In the table, 50% do." in found.probability_note


@pytest.fixture
def two_signs(tmp_path):
    """As many cases as controls. The likelihood ratios are 16, 1, 1 and 1/16."""
    path = tmp_path / "study.csv"
    path.write_text(
        "a,b,y,n\n1,1,1,1280\n1,0,1,320\n0,1,1,320\n0,0,1,80\n"
        "1,1,0,80\n1,0,0,320\n0,1,0,320\n0,0,0,1280\n"
    )
    return path


@pytest.mark.parametrize("method", ["optimal", "firth", "skj"])
def test_the_probability_follows_bayes_rule(cli, two_signs, method):
    found = derive(two_signs, Options(outcome="y", count="n", method=method, prevalence=0.1))
    new = scored(cli, found, pl.DataFrame({"a": [1, 1, 0], "b": [1, 0, 0]}))
    assert new["probability"].to_list() == pytest.approx([16 / 25, 1 / 10, 1 / 145], rel=0.03)


@pytest.mark.parametrize(("prevalence", "cutoff", "found"), [(None, 1, 0.96), (0.1, 2, 0.64)])
def test_a_risk_to_act_from_is_a_risk_at_the_prevalence(two_signs, prevalence, cutoff, found):
    made = derive(two_signs, Options(outcome="y", count="n", from_risk=0.3, prevalence=prevalence))
    assert (made.cutoff, made.accuracy.sensitivity) == (cutoff, pytest.approx(found))
    wilson = proportion_confint(found * 2000, 2000, method="wilson")
    assert made.accuracy.sensitivity_ci == pytest.approx(wilson)


def test_a_risk_that_nobody_reaches_is_pointed_out(two_signs):
    found = derive(two_signs, Options(outcome="y", count="n", from_risk=0.5, prevalence=0.01))
    assert "A risk of 50% does not divide these people: all are below it." in found.warnings[0]


@pytest.mark.parametrize("bar", [{"from_risk": 0.25}, {"miss_cost": 3}])
def test_a_trees_costs_are_those_at_the_prevalence(bar):
    study = from_counts((1, 1, 320, 20), (1, 0, 80, 80), (0, 1, 80, 80), (0, 0, 20, 320))
    for prevalence, one_sign_is_enough in (None, True), (0.1, False):
        tree = fit(study, "tree", prevalence=prevalence, **bar).model
        flagged = tree.totals(np.array([[1.0, 1], [1, 0], [0, 0]])) >= tree.cutoff
        assert flagged.tolist() == [True, one_sign_is_enough, False]


def test_the_score_does_not_depend_on_how_it_is_tested(tmp_path):
    study = sample(np.random.default_rng(2), tmp_path / "study.csv", 25, 100)
    one, other = (
        derive(study, Options(outcome="y", items=2, validation=how))
        for how in ("cross-validation", "bootstrap")
    )
    assert one.shrinkage == other.shrinkage < 1
    assert (
        one.definition.score.data()["probability"] == other.definition.score.data()["probability"]
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outcome": "y", "prevalence": 10}, "Write 5% as 0.05"),
        ({"method": "latent-class", "test": ("a", "b"), "prevalence": 0.1}, "means nothing"),
    ],
)
def test_a_prevalence_that_cannot_be_used_is_refused(options, message):
    with pytest.raises(ScoreformError, match=message):
        Options(**options)
