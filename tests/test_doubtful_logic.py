"""Definitions that load, but would give a wrong answer that their author did not mean."""

import pytest

from scoreform import ScoreformError, api
from scoreform.crosstest.paper.check import check_paper
from scoreform.definition.library import library_ids
from scoreform.program.answers import parse_answers
from scoreform.releasing.release import prepare
from scoreform.targets.paper.documents import print_documents
from tests.support import MADE_UP, defined


def banded(question, low, high):
    return defined(f"""
        questions:
          x: {{ask: Reading, range: 0 to 100, {question}}}
        points:
          x: {{cases: [{{if: "{high}", add: 2}}, {{if: "{low}", add: 1}}]}}
        results:
          high: {{from: 1, action: Refer.}}
          low: {{action: Review.}}
    """)


def remarks(body, about):
    return [remark for remark in api.check(defined(body)).remarks if about in remark]


@pytest.mark.parametrize(
    ("question", "low", "high", "gap"),
    [
        ("decimals: 1", "38.1 <= x <= 39.0", "x >= 39.1", "39 and 39.1"),
        ("", "40 <= x <= 64", "65 <= x", "64 and 65"),
        ("", "not x > 9.9", "x >= 10", "9.9 and 10"),
    ],
)
def test_published_bands_with_a_gap_are_refused_but_still_load(question, low, high, gap):
    score = banded(question, low, high)
    with pytest.raises(ScoreformError, match=f"between {gap} fits neither band"):
        api.check(score)


@pytest.mark.parametrize(
    ("question", "low", "high"),
    [
        ("whole: yes", "40 <= x <= 64", "x >= 65"),
        ("decimals: 1", "38 < x <= 39", "x > 39"),
        ("decimals: 1", "x <= 3", "x >= 4"),
        ("", "x <= 35", "x >= 39"),
    ],
)
def test_bands_that_meet_or_leave_a_normal_range_pass(question, low, high):
    assert api.check(banded(question, low, high)).id == "made-up"


def test_a_gap_between_results_is_refused():
    score = defined("""
        questions: {hb: {ask: Haemoglobin, range: 2 to 22}}
        results:
          moderate: {if: hb <= 9.9, action: Refer.}
          mild: {if: 10 <= hb < 11, action: Give iron.}
          none: {action: Review.}
    """)
    with pytest.raises(ScoreformError, match=r"results\.mild.*between 9\.9 and 10"):
        api.check(score)


def test_an_unknown_allergy_is_not_taken_for_none():
    score = defined("""
        questions: {pus: {ask: Pus}, allergy: {ask: Allergy, optional: yes}}
        classifications:
          tablets:
            applies_if: not allergy
            results: {give: {if: pus, action: Give tablets.}, none: {}}
    """)
    with pytest.raises(ScoreformError, match="With 'allergy' unknown, its actions would be given"):
        api.check(score)


VISIT = """
    questions: {fits: {ask: Convulsions, optional: %s}, cough: {ask: Cough}}
    classifications:
      danger:
        results: {refer: {if: fits, action: Refer.}, none: {}}
        if_undecided: Ask a clinician.
      breathing:
        applies_if: result.danger is none
        results: {treat: {if: cough, action: Give syrup.}, none: {}}
"""
EXAMPLE = """
    examples:
      - {case: Unsure, given: {fits: unknown, cough: yes}, expect: {results: {breathing: treat}}}
"""


def test_a_part_that_applies_when_unknown_is_named_until_an_example_shows_it():
    assert len(remarks(VISIT % "yes", "'applies_if: result.danger is none' can be unknown")) == 1
    assert remarks(VISIT % "yes" + EXAMPLE, "can be unknown") == []
    assert remarks(VISIT % "no", "can be unknown") == []


@pytest.mark.parametrize(("first", "second", "named"), [("yellow", "red", 1), ("red", "yellow", 0)])
def test_a_mild_result_above_a_red_one_is_named(first, second, named):
    body = f"""
        questions: {{a: {{ask: Cough}}, b: {{ask: Convulsions}}}}
        results:
          one: {{if: a, colour: {first}, action: Give syrup.}}
          other: {{if: b, colour: {second}, action: Refer.}}
          low: {{colour: green, action: Review.}}
    """
    assert len(remarks(body, "stands above the red result")) == named


@pytest.mark.parametrize(
    ("whole", "test", "named"), [("no", "> 60", 1), ("yes", "> 60", 0), ("no", ">= 60", 0)]
)
def test_an_age_that_a_date_of_birth_decides_differently_is_named(whole, test, named):
    body = f"""
        questions:
          age: {{ask: Age, unit: years, range: 0 to 120, from_birth_date: years, whole: {whole}}}
        results: {{high: {{if: age {test}, action: Treat.}}, low: {{action: Review.}}}}
    """
    assert len(remarks(body, "A typed 60.5 and a date of birth")) == named


@pytest.mark.parametrize("score", library_ids())
def test_no_library_score_has_doubtful_logic_or_a_chain_too_long_for_enketo(score):
    assert [r for r in api.check(score).remarks if not r.startswith("An example of the base")] == []


def test_the_card_says_that_a_missing_line_may_decide_by_itself():
    release = prepare(MADE_UP / "early-warning.yaml")
    (english,), program = release.localisations, release.definition.program
    files = print_documents(english, release.fingerprint)
    sentence = f'<span class="rule">{english.say("paper.missing_line")}</span>'.encode()
    patient, _ = parse_answers(
        program.questions, {"breaths": "16", "pulse": "unknown", "oxygen": "no", "saturation": "98"}
    )

    assert sentence in files["card-en.html"]
    files["card-en.html"] = files["card-en.html"].replace(sentence, b"")
    with pytest.raises(ScoreformError, match="does not say what to do when an answer is missing"):
        check_paper(program, release.localisations, files, [patient])
