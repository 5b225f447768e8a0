"""Registers whose sites test low scorers at different rates, each worked by hand."""

from itertools import pairwise

import pytest
from pytest import approx  # noqa: PT013

from scoreform.adapting.people import Patients, compare_people
from tests.accuracy.conftest import HEADER
from tests.accuracy.test_review import SCORE, T0, T2, T3, each, reviewed
from tests.support import defined

WITH_SITE = f"{HEADER},site"


def site(name, high, low):
    """`high` and `low` are the people who are positive, negative and without an outcome."""
    return {
        f"{total},{outcome},{name}": people
        for total, counts in ((T2, high), (T0, low))
        for outcome, people in zip(("yes", "no", ""), counts, strict=True)
    }


def sites(number, high, low, name):
    return {k: n for i in range(number) for k, n in site(f"{name}{i}", high, low).items()}


# A finds 20 and misses 4 * 1.25 = 5. B finds 60 and misses 5 * 10 = 50.
A, B = site("A", (20, 180, 0), (4, 396, 100)), site("B", (60, 140, 0), (5, 45, 450))


@pytest.mark.parametrize(("column", "by"), [("site", None), ("site", ()), ("ward", ["ward"])])
def test_the_headline_is_the_sum_of_the_groups(table, column, by):
    result = reviewed(table(A | B, f"{HEADER},{column}"), by=by)
    assert result["in_force"]["sensitivity"] == approx(80 / 135)
    assert result["in_force"]["missed"] == approx(55 / 1400)
    own = each(each(result["subgroups"], "in_force"), "sensitivity")
    assert own == approx([] if by == () else [20 / 25, 60 / 110])
    assert f"differs by '{column}'" in result["cautions"][0]


def test_a_site_is_one_site_in_any_spelling(table):
    rows = A | site("B", (60, 140, 0), (5, 45, 0)) | site(" b", (0, 0, 0), (0, 0, 450))
    assert reviewed(table(rows, WITH_SITE))["in_force"]["sensitivity"] == approx(80 / 135)


def test_a_higher_cut_off_never_finds_more(table):
    rows = A | B | {f"{T3},yes,B": 3, f"{T3},,B": 9, f"{T3},no,A": 20}
    cutoffs = reviewed(table(rows, WITH_SITE))["cutoffs"]
    for figure in "found", "sensitivity":
        assert all(low >= high for low, high in pairwise(each(cutoffs, figure)))


@pytest.mark.parametrize(
    "untested", [site("B", (60, 140, 0), (0, 0, 500)), site("B", (0, 0, 200), (5, 395, 100))]
)
def test_no_site_stands_for_a_large_one_without_outcomes(table, untested):
    result = reviewed(table(A | untested, WITH_SITE))
    assert (result["in_force"]["sensitivity"], result["auroc"]) == (None, None)
    assert result["cautions"][0].startswith("No sensitivity can be stated. The share with an")
    assert each(each(result["subgroups"], "in_force"), "sensitivity") == [approx(0.8), None]


def test_a_few_people_without_outcomes_join_the_site_that_tests_least(table):
    result = reviewed(table(A | B | site("C", (0, 0, 0), (0, 0, 30)), WITH_SITE))
    assert result["in_force"]["sensitivity"] == approx(80 / (80 + 5 + 5 * 530 / 50))


def test_tiny_sites_that_test_alike_are_pooled(table):
    # 100 of their 400 low scorers have an outcome, so the 10 who are positive stand for 40.
    rows = sites(10, (3, 0, 0), (1, 0, 1), "p") | sites(90, (0, 1, 0), (0, 1, 1), "q")
    rows |= sites(100, (0, 1, 0), (0, 0, 2), "r")
    assert reviewed(table(rows, WITH_SITE))["in_force"]["sensitivity"] == approx(30 / 70)
    assert reviewed(table(rows | A, WITH_SITE))["in_force"]["sensitivity"] == approx(50 / 95)


def test_tiny_sites_that_test_unalike_give_no_sensitivity(table):
    rows = sites(50, (1, 1, 0), (1, 4, 0), "p") | sites(50, (1, 1, 0), (0, 0, 5), "q")
    result = reviewed(table(rows, WITH_SITE))
    assert result["in_force"]["sensitivity"] is None
    assert "differs by 'site', and 250 people" in result["cautions"][0]


def test_a_site_that_records_only_positives_gives_no_sensitivity(table):
    result = reviewed(table(A | site("B", (30, 0, 170), (10, 0, 490)), WITH_SITE))
    assert (result["in_force"]["sensitivity"], result["in_force"]["found"]) == (None, None)
    assert "nearly every outcome is positive" in result["cautions"][0]


def test_a_subgroup_that_follows_from_the_outcome_gives_no_sensitivity(table):
    rows = site("yes", (60, 0, 0), (12, 0, 0)) | site("no", (0, 140, 0), (0, 188, 800))
    result = reviewed(table(rows, f"{HEADER},treated"), by=["treated"])
    assert result["in_force"]["sensitivity"] is None
    assert "differs by 'treated'" in result["cautions"][0]


def test_a_comparison_says_each_caution_once_and_for_which_score(table):
    data = table(A | B | {f"{T3},yes,A": 50, f"{T3},no,A": 50}, WITH_SITE)
    raised = defined(SCORE.replace("from: 2", "from: 3"))
    people, _ = compare_people(defined(SCORE), raised, Patients(data, outcome="tb"))
    assert people.before.accuracy.in_force.sensitivity.value == approx(130 / 185)
    by_site, by_score = people.cautions
    assert by_site.startswith("Among people with a like score")
    # Below the cut-off, 450 of 1,000 have an outcome, and then 850 of 1,400.
    assert by_score.startswith("Was: Outcomes are rarer at some scores than at others: 45.0% ")
    assert "Now: Outcomes are rarer at some scores than at others: 60.7% " in by_score
    assert by_score.count("Every figure is corrected") == 1
