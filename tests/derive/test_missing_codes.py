"""Codes for a missing value are told from true values that are far out."""

import numpy as np
import polars as pl
import pytest

from scoreform.derive.missing_codes import suspected_codes
from scoreform.derive.options import Options
from scoreform.derive.reading import read_study
from scoreform.system.errors import ScoreformError

PEOPLE = 500


def measured(mean, sd, codes, seed=0):
    values = np.random.default_rng(seed).normal(mean, sd, PEOPLE).round(1)
    return np.concatenate([values, np.repeat(codes, 12), [np.nan]])


@pytest.mark.parametrize(
    ("mean", "sd", "codes"),
    [
        (12, 2, [0]),
        (12, 2, [-2, -1]),
        (12, 2, [0, 555]),
        (37, 0.8, [1]),
        (37, 0.8, [66]),
        (60, 9, [-7]),
        (-1, 1, [-55]),
    ],
)
def test_a_repeated_value_far_from_the_rest_is_a_code(mean, sd, codes):
    for seed in range(10):
        assert sorted(suspected_codes(measured(mean, sd, codes, seed))) == codes


@pytest.mark.parametrize("zeros", [0, 0.2, 0.9])
def test_zeros_and_long_tails_of_counts_are_true_values(zeros):
    for seed in range(10):
        random = np.random.default_rng(seed)
        counts = [random.poisson(mean, PEOPLE) for mean in (0.3, 2, 8)]
        counts += [
            random.geometric(0.1, PEOPLE),
            random.lognormal(3, 1, PEOPLE).round().clip(0, 200),
            random.choice([5, 10, 15, 20, 40], PEOPLE),
        ]
        for values in counts:
            assert suspected_codes(1.0 * values * (random.random(PEOPLE) >= zeros)) == []


def test_the_user_can_map_a_code_or_say_that_it_is_true(tmp_path):
    study, mapping = tmp_path / "study.csv", tmp_path / "map.yaml"
    weight = measured(60, 9, [0])[:-1]
    pl.DataFrame({"weight": weight, "tb": np.arange(len(weight)) % 2}).write_csv(study)
    with pytest.raises(ScoreformError, match=r"(?s)12 rows, first in data row 501.*--real weight"):
        read_study(study, None, Options(outcome="tb"))
    kept = read_study(study, None, Options(outcome="tb", real=["Weight"])).study.values
    assert (kept == 0).sum() == 12
    mapping.write_text("format: 1\ncolumns: {weight: {codes: {0: unknown}}}")
    assert np.isnan(read_study(study, mapping, Options(outcome="tb")).study.values).sum() == 12
