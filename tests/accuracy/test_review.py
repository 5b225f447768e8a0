"""Whole reviews of small registers, each worked by hand."""

import json
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook
from pypdf import PdfReader
from pytest import approx  # noqa: PT013
from sklearn.metrics import roc_auc_score

from scoreform.accuracy.assessment import review
from scoreform.accuracy.report import page
from scoreform.accuracy.tables import document, sheets
from scoreform.system.errors import ScoreformError
from tests.accuracy.conftest import HEADER
from tests.support import defined, study_data, text_of

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"

SCORE = """
    questions:
      cough: {ask: Cough}
      thin: {ask: Thin}
      anaemia: {ask: Anaemia, optional: yes}
    points:
      cough: {if: cough, add: 2}
      thin: {if: thin, add: 1}
      anaemia: {if: anaemia, add: 3}
    results:
      test: {from: 2, action: Test.}
      low: {action: Go home.}
    if_undecided: Test.
"""
WITH_A_DRAW = SCORE.replace("Go home.", "Go home., test_anyway: 0.1")
# The answers that give each total.
T0, T1, T2, T3, T0_TO_3 = "no,no,no", "no,yes,no", "yes,no,no", "yes,yes,no", "no,no,"
TESTED = {f"{T3},yes": 30, f"{T3},no": 20, f"{T2},yes": 15, f"{T2},no": 135}
EVERYONE = TESTED | {f"{T1},yes": 4, f"{T1},no": 296, f"{T0},yes": 1, f"{T0},no": 499}


def reviewed(data, score=SCORE, outcome="tb", **options):
    """As JSON, with the page. Every review must also make a workbook."""
    done = review(defined(score), data, outcome, **options)
    assert "Summary" in sheets(done)
    return json.loads(json.dumps(document(done), allow_nan=False)) | {"page": page(done)}


def fates(result):
    return {those["fate"]: those["rows"] for those in result["intake"]["fates"]}


def each(rows, *names):
    return [tuple(row[name] for name in names) if names[1:] else row[names[0]] for row in rows]


def test_each_cut_off_says_who_is_tested_found_and_missed(table):
    result = reviewed(table(EVERYONE))
    assert (result["n"], result["positive"], result["cutoff_in_force"]) == (1000, 50, 2)
    assert each(result["cutoffs"], "from") == [0, 1, 2, 3]
    assert each(result["cutoffs"], "tested") == approx([1, 0.5, 0.2, 0.05])
    assert each(result["cutoffs"], "missed") == approx([0, 0.001, 0.005, 0.02])
    assert each(result["cutoffs"], "sensitivity") == approx([1, 0.98, 0.9, 0.6])
    assert each(result["cutoffs"], "specificity") == approx([0, 499 / 950, 795 / 950, 930 / 950])
    assert each(result["risk_by_value"], "risk") == approx([1 / 500, 4 / 300, 0.1, 0.6])
    assert each(result["risk_by_result"], "label", "n", "positive") == [
        ("Low", 800, 5),
        ("Test", 200, 45),
    ]
    assert not result["cautions"]


@pytest.mark.parametrize(
    ("goal", "cutoff"),
    [
        ({"min_sensitivity": 0.9}, 2),
        ({"min_sensitivity": 0.91}, 1),
        ({"min_sensitivity": 1}, 0),
        ({"max_tests": 200}, 2),
        ({"max_tests": 199}, 3),
        ({"max_tests": 49}, None),
        ({"max_tests": 200, "prevalence": 0.2}, 3),
        ({"risk": 0.01}, 1),
        ({"risk": 0.1}, 2),
        ({"risk": 0.7}, None),
    ],
)
def test_the_cut_off_that_meets_a_goal(table, goal, cutoff):
    assert each(reviewed(table(EVERYONE), **goal)["goals"], "from") == [cutoff]


def test_no_cut_off_is_suggested_unless_one_is_asked_for(table):
    result = reviewed(table(EVERYONE))
    assert (result["goals"], "Youden" in result["page"]) == ([], False)
    # 0.9 + 795 / 950 beats 0.98 + 499 / 950 and 0.6 + 930 / 950.
    assert each(reviewed(table(EVERYONE), youden=True)["goals"], "kind", "from") == [("youden", 2)]


def test_a_range_that_spans_the_cut_off_counts_as_tested_and_is_shown(table):
    result = reviewed(table(EVERYONE | {f"{T0_TO_3},yes": 10, f"{T0_TO_3},no": 990}))
    now = result["in_force"]
    assert (result["n"], result["n_with_range"], result["n_undecided"]) == (2000, 1000, 1000)
    assert (now["tested"], now["undecided"]) == approx((0.6, 0.5))
    assert (now["sensitivity"], now["sensitivity_without_undecided"]) == approx((55 / 60, 45 / 60))
    assert each(result["cutoffs"], "undecided") == approx([0, 0.5, 0.5, 0.5])
    assert result["auroc_without_ranges"] == reviewed(table(EVERYONE))["auroc"]
    assert "falls from 91.7% to 75.0%" in result["page"]


def test_every_row_is_accounted_for_and_none_is_taken_as_negative(table):
    odd = [f"{T0},{tb}" for tb in ("", "not_done", "Indeterminate", "-", "see notes", "2")]
    rows = EVERYONE | dict.fromkeys([*odd, "maybe,no,no,yes", f"{T0}, Positive "], 1)
    result = reviewed(table(rows))
    assert fates(result) == {
        "positive": 51,
        "negative": 950,
        "no_outcome": 2,
        "indeterminate": 1,
        "unreadable": 3,
        "problem": 1,
    }
    assert result["cautions"] == ["3 outcomes could not be read, and cannot be used."]
    assert "see notes" not in result["page"]


@pytest.mark.parametrize(
    ("outcomes", "message"),
    [
        (["1", "2"], "either could mean yes"),
        (["MTB low", "negative"], "neither positive, negative nor blank"),
        (["", "pending"], "No row has an outcome"),
    ],
)
def test_outcomes_that_cannot_be_trusted_are_refused(table, outcomes, message):
    with pytest.raises(ScoreformError, match=message):
        reviewed(table([f"{T0},{outcome}" for outcome in outcomes]))


def test_a_code_that_the_mapping_does_not_list_is_not_negative(table, tmp_path):
    mapping = tmp_path / "map.yaml"
    mapping.write_text("format: 1\ncolumns: {tb: {codes: {1: negative, 2: positive}}}")
    result = reviewed(table([f"{T0},1", f"{T2},2", f"{T0},0"]), mapping=mapping)
    assert fates(result) == {"positive": 1, "negative": 1, "unreadable": 1}


def test_a_column_of_ones_and_blanks_has_no_negatives(table):
    result = reviewed(table({f"{T0},1": 2, f"{T2},1": 5, f"{T0},": 1}), prevalence=0.1)
    assert (result["auroc"], result["in_force"]["specificity"]) == (None, None)
    assert "Nobody has a negative outcome" in result["page"]


def known_values(part, name):
    """Every value of such a key, at any depth."""
    if isinstance(part, list):
        return [value for item in part for value in known_values(item, name)]
    if not isinstance(part, dict):
        return []
    own = [value for key, value in part.items() if key.startswith(name) and value is not None]
    return own + known_values(list(part.values()), name)


@pytest.mark.parametrize(
    "untested",
    [
        {f"{T0},": 800},
        {},
        {f"{T0},": 500, f"{T0_TO_3},no": 300},
        {f"{T0},": 500, f"{T1},no": 296, f"{T1},yes": 4},
    ],
    ids=[
        "low scorers",
        "not in the register",
        "only the undecided are",
        "a lower cut-off was used",
    ],
)
def test_no_sensitivity_is_stated_when_the_lowest_scorers_are_not_tested(table, untested):
    result = reviewed(table(TESTED | untested), by=["thin"], compare=defined(SCORE), risk=0.1)
    for name in "sensitivity", "specificity", "missed", "auroc", "npv", "false_negatives":
        assert known_values(result, name) == []
    assert each(result["goals"], "from") == [None]
    assert result["cautions"][0].startswith("No sensitivity can be stated")
    assert result["risk_by_result"][-1]["risk"] is not None


def test_the_numbers_tested_and_found_are_still_known_then(table):
    result = reviewed(table(TESTED | {f"{T0},": 800}), max_tests=100)
    assert each(result["cutoffs"], "tested") == approx([1, 0.2, 0.05])
    assert each(result["cutoffs"], "found") == [None, approx(0.045), approx(0.03)]
    assert result["goals"][0]["from"] == 3


def test_every_figure_is_corrected_when_low_scorers_are_tested_less_often(table):
    result = reviewed(table(TESTED | {f"{T0},yes": 1, f"{T0},no": 79, f"{T0},": 720}))
    now = result["in_force"]
    # The one positive among 80 of 800 stands for 10.
    assert (now["tested"], now["found"], now["missed"]) == approx((0.2, 0.045, 0.01))
    assert (now["sensitivity"], now["specificity"]) == approx((45 / 55, 790 / 945))
    assert each(result["cutoffs"], "sensitivity") == approx([1, 45 / 55, 30 / 55])
    assert now["sensitivity_ci"][0] < 0.5
    caution, few = result["cautions"]
    assert "rests on 1 positive person among the 80" in few
    assert "10.0% have one below the cut-off, and 100.0% above it" in caution
    assert "97.8%" not in result["page"]  # 45 of 46, uncorrected.


def test_the_correction_gives_begg_and_greenes_own_figures(table):
    """Liver scans (Biometrics 1983): 263 of 429 abnormal and 81 of 221 normal were verified.

    So 231 × 429 / 263 = 376.8 are found, and 27 × 221 / 81 = 73.7 missed.
    """
    abnormal = {f"{T2},yes": 231, f"{T2},no": 32, f"{T2},": 166}
    normal = {f"{T0},yes": 27, f"{T0},no": 54, f"{T0},": 140}
    now = reviewed(table(abnormal | normal))["in_force"]
    assert (now["sensitivity"], now["specificity"]) == approx((0.836, 0.738), abs=5e-4)


def test_the_correction_follows_the_cut_off_by_which_people_were_tested(table):
    low = {f"{T1},yes": 4, f"{T1},no": 296, f"{T0},yes": 1, f"{T0},no": 49, f"{T0},": 450}
    assert reviewed(table(TESTED | low))["in_force"]["sensitivity"] == approx(45 / (45 + 4 + 10))


def test_each_site_is_corrected_by_its_own_share_of_outcomes(table):
    hill = {f"{row},Hill": n for row, n in EVERYONE.items()}
    low = {f"{T0},yes": 1, f"{T0},no": 79, f"{T0},": 720}
    lake = {f"{row},Lake": n for row, n in (TESTED | low).items()}
    groups = reviewed(table(hill | lake, f"{HEADER},site"))["subgroups"]
    assert [group["in_force"]["sensitivity"] for group in groups] == approx([0.9, 45 / 55])


def test_a_few_stray_blanks_are_not_corrected_for(table):
    result = reviewed(table(EVERYONE | {f"{T0},": 6, f"{T1},": 3, f"{T2},": 1}))
    assert (result["is_weighted"], result["in_force"]["sensitivity"]) == (False, 0.9)


@pytest.mark.parametrize(
    ("rows", "why"),
    [
        (TESTED | {f"{T0},yes": 3, f"{T0},no": 1, f"{T0},": 796}, "because they seemed ill"),
        ({f"{T2},yes": 45, f"{T2},": 155, f"{T0},yes": 1, f"{T0},": 799}, "Only positive outcomes"),
    ],
)
def test_no_sensitivity_is_stated_where_a_correction_would_be_a_guess(table, rows, why):
    result = reviewed(table(rows))
    assert known_values(result, "sensitivity") == known_values(result, "missed") == []
    assert why in result["cautions"][0]


def test_a_result_below_the_cut_off_without_any_outcome_withholds_the_sensitivity(table):
    score = SCORE.replace("      low:", "      wait: {action: Come back.}\n      low:")
    score += "    rules: [{if: thin and not cough, result: wait, stop: yes}]\n"
    result = reviewed(table(TESTED | {f"{T0},no": 500, f"{T1},": 300}), score)
    assert result["in_force"]["sensitivity"] is None
    assert "In a large group below the cut-off" in result["cautions"][0]


def test_blank_groups_are_one_group(table):
    rows = {f"{T2},yes,Hill": 10, f"{T0},no,": 6, f"{T0},no, ": 6}
    groups = reviewed(table(rows, f"{HEADER},site"))["subgroups"]
    assert each(groups, "name", "people") == [("(not recorded)", 12), ("Hill", 10)]


def test_people_for_whom_nobody_can_stand_are_named(table):
    (caution, *_) = reviewed(table(EVERYONE | {f"{T0_TO_3},": 40}))["cautions"]
    assert "leave out 40 people" in caution
    assert "40 reach the cut-off" in caution


def drawn(yes, no):
    """800 low scorers: 80 drawn, of whom one is positive, and 3 tested for another reason."""
    low = {f"{T0},yes,{yes}": 1, f"{T0},no,{yes}": 79, f"{T0},yes,{no}": 3, f"{T0},,{no}": 717}
    return {f"{row},{no}": times for row, times in TESTED.items()} | low


@pytest.mark.parametrize(
    ("column", "yes", "no"), [("test_anyway", "yes", "no"), ("draw", 999, 1000)]
)
def test_those_drawn_at_random_stand_for_all_low_scorers(table, column, yes, no):
    result = reviewed(table(drawn(yes, no), f"{HEADER},{column}"), WITH_A_DRAW)
    now = result["in_force"]
    assert (now["tested"], now["missed"], now["sensitivity"]) == approx((0.2, 0.01, 45 / 55))
    assert now["sensitivity_ci"][0] < 0.5  # One of 80 could well be 5 of 80.
    assert {"fate": "not_drawn", "rows": 3, "positive": 3} in result["intake"]["fates"]
    assert [caution[:26] for caution in result["cautions"]] == ["The number missed rests on"]


def test_the_draw_is_not_needed_where_everyone_has_an_outcome(table):
    rows = {f"{row},{'yes' if row == f'{T0},no' else 'no'}": n for row, n in EVERYONE.items()}
    result = reviewed(table(rows, f"{HEADER},test_anyway"), WITH_A_DRAW)
    assert (result["n"], result["is_weighted"]) == (1000, False)


def test_the_weights_follow_the_stored_result_when_another_cut_off_is_reviewed(table):
    rows = {
        f"{row},{'low' if row.startswith(T0) else 'test'}": n
        for row, n in drawn("yes", "no").items()
    }
    raised = WITH_A_DRAW.replace("from: 2", "from: 3")
    result = reviewed(table(rows, f"{HEADER},test_anyway,result"), raised)
    assert result["in_force"]["sensitivity"] == approx(30 / 55)


def test_a_draw_that_does_not_fit_the_score_is_refused(table):
    rows = EVERYONE.keys() - {f"{T2},no"}
    data = table([*(f"{row},no" for row in rows), f"{T2},no,yes"], f"{HEADER},test_anyway")
    with pytest.raises(ScoreformError, match="do not fit this score's results"):
        reviewed(data, WITH_A_DRAW)


def test_a_lab_file_is_joined_on_the_id(table):
    people = ["A1", "A2", "A3", "A4", "A5", "A6", "007", ""]
    register = table(
        [*(f"{T0},{id},no" for id in people), f"{T1},A6,no", f"{T2},A1,yes"],
        "cough,thin,anaemia,client_id,practice",
    )
    results = [
        *(" a1 ,no,positive,", "A1,no,not_done,"),
        *("A2,no,negative,", "A2,yes,positive,", "A2,no,positive,rejected"),
        *("A3,no,negative,", "A3,no,positive,"),
        *("A4,no,indeterminate,", "A6,no,positive,", "7,no,positive,", ",no,positive,"),
    ]
    header = (
        "follow_up-client_id,follow_up-practice,follow_up-lab_result,ReviewState,meta-instanceID"
    )
    lab = table([f"{row},uuid:1" for row in results], header, "lab.csv")
    result = reviewed(register, outcome="lab_result", lab=lab)
    assert fates(result) == {
        "positive": 1,
        "negative": 1,
        "conflicting": 1,
        "indeterminate": 1,
        "no_outcome": 3,
        "repeated_id": 2,
        "practice": 1,
    }
    assert result["intake"]["duplicate_ids"] == 1
    assert result["intake"]["lab"] == {
        "rows": 11,
        "set_aside": 2,
        "without_id": 1,
        "duplicate_ids": 2,
        "matched_ids": 5,
        "unmatched_ids": 1,
        "unmatched_positive": 1,
        "unmatched_but_for_zeros": 1,
        "unmatched_but_for_spelling": 0,
        "other_site": 0,
        "other_site_positive": 0,
        "before_visit": 0,
        "before_visit_positive": 0,
        "days_before": 0,
        "dates_not_compared": 5,
        "site_is_laboratory": False,
    }


def test_a_lab_file_of_other_people_is_refused(table):
    register = table([f"{T0},1"], "cough,thin,anaemia,client_id")
    with pytest.raises(ScoreformError, match="None of its IDs"):
        reviewed(register, lab=table(["2,yes"], "client_id,tb", "lab.csv"))


def test_a_practice_column_that_cannot_be_read_is_refused(table):
    with pytest.raises(ScoreformError, match="marks practice records"):
        reviewed(table([f"{T0},no,oui"], f"{HEADER},practice"))


def test_each_site_has_its_own_figures_and_small_groups_are_pooled(table):
    rows = {f"{row},<b>Hill": n for row, n in EVERYONE.items()}
    rows |= {f"{row},Lake": n for row, n in TESTED.items()} | {f"{T0},, lake": 50}
    rows |= {f"{T0},no,Mrs Banda": 1, f"{T0},,Town": 10}
    result = reviewed(table(rows, f"{HEADER},Site"))
    assert [
        (g["name"], g["people"], g["in_force"]["sensitivity"]) for g in result["subgroups"]
    ] == [
        ("(smaller groups together)", 1, None),
        ("<b>Hill", 1000, 0.9),
        ("Lake", 250, None),
        ("Town", 10, None),
    ]
    in_full = reviewed(table(rows, f"{HEADER},Site"), by=["site"])["subgroups"]
    assert each(in_full[1]["cutoffs"], "sensitivity") == approx([1, 0.98, 0.9, 0.6])
    assert "Banda" not in result["page"]
    assert "<b>Hill" not in result["page"]


def test_grouping_by_the_id_is_refused(table):
    with pytest.raises(ScoreformError, match="IDs in the report"):
        reviewed(table([f"{T0},no,1"], f"{HEADER},client_id"), by=["Client ID"])


TREE = """
    questions:
      cough: {ask: Cough}
      thin: {ask: Thin}
    rules:
      - {if: cough and thin, result: urgent}
      - {if: cough, result: test}
    results:
      urgent: {action: Refer.}
      test: {action: Test.}
      low: {action: Go home.}
"""


def test_a_tree_is_reviewed_by_its_results(table):
    result = reviewed(table(EVERYONE), TREE)
    assert (result["scale"], result["cutoff_in_force"]) == ("result", 1)
    assert each(result["cutoffs"], "label", "sensitivity") == [
        ("Low or above", 1),
        ("Test or above", 0.9),
        ("Urgent or above", 0.6),
    ]
    assert reviewed(table(EVERYONE), TREE, tested_from="urgent")["in_force"]["sensitivity"] == 0.6


def test_two_scores_are_compared_on_the_people_whom_both_apply_to(table):
    other = TREE + "    applies_if: cough or not thin\n    if_not_applicable: Ask a nurse.\n"
    pair = reviewed(table(EVERYONE), compare=defined(other))["comparison"]
    assert (pair["n"], pair["theirs"]["sensitivity"]) == (700, approx(45 / 46))
    assert pair["difference"]["auroc"] == 0  # Without a total of 1, they rank people alike.


def test_someone_whom_a_rule_stops_counts_as_the_rule_says_at_every_cut_off(table):
    score = SCORE + "    rules: [{if: cough, result: test, stop: yes}]\n"
    result = reviewed(table(EVERYONE), score)
    assert result["n_without_value"] == 200
    assert each(result["cutoffs"], "from", "sensitivity") == [(0, 1), (1, 0.98), (2, 0.9)]


def test_a_score_on_which_low_totals_are_the_danger_is_not_read_upside_down(table):
    score = SCORE.replace("add: ", "add: -").replace("from: 2", "if: total <= -2")
    result = reviewed(table(EVERYONE), score)
    assert (result["scale"], result["in_force"]["sensitivity"]) == ("result", 0.9)
    assert result["auroc"] == approx((0.9 + 795 / 950) / 2)


CONTINUOUS = """
    questions:
      x: {ask: X, range: -9 to 9, optional: yes}
    points:
      x: {add: x}
    probability: logistic(total)
    results:
      test: {if: probability >= 0.36, action: Test.}
      low: {action: Go home.}
    if_undecided: Test.
"""
WITHOUT_PROBABILITY = CONTINUOUS.replace("    probability: logistic(total)\n", "").replace(
    "probability", "total"
)


@pytest.mark.parametrize("score", [CONTINUOUS, WITHOUT_PROBABILITY])
def test_a_continuous_score_has_few_cut_offs_and_an_exact_auroc(table, score):
    random = np.random.default_rng(3)
    x = random.normal(-1, 1.5, 3000).round(6)
    tb = random.random(3000) < 1 / (1 + np.exp(-x))
    rows = {f"{a:.6f},{b}": 1 for a, b in zip(x, tb, strict=True)} | {",no": 5}
    result = reviewed(table(rows, "x,tb"), score, min_sensitivity=0.9)
    assert 8 < len(result["cutoffs"]) < 25
    assert (result["cutoff_in_force"], result["n_without_value"]) == (0.36, 5)
    assert result["auroc"] == approx(roc_auc_score(tb, x), abs=1e-4)
    assert sum(each(result["risk_by_value"], "n")) == result["n"]
    (meeting,) = (c for c in result["cutoffs"] if c["from"] == result["goals"][0]["from"])
    assert 0.9 <= meeting["sensitivity"] < 0.905
    if score == CONTINUOUS:
        assert result["calibration"]["slope"] == approx(1, abs=0.15)


ANY_ROW = st.tuples(
    st.sampled_from([T0, T1, T2, T3, T0_TO_3, "yes,no,", ",no,no"]),
    st.sampled_from(["yes", "no", "no", ""]),
    st.integers(0, 1999).map(str),
).map(",".join)
WITH_PROBABILITY = WITH_A_DRAW + "    probability: total / 6\n"


@pytest.mark.slow
@settings(max_examples=25)
@given(
    rows=st.dictionaries(ANY_ROW, st.integers(1, 12), max_size=8),
    score=st.sampled_from([SCORE, WITH_PROBABILITY, TREE]),
    prevalence=st.sampled_from([None, 0.02]),
)
def test_any_small_register_gives_a_report_or_a_reason(tmp_path_factory, rows, score, prevalence):
    data = tmp_path_factory.mktemp("any") / "register.csv"
    data.write_text(f"{HEADER},draw\n" + "".join(f"{row}\n" * n for row, n in rows.items()))
    options = {"by": ["thin"], "compare": defined(TREE), "risk": 0.1, "max_tests": 500}
    try:
        result = reviewed(data, score, prevalence=prevalence, **options)
    except ScoreformError:
        return
    assert sum(fates(result).values()) == sum(rows.values())
    for name in "sensitivity_ci", "specificity_ci", "tested_ci", "found_ci", "ppv_ci":
        assert all(-1e-9 <= low <= high <= 1 + 1e-9 for low, high in known_values(result, name))


TOTALS = st.sampled_from([T0, T1, T2, T3, T0_TO_3, "no,no,yes", "yes,no,yes", "yes,yes,"])
POSITIVE_NEGATIVE_BLANK = st.tuples(*[st.sampled_from([0, 0, 1, 2, 7, 60])] * 3)


@pytest.mark.slow
@settings(max_examples=50, deadline=None)
@given(
    levels=st.dictionaries(TOTALS, POSITIVE_NEGATIVE_BLANK, min_size=2),
    prevalence=st.sampled_from([None, None, 0.1]),
)
@example({T0: (0, 0, 60), T2: (0, 7, 0), T3: (7, 7, 7)}, None)
@example({T0: (0, 0, 2), T1: (1, 60, 0), T3: (7, 7, 0)}, None)
def test_a_higher_cut_off_never_finds_more(tmp_path_factory, levels, prevalence):
    lines = (
        f"{answers},{outcome}\n" * people
        for answers, counts in levels.items()
        for outcome, people in zip(("yes", "no", ""), counts, strict=True)
    )
    assume(any(positive or negative for positive, negative, _ in levels.values()))
    data = tmp_path_factory.mktemp("any") / "register.csv"
    data.write_text(f"{HEADER}\n{''.join(lines)}")
    rows = review(defined(SCORE), data, "tb", prevalence=prevalence).overall.cutoffs
    for name, sign in ("tested", 1), ("found", 1), ("sensitivity", 1), ("missed", -1):
        known = [sign * figure.value for row in rows if (figure := getattr(row, name))]
        assert all(lower >= higher - 1e-12 for lower, higher in pairwise(known)), name
    assert all(row.found.value <= row.tested.value + 1e-12 for row in rows if row.found)


def test_baiks_raw_data_give_the_published_counts():
    data, mapping = study_data("baik-south-africa-raw.csv"), EXAMPLES / "baik-raw-mapping.yaml"
    found = review("tb-empiric-baik", data, "tb", mapping=mapping, prevalence=0.1).overall
    levels = found.risk_by_value
    assert [level.positive for level in levels] == [6, 34, 62, 109, 144, 136, 126, 61, 23, 1]
    assert [level.n - level.positive for level in levels] == [
        63,
        171,
        185,
        123,
        89,
        43,
        17,
        12,
        2,
        0,
    ]
    assert found.auroc.value == approx(0.8011, abs=5e-5)
    assert levels[0].likelihood_ratio.value == approx(0.096, abs=5e-4)


@pytest.fixture
def accuracy(cli, tmp_path):
    (tmp_path / "score.yaml").write_text(text_of(SCORE))
    return lambda data, *options: cli("accuracy", "score.yaml", data, "--outcome", "tb", *options)


def test_the_command_writes_a_page_a_pdf_and_a_workbook_without_any_id(accuracy, table, tmp_path):
    people = [row for row, times in EVERYONE.items() for _ in range(times)]
    data = table([f"{row},SECRET{n % 990}" for n, row in enumerate(people)], f"{HEADER},client_id")
    run = accuracy(data, "--json", "--prevalence", "10%", "--min-sensitivity", "0.95")
    assert (run.status, run.json["n"], run.json["intake"]["duplicate_ids"]) == (0, 1000, 10)
    assert run.json["auroc_ci"][0] < run.json["auroc"] < run.json["auroc_ci"][1]

    html, pdf, xlsx = (tmp_path / name for name in run.json["files"])
    book = {sheet.title: list(sheet.values) for sheet in load_workbook(xlsx)}
    printed = "".join(page.extract_text() for page in PdfReader(pdf).pages)
    assert "SECRET" not in f"{run.out}{html.read_text(encoding='utf-8')}{printed}{book}"
    assert "Of every 1,000 people" in printed
    header, *rows = book["Cut-offs"]
    assert [row[header.index("sensitivity")] for row in rows] == [1, 0.98, 0.9, 0.6]


def test_the_command_fails_when_it_cannot_say_who_is_missed(accuracy, table):
    run = accuracy(table(TESTED | {f"{T0},": 800}))
    assert run.status == 1
    assert "No sensitivity can be stated" in run.out


@pytest.mark.parametrize("share", ["10", "0", "nan", "a tenth"])
def test_a_share_that_could_mean_something_else_is_wrong_usage(accuracy, table, share):
    assert accuracy(table(EVERYONE), "--prevalence", share).status == 2


def test_an_edited_report_is_not_overwritten(accuracy, table, tmp_path):
    accuracy(table(EVERYONE), "--out", "out")
    (tmp_path / "out" / "cut-off-review.xlsx").write_text("My notes")
    before = {file: file.read_bytes() for file in (tmp_path / "out").iterdir()}
    assert accuracy(table(EVERYONE), "--out", "out", "--risk", "1%").status == 1
    assert {file: file.read_bytes() for file in (tmp_path / "out").iterdir()} == before


def test_a_file_in_the_way_is_refused_before_the_data_are_read(accuracy, tmp_path):
    (tmp_path / "cut-off-review.pdf").write_text("My notes")
    assert "cut-off-review.pdf: This file was edited" in accuracy("absent.csv", "--out", ".").err


def test_a_review_does_not_take_the_place_of_a_build(accuracy, table, tmp_path):
    (tmp_path / "manifest.json").write_text("{}")
    assert "not a review's" in accuracy(table(EVERYONE), "--out", ".").err


def test_a_name_that_the_fonts_lack_costs_only_the_pdf(accuracy, table):
    data = table({f"{row},北京": n for row, n in EVERYONE.items()}, f"{HEADER},site")
    run = accuracy(data, "--by", "site", "--json")
    assert [Path(name).suffix for name in run.json["files"]] == [".html", ".xlsx"]
    assert "There is no PDF" in run.err
