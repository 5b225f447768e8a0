"""Definitions that load, but would give a wrong answer that their author did not mean."""

import pytest

from scoreform import ScoreformError, api
from scoreform.crosstest.paper.check import check_paper
from scoreform.definition.library import library_ids
from scoreform.program.answers import parse_answers
from scoreform.releasing.release import prepare
from scoreform.targets.paper.documents import print_documents
from tests.support import MADE_UP, defined, text_of, write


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
        ("", "x < 8", "10 <= x < 20", "8 and 10"),
        ("", "x <= 9.9 or x >= 10", "x > 50", "9.9 and 10"),
    ],
)
def test_published_bands_with_a_gap_are_refused_but_still_load(question, low, high, gap):
    score = banded(question, low, high)
    with pytest.raises(ScoreformError, match=f"between {gap} fits no band"):
        api.check(score)


@pytest.mark.parametrize(
    ("question", "low", "high"),
    [
        ("whole: yes", "40 <= x <= 64", "x >= 65"),
        ("decimals: 1", "38 < x <= 39", "x > 39"),
        ("decimals: 1", "x <= 3", "x >= 4"),
        ("", "x <= 35", "x >= 39"),
        ("", "2 <= x < 5", "x >= 65"),
        ("whole: yes", "x < 7", "x > 8"),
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


@pytest.mark.parametrize(
    ("first", "last"), [("fits and t >= 38", "t < 35"), ("t < 31", "t >= 37.5")]
)
def test_a_band_that_spans_a_gap_does_not_hide_it(first, last):
    score = defined(f"""
        questions: {{t: {{ask: Temperature, range: 30 to 43, decimals: 1}}, fits: {{ask: Fits}}}}
        results:
          urgent: {{if: {first}, action: Refer.}}
          high: {{if: t >= 39.1, action: Treat.}}
          raised: {{if: 38.1 <= t <= 39.0, action: Test.}}
          watch: {{if: {last}, action: Wait.}}
          well: {{action: Review.}}
    """)
    with pytest.raises(ScoreformError, match=r"results\.high.*between 39 and 39\.1"):
        api.check(score)


PRESSURE = """
    questions:
      top: {ask: Systolic, range: 50 to 260, whole: yes}
      bottom: {ask: Diastolic, range: 20 to 180, whole: yes}
    results:
      severe: {if: top > 160 or bottom >= 110, action: Refer.}
      raised: {if: 140 <= top < 160 or 90 <= bottom < 110, action: Treat.}
      normal: {action: Review.}
"""
ON_THE_LIMIT = """
    examples: [{case: On the limit, given: {top: 160, bottom: 80}, expect: {result: normal}}]
"""


def test_a_limit_that_both_bands_leave_out_is_refused_until_an_example_shows_it():
    with pytest.raises(ScoreformError, match="A 'top' of exactly 160 fits no band") as refused:
        api.check(defined(PRESSURE))
    assert len(refused.value.problems) == 1
    meant = api.check(defined(PRESSURE + ON_THE_LIMIT))
    assert meant.fingerprint == prepare(defined(PRESSURE)).fingerprint


@pytest.mark.parametrize(
    ("low", "high", "fault"),
    [("hb < 7", "7 < hb < 11", "fits no band"), ("hb <= 7", "7 <= hb < 11", "earns the points")],
)
def test_bands_that_are_separate_items_must_meet(low, high, fault):
    score = defined(f"""
        questions: {{hb: {{ask: Haemoglobin, range: 2 to 22}}}}
        points: {{severe: {{if: {low}, add: 3}}, mild: {{if: {high}, add: 1}}}}
        results: {{high: {{from: 3, action: Refer.}}, low: {{action: Review.}}}}
    """)
    with pytest.raises(ScoreformError, match=f"of exactly 7 {fault}"):
        api.check(score)


def test_rules_for_separate_age_groups_leave_no_gap():
    score = defined("""
        questions: {age: {ask: Age, range: 0 to 99}, fever: {ask: Fever}, pain: {ask: Pain}}
        results:
          infant: {if: age < 2 and fever, action: Refer.}
          pupil: {if: 5 <= age < 15 and pain, action: Treat.}
          well: {action: Review.}
    """)
    assert api.check(score).id == "made-up"


def test_an_adaptation_keeps_the_gaps_that_its_base_means_and_may_open_no_other(tmp_path):
    (tmp_path / "base.yaml").write_text(text_of(PRESSURE + ON_THE_LIMIT), "utf-8")
    path = tmp_path / "ours.yaml"
    path.write_text(
        """
        format: 1
        id: ours
        version: 1
        adapts: base.yaml
        changes:
          - set: results.severe.if
            was: top > 160 or bottom >= 110
            to: top > 160 or bottom >= 120
            why: Made up.
        """,
        "utf-8",
    )
    with pytest.raises(ScoreformError, match="'bottom' between 110 and 120") as refused:
        api.check(path)
    assert "exactly 160" not in str(refused.value)


def test_scoring_with_a_refused_definition_says_so(tmp_path):
    score, register = defined(PRESSURE), tmp_path / "people.csv"
    rows = "160,80,positive", "170,80,positive", "120,80,negative"
    write(register, "top,bottom,lab_result,visit_date", *(f"{row},2025-01-31" for row in rows))
    caution = (
        "'scoreform check' refuses this definition, at results.severe."
        " A 'top' of exactly 160 fits no band."
    )

    assert caution in api.evaluate(score, {"top": 160, "bottom": 80}).reasons
    assert caution in api.batch(score, register, tmp_path / "scored.csv").notes
    assert caution in api.accuracy(score, register).cautions
    assert (
        caution in api.report(score, register, tmp_path / "report", needs_test=["severe"]).cautions
    )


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


def test_an_example_that_leaves_the_question_out_shows_nothing():
    unrelated = EXAMPLE.replace("fits: unknown, ", "")
    assert len(remarks(VISIT % "yes" + unrelated, "can be unknown")) == 1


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
