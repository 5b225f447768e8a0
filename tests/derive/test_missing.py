from dataclasses import replace

import numpy as np
import pytest

from scoreform.derive.imputation import imputed, imputed_from
from scoreform.derive.splits import folds
from scoreform.derive.study import Predictor, Study
from tests.derive.studies import drawn, fit, yes_no_study


@pytest.fixture
def random():
    return np.random.default_rng(0)


def with_gaps(study, random, column=0):
    values = study.values.copy()
    values[random.random(len(values)) < 0.4, column] = np.nan
    return replace(study, values=values)


def test_a_missing_answer_is_not_taken_for_no(random):
    values = random.random((6000, 1)) < 0.3
    study = with_gaps(yes_no_study(values, drawn(random, 2.0 * values[:, 0] - 1.5)), random)
    assert imputed(study, random).values.mean() == pytest.approx(0.3, abs=0.03)
    assert fit(study, "firth").model.items[0].points[1] == pytest.approx(2, abs=0.25)


def test_a_missing_number_is_drawn_from_people_who_are_alike(random):
    weight = random.normal(60, 10, 2000).round()
    values = np.column_stack([weight, weight / 2 + random.normal(size=2000)])
    predictors = [Predictor("weight", "number"), Predictor("arm", "number")]
    study = with_gaps(Study.of(predictors, values, drawn(random, np.zeros(2000))), random)
    filled = imputed(study, random).values[:, 0]
    assert np.isin(filled, study.known(0)).all()
    assert np.abs(filled - weight).mean() < 1.5


def test_held_out_people_do_not_teach_the_imputation(random):
    training = yes_no_study(np.ones((50, 2)), np.arange(50) % 2)
    held = np.array([[0, 0]] * 500 + [[np.nan, 0]] * 20)
    assert (imputed_from(training, held, random)[500:, 0] == 1).all()


def test_an_unknown_answer_gives_no_total(random):
    values = random.random((500, 1)) < 0.3
    model = fit(yes_no_study(values, drawn(random, 2.0 * values[:, 0] - 1))).model
    assert np.isnan(model.totals(np.array([[np.nan]]))).all()


def test_copies_of_a_person_stay_in_one_fold(random):
    study = yes_no_study(np.ones((100, 1)), np.arange(100) % 2).take(random.integers(0, 100, 100))
    for training, held in folds(study, random):
        assert not set(study.people[training]) & set(study.people[held])


def test_among_many_columns_a_gap_is_drawn_from_the_one_that_tells(random):
    values = random.normal(size=(200, 150))
    values[:, 0] = values[:, 77] + 0.1 * random.normal(size=200)
    predictors = [Predictor(f"x{index}", "number") for index in range(150)]
    study = with_gaps(Study.of(predictors, values, drawn(random, np.zeros(200))), random)
    gaps = np.isnan(study.values[:, 0])
    for filled in imputed(study, random).values, imputed_from(study, study.values, random, [0]):
        assert np.corrcoef(filled[gaps, 0], values[gaps, 0])[0, 1] > 0.95
