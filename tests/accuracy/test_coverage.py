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
from scoreform.accuracy.weights import split_by_groups, with_strata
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


# For each: the number of sites, the people at each, and the share of low scorers who are tested
# at the odd and at the even ones.
SITES = {
    "2 of 3,000": (2, 3000, 0.7, 0.05),
    "20 of 300": (20, 300, 0.7, 0.1),
    "100 of 60": (100, 60, 0.9, 0.2),
    "1,000 of 6": (1000, 6, 0.3, 0.3),
}


@pytest.fixture
def kinds(table):
    """A cohort, and its cells by total: the positive, the negative, and those with no outcome."""
    data = table([f"{total},{tb}" for tb in ("yes", "no", "") for total in (T0, T1, T2, T3)])
    unused = dict.fromkeys(["lab", "other", "tested_from", "classification"])
    cohort = read_cohort(
        defined(SCORE), Register(data), "tb", id_column="id", by=(), days_before=0, **unused
    )
    order = {"by": ["is_used", "is_positive", "high"], "descending": [True, True, False]}
    return cohort, cohort.cells.sort(**order)


@pytest.fixture
def simulate(kinds):
    """The figures of the score as it stands, in register after register."""
    cohort, kinds = kinds

    def figures(tested, registers):
        tested = np.array(tested)
        chances = [POSITIVE * tested, NEGATIVE * tested, (POSITIVE + NEGATIVE) * (1 - tested)]
        random = np.random.default_rng(1983)
        for people in random.multinomial(PEOPLE, np.concatenate(chances) / 1000, registers):
            cells = with_strata(kinds.with_columns(people=people).filter(pl.col("people") > 0))
            cells = split_by_groups(cells, {})
            yield Analysis(replace(cohort, cells=cells), cells, None).cutoff_at(2)

    return figures


@pytest.fixture
def simulate_sites(kinds):
    """The same, where 2% are positive at the odd sites and 10% at the even ones."""
    cohort, kinds = kinds

    def figures(sites, size, odd, even, registers, columns):
        chances = []
        for low, prevalence in (odd, 0.02), (even, 0.1):
            tested = np.array([low, low, 1, 1])
            ill, well = POSITIVE / 60 * prevalence, NEGATIVE / 940 * (1 - prevalence)
            chances.append([*ill * tested, *well * tested, *(ill + well) * (1 - tested)])
        everywhere = pl.DataFrame({"site": range(sites)}).join(
            kinds, how="cross", maintain_order="left_right"
        )
        random = np.random.default_rng(1983)
        for _ in range(registers):
            people = random.multinomial(size, chances * (sites // 2)).ravel()
            cells = everywhere.with_columns(people=people).filter(pl.col("people") > 0)
            cells = split_by_groups(with_strata(cells), columns)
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


def test_the_interval_holds_the_truth_only_if_sites_are_corrected_apart(simulate_sites):
    apart, pooled = (
        [row.sensitivity for row in simulate_sites(*SITES["2 of 3,000"], 40, columns)]
        for columns in ({"site": "site"}, {})
    )
    assert held(apart, SENSITIVITY) >= 0.9
    assert held(pooled, SENSITIVITY) <= 0.3


@pytest.mark.slow
@pytest.mark.parametrize("sites", SITES)
def test_the_coverage_with_sites_is_as_the_manual_states(simulate_sites, sites):
    rows = list(simulate_sites(*SITES[sites], 300, {"site": "site"}))
    stated = [row for row in rows if row.sensitivity]
    ours, missed = [row.sensitivity for row in stated], [row.missed for row in stated]
    shares = (
        len(stated) / len(rows),
        *(np.mean([estimate.value for estimate in ours]), held(ours, SENSITIVITY)),
        held(missed, MISSED),
    )
    assert min(held(ours, SENSITIVITY), held(missed, MISSED)) >= 0.925
    tested = "{:.0%} and {:.0%}".format(*SITES[sites][2:])
    line = " | ".join([sites, tested, *(f"{share:.0%}" for share in shares)])
    assert f"| {line} |" in MANUAL.read_text(encoding="utf-8").splitlines()
