"""The review speaks in the score's own terms, and warns where the data do not fit them."""

import re

import pytest
from pytest import approx  # noqa: PT013

from scoreform import ScoreformError, api
from scoreform.accuracy.report import page
from scoreform.releasing.release import prepare
from tests.accuracy.conftest import HEADER
from tests.accuracy.test_review import EVERYONE, SCORE, T0, T2, T3, each, fates, reviewed
from tests.support import defined, text_of

TREATING = SCORE.replace("action: Test.", "action: Start treatment.")
TOLD = (
    TREATING
    + """\
    not_for: Children.
    review:
      words: {test: treated}
      cautions: [{from: 3, say: A cough alone is then ignored.}, {say: Never skip the X-ray.}]
"""
)


def read(html):
    return " ".join(re.sub(r"<style.*?</style>|<[^>]*>", " ", html, flags=re.DOTALL).split())


def test_the_page_uses_the_scores_own_word_and_says_what_it_is_not_for(table):
    result = reviewed(table(EVERYONE), TOLD, max_tests=100, risk=0.1)
    text = read(result["page"])
    assert (result["word"], result["not_for"]) == ("treated", "Children.")
    for expected in "Not for: Children.", "200 are treated", "Start treatment.":
        assert expected in text
    assert not re.search(r"\b(tested|tests|referred|spared)\b", text.replace("max-tests", ""))


def test_no_action_is_claimed_for_a_score_without_a_word(table):
    result = reviewed(table(EVERYONE), TREATING)
    assert "200 are flagged" in read(result["page"])
    assert reviewed(table(EVERYONE), TOLD, tested_from="low")["word"] == "flagged"


def test_a_caution_stands_beside_the_cut_offs_that_it_is_about(table, cli, tmp_path):
    said = "A cough alone is then ignored."
    result = reviewed(data := table(EVERYONE), TOLD, max_tests=100, min_sensitivity=0.9)
    assert each(result["cutoffs"], "caution") == [None, None, None, said]
    assert each(result["goals"], "from", "caution") == [(2, None), (3, said)]
    assert (result["cautions"], result["cutoff_cautions"]) == ([], ["Never skip the X-ray."])
    assert "3 or more !" in read(result["page"])
    assert said in reviewed(data, TOLD.replace("from: 2", "from: 3"))["cautions"][0]

    (tmp_path / "score.yaml").write_text(text_of(TOLD))
    printed = cli("accuracy", "score.yaml", data, "--outcome", "tb").out
    for expected in "Not for: Children.", "Treated", "3 or more !", said, "Never skip the X-ray.":
        assert expected in printed


def test_what_the_review_is_told_is_not_fingerprinted():
    without = TOLD.partition("    review:")[0]
    assert prepare(defined(TOLD)).fingerprint == prepare(defined(without)).fingerprint


@pytest.mark.parametrize(
    ("told", "message"),
    [
        ("{words: {tset: treated}}", "no result 'tset'"),
        ("{not_for: old}", "no result 'old'"),
        ("{prevalence: 10}", "between 0 and 1"),
        ("{classifications: {fever: {prevalence: 0.1}}}", "no classification 'fever'"),
    ],
)
def test_a_slip_in_it_is_refused(told, message):
    with pytest.raises(ScoreformError, match=message):
        defined(f"{SCORE}    review: {told}\n")


@pytest.fixture
def adapted(tmp_path, table):
    def review(change):
        (tmp_path / "base.yaml").write_text(text_of(TOLD))
        keys = "format: 1\nid: ours\nversion: 1\nadapts: base.yaml\n"
        (tmp_path / "ours.yaml").write_text(f"{keys}changes: [{{{change}, why: Made up.}}]")
        return api.accuracy(tmp_path / "ours.yaml", table(EVERYONE), "tb")

    return review


def test_an_adaptation_of_the_cut_off_keeps_the_word_and_meets_the_caution(adapted):
    found = adapted("set: results.test.from, was: 2, to: 3")
    assert found.scale.terms.word == "treated"
    assert "A cough alone" in found.cautions[0]


def test_an_adaptation_of_the_action_loses_the_word(adapted):
    found = adapted("set: results.test.action, was: Start treatment., to: Refer.")
    assert found.scale.terms.word == "flagged"


def test_with_other_points_a_caution_is_not_tied_to_a_total(adapted):
    found = adapted("set: points.thin.add, was: 1, to: 4")
    assert not any(row.caution for row in found.overall.cutoffs)
    assert "with other points: A cough alone is then ignored." in page(found)


def test_a_visit_keeps_the_terms_of_a_score_that_it_uses(table, tmp_path):
    (tmp_path / "base.yaml").write_text(text_of(TOLD))
    (tmp_path / "visit.yaml").write_text(text_of("classifications: {lungs: {use: base.yaml}}"))
    found = api.accuracy(tmp_path / "visit.yaml", table(EVERYONE), "tb")
    assert found.scale.terms.word == "treated"
    assert found.at(3).caution == "A cough alone is then ignored."


CHILD = {
    "danger_sign": "no",
    "age": "1",
    "rapid_test": "not_done",
    "hiv": "no",
    **dict.fromkeys(["severe_malnutrition", "symptoms_persist", "tb_contact", "lethargy"], "no"),
    **dict.fromkeys(["cough_over_two_weeks", "fever_over_two_weeks", "weight_loss"], "no"),
    **dict.fromkeys(["haemoptysis", "night_sweats", "swollen_nodes"], "no"),
    "tachycardia": "no",
    "tachypnoea": "no",
    "tb": "no",
}


def child(**answers):
    return ",".join((CHILD | answers).values())


@pytest.mark.parametrize("score", ["tb-child-who-b", "tb-child-who-b@1"])
def test_a_child_who_is_too_old_for_the_score_is_not_missed(table, score):
    rows = {child(tb_contact="yes", tb="yes"): 9, child(tb="yes"): 1, child(): 40}
    found = api.accuracy(
        score, table(rows | {child(age="12", tb="yes"): 10}, ",".join(CHILD)), "tb"
    )
    assert (found.overall.people, found.overall.in_force.sensitivity.value) == (50, approx(0.9))
    assert found.intake.left_out == "10 not applicable"
    assert "Too old" not in page(found)


def test_a_child_whom_a_rule_leaves_undecided_is_so_in_the_table_too(table):
    ill = {"fever_over_two_weeks": "yes", "lethargy": "yes", "tb": "yes"}
    rows = {child(**ill): 3, child(**ill, age="4", hiv=""): 1, child(): 6}
    found = api.accuracy("tb-child-who-b", table(rows, ",".join(CHILD)), "tb")
    for row in found.overall.in_force, found.at(14):
        assert (row.undecided, row.sensitivity_without_undecided) == approx((0.1, 0.75))


def test_nobody_is_missed_by_a_compared_score_that_is_not_meant_for_them(table):
    other = (
        SCORE.replace("      low:", "      outside: {action: Ask a nurse.}\n      low:")
        + "    rules: [{if: thin and not cough, result: outside, stop: yes}]\n"
        + "    review: {not_for: outside}\n"
    )
    assert fates(reviewed(table(EVERYONE), other))["not_applicable"] == 300
    pair = reviewed(table(EVERYONE), compare=defined(other))["comparison"]
    assert (pair["n"], pair["theirs"]["sensitivity"]) == (700, approx(45 / 46))


def circular(result):
    return re.findall(r"own answer '(\w+)'", " ".join(result["cautions"]))


def test_it_warns_when_the_outcome_is_one_of_the_scores_answers(table, tmp_path):
    assert circular(reviewed(table([f"{T0},no", f"{T2},no"]), outcome="cough")) == ["cough"]

    (mapping := tmp_path / "map.yaml").write_text(
        "format: 1\ncolumns: {anaemia: {cases: [{if: hb < 8, value: 1}, {value: 0}]},"
        " tb: {from: hb, codes: {7: positive, 12: negative}}}"
    )
    data = table(["no,no,7", "no,no,12"], "cough,thin,hb")
    assert circular(reviewed(data, mapping=mapping)) == ["anaemia"]


def test_it_warns_when_the_lab_file_is_a_copy_of_an_answer(table):
    people = [(n, "yes" if n % 4 == 0 else "no") for n in range(40)]
    data = table([f"{cough},no,no,{n}" for n, cough in people], "cough,thin,anaemia,client_id")
    lab = table([f"{n},{cough}" for n, cough in people], "client_id,tb", "lab.csv")
    assert circular(reviewed(data, lab=lab)) == ["cough"]


def test_it_warns_when_an_answer_is_one_of_the_tests_behind_the_outcome(table):
    assert circular(reviewed(table(EVERYONE | {"no,no,yes,yes": 25}))) == ["anaemia"]
    assert not circular(reviewed(table(EVERYONE | {"no,no,yes,yes": 25, "no,no,yes,no": 5})))


WITH_A_SETTING = (
    SCORE
    + """\
    settings: {prevalence: {value: 0.2, range: 0.01 to 0.5}}
    probability: prevalence * total / 6
"""
)


@pytest.mark.parametrize(
    ("score", "stated", "caution"),
    [
        (WITH_A_SETTING, None, "set for a prevalence of 20.0%, but 5.0% of these people"),
        (WITH_A_SETTING, 0.5, "20.0%, but the stated prevalence is 50.0%"),
        (WITH_A_SETTING, 0.25, None),
        (f"{SCORE}    review: {{prevalence: 0.01}}\n", None, "made for a prevalence of 1.0%"),
        (f"{SCORE}    review: {{prevalence: 0.07}}\n", None, None),
        # The totals add up to 300 + 2 × 150 + 3 × 50 = 750.
        (f"{SCORE}    probability: total / 6\n", None, "probabilities average 12.5%, but 5.0%"),
    ],
)
def test_it_warns_when_the_prevalence_is_far_from_the_scores(table, score, stated, caution):
    found = reviewed(table(EVERYONE), score, prevalence=stated)["cautions"]
    assert [caution in text for text in found] == ([True] if caution else [])


def test_a_prevalence_that_could_be_chance_gets_no_warning(table):
    data = table({f"{T3},yes": 2, f"{T0},no": 3}, HEADER)
    assert "prevalence" not in " ".join(reviewed(data, WITH_A_SETTING)["cautions"])
