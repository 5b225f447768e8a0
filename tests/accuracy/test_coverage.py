"""How often the intervals hold the truth when low scorers are tested less often."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from scoreform.accuracy.analysis import Analysis
from scoreform.accuracy.cohort import read_cohort
from scoreform.accuracy.intervals import wilson
from scoreform.accuracy.weights import with_strata
from scoreform.tables.columns import Register
from tests.accuracy.test_review import SCORE, T0, T1, T2, T3
from tests.support import defined

MANUAL = Path(__file__).parents[2] / "docs" / "cut-off-review.md"
# Of 1,000 people, by total from 0 to 3. The cut-off is 2, so 51 are found and 9 missed.
POSITIVE, NEGATIVE = np.array([3, 6, 21, 30]), np.array([397, 294, 179, 70])
SENSITIVITY, MISSED = 0.85, 0.009
PEOPLE = 2000
TESTED = {
    "90%": (0.9, 0.9, 1, 1),
    "70%": (0.7, 0.7, 1, 1),
    "30%": (0.3, 0.3, 1, 1),
    "9%": (0.09, 0.09, 1, 1),
    "10% at a total of 0, all at 1": (0.1, 1, 1, 1),
}


@pytest.fixture
def simulate(table):
    """The figures of the score as it stands, in register after register."""
    data = table([f"{total},{tb}" for tb in ("yes", "no", "") for total in (T0, T1, T2, T3)])
    unused = dict.fromkeys(["lab", "other", "tested_from", "classification"])
    cohort = read_cohort(
        defined(SCORE), Register(data), "tb", id_column="id", by=(), days_before=0, **unused
    )
    kinds = cohort.cells.sort("is_used", "is_positive", "high", descending=[True, True, False])

    def figures(tested, registers):
        tested = np.array(tested)
        chances = [POSITIVE * tested, NEGATIVE * tested, (POSITIVE + NEGATIVE) * (1 - tested)]
        random = np.random.default_rng(1983)
        for people in random.multinomial(PEOPLE, np.concatenate(chances) / 1000, registers):
            cells = with_strata(kinds.with_columns(people=people).filter(pl.col("people") > 0))
            yield Analysis(replace(cohort, cells=cells), cells, None).cutoff_at(2)

    return figures


def held(estimates, truth):
    return np.mean([estimate.low <= truth <= estimate.high for estimate in estimates])


def test_the_corrected_sensitivity_is_centred_on_the_truth(simulate):
    rows = list(simulate(TESTED["70%"], 100))
    assert np.mean([row.sensitivity.value for row in rows]) == pytest.approx(SENSITIVITY, abs=0.01)
    assert held([row.sensitivity for row in rows], SENSITIVITY) >= 0.9


@pytest.mark.slow
@pytest.mark.parametrize("low_scorers", TESTED)
def test_the_coverage_is_as_the_manual_states(simulate, low_scorers):
    rows = list(simulate(TESTED[low_scorers], 1000))
    ours, missed = [row.sensitivity for row in rows], [row.missed for row in rows]
    plain = [wilson(r.true_positives, r.true_positives + r.false_negatives) for r in rows]
    assert min(held(ours, SENSITIVITY), held(missed, MISSED)) >= 0.935
    shares = (
        *(np.mean([estimate.value for estimate in ours]), held(ours, SENSITIVITY)),
        held(missed, MISSED),
        *(np.mean([estimate.value for estimate in plain]), held(plain, SENSITIVITY)),
    )
    line = " | ".join([low_scorers, *(f"{share:.0%}" for share in shares)])
    assert f"| {line} |" in re.findall(r"^\|.*", MANUAL.read_text(encoding="utf-8"), re.MULTILINE)
