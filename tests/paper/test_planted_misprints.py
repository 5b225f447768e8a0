"""On every layout, each wrong arrow and each wrong action is caught."""

from copy import deepcopy
from xml.etree.ElementTree import fromstring, tostring

import pytest

from scoreform import ScoreformError, api
from scoreform.cases.plan import plan_for
from scoreform.crosstest.paper.check import check_paper
from scoreform.releasing.release import prepare
from tests.paper.printing import card, cross_tested, printed, texts
from tests.support import defined

FOUR = """
    questions:
      a: {ask: A, range: 0 to 9, whole: yes}
      b: {ask: B, range: 0 to 9, whole: yes}
      c: {ask: C, range: 0 to 9, whole: yes}
      d: {ask: D, range: 0 to 9, whole: yes}
"""
SIGNS = """
    questions:
      adult: {ask: Adult}
      fits: {ask: Fits}
      cough: {ask: Cough}
      rash: {ask: Rash, optional: %s}
"""
LAYOUTS = {
    "phone": FOUR
    + """
    results:
      high: {if: a + b + c + d >= 20, colour: red, action: Refer today.}
      mid: {if: a * b * c * d >= 20, colour: yellow, action: Test.}
      low: {colour: green, action: Send home.}
    """,
    "points from the phone": FOUR
    + """
    points:
      all: {add: (a + b + c + d) / 4}
    results:
      high: {from: 6, colour: red, action: Refer today.}
      mid: {from: 3, colour: yellow, action: Test.}
      low: {colour: green, action: Send home.}
    """,
    "tree": SIGNS % "no"
    + """
    applies_if: adult
    if_not_applicable: Use the child's card.
    rules:
      - {if: fits and cough, result: high}
      - {if: fits and rash, result: mid}
      - {if: fits, result: low}
      - {if: cough, result: mid}
    results:
      high: {colour: red, action: Refer today.}
      mid: {colour: yellow, action: Test.}
      low: {colour: green, action: Send home.}
    """,
    "steps, points and rows": SIGNS % "yes"
    + """
    points:
      cough: {if: cough, add: 1}
      rash: {if: rash, add: 2}
      adult: {if: adult, add: 1}
    rules: [{if: fits, result: high, stop: yes}]
    results:
      high: {from: 3, colour: red, action: Test and refer.}
      mid: {from: 1, colour: yellow, action: Test., also_if_worse: yes}
      low: {colour: green, action: Send home.}
    if_undecided: Look for a rash.
    """,
}


def of_class(page, *classes):
    return [element for element in page.iter() if element.get("class") in classes]


def ends(page):
    """The boxes and rows that give a result."""
    rows = [row for table in of_class(page, "results") for row in table]
    return of_class(page, "outcome") + rows


def misprints(page):
    """Copies of the page with one fault each, of which no part contradicts another."""
    for place, end in enumerate(ends(page)):
        others = {other.get("data-result"): other for other in ends(page)}
        for other in (other for name, other in others.items() if name != end.get("data-result")):
            wrong = ends(copy := deepcopy(page))[place]
            wrong.set("data-result", other.get("data-result"))
            for part in "result", "action", "shape":
                for mine, theirs in zip(of_class(wrong, part), of_class(other, part), strict=False):
                    mine.text, mine[:] = theirs.text, deepcopy(theirs[:])
            yield copy
    for place in range(len(of_class(page, "action", "in-any-case"))):
        wrong = of_class(copy := deepcopy(page), "action", "in-any-case")[place]
        wrong.text = f"Do not {wrong.text}"
        yield copy
    for place, arrow in enumerate(of_class(page, "answer")):
        if arrow.tag == "span":
            wrong = of_class(copy := deepcopy(page), "answer")[place]
            wrong.text = {"True": "False", "False": "True"}[arrow.text]
            yield copy
    for place in range(len(of_class(page, "in-any-case"))):
        of_class(copy := deepcopy(page), "in-any-case")[place].clear()
        yield copy


@pytest.mark.parametrize("document", ["card", "wall-chart", "training"])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_wrong_arrow_or_action_is_caught(layout, document):
    definition = defined(LAYOUTS[layout])
    files, name = printed(definition), f"{document}-en.html"
    localisations, cases = (
        prepare(definition).localisations,
        list(plan_for(definition.program).cases()),
    )
    check = check_paper(definition.program, localisations, files, cases)
    assert not list(check.not_compared)

    planted = list(misprints(fromstring(files[name])))

    # Without a phone, no practice patient of these two has an action to get wrong.
    assert planted or (document == "training" and "phone" in layout)
    for page in planted:
        with pytest.raises(ScoreformError, match=name):
            check_paper(definition.program, localisations, {**files, name: tostring(page)}, cases)


def test_a_condition_left_to_the_phone_leads_to_its_own_result():
    assert texts(card(LAYOUTS["phone"]), "action") == ["Refer today.", "Test.", "Send home."]


def test_points_from_the_phone_need_not_be_whole_so_the_rows_leave_no_gap():
    rows = texts(card(LAYOUTS["points from the phone"]), "when")
    assert rows == ["Total 6 or more", "Total 3 to under 6", "Total below 3"]


def test_arrows_that_no_case_reaches_are_not_called_compared():
    definition = defined(LAYOUTS["phone"])
    cases = [dict.fromkeys("abcd", definition.score.questions["a"].range.low)]
    check = check_paper(
        definition.program, prepare(definition).localisations, printed(definition), cases
    )
    assert (check.cases, check.sent_to_phone, check.untried) == (1, 1, 2)


def test_the_title_of_a_screen_stands_over_its_questions_and_no_others():
    page = card("""
        questions:
          sad: {ask: Felt sad}
          tired: {ask: Felt tired}
          fits: {ask: Fits}
          smokes: {ask: Smokes}
        screens:
          lately: {title: In the past two weeks, questions: [sad, tired]}
          today: {title: Since this morning, questions: [fits]}
        points:
          sad: {if: sad, add: 1}
          tired: {if: tired, add: 1}
          smokes: {if: smokes, add: 1}
          both: {if: smokes and tired, add: 1}
        rules: [{if: fits, result: high}]
        results:
          high: {from: 2, action: Refer.}
          low: {action: Send home.}
    """)
    assert texts(page, "stem") == [
        "Since this morning",
        "In the past two weeks",
        "In the past two weeks",
    ]
    assert texts(of_class(page, "under-stem")[0], "label") == ["Felt sad", "Felt tired"]
    assert texts(of_class(page, "no-stem")[0], "label") == ["Smokes", "Both"]


def test_each_question_of_a_box_keeps_its_own_stem_on_every_sheet():
    definition = defined("""
        questions:
          fever: {ask: Fever}
          cough: {ask: Cough}
          other_cough: {ask: Cough}
        screens:
          child: {title: The child has, questions: [fever, cough]}
          home: {title: Someone at home has, questions: [other_cough]}
        points: {fever: {if: fever, add: 1}}
        results:
          high: {if: fever and other_cough and not cough, action: Test.}
          low: {action: Send home.}
    """)
    files = printed(definition)
    row = of_class(fromstring(files["card-en.html"]), "when")[0]
    assert texts(row, "stem") == ["The child has", "Someone at home has", "The child has"]
    assert b"The child has: Fever" in files["training-en.html"]
    register = fromstring(files["register-en.html"])
    assert texts(register, "stem") == ["The child has", "Someone at home has"]

    wrong = files["card-en.html"].replace(b'"stem">Someone at home has', b'"stem">The child has')
    with pytest.raises(ScoreformError, match="Someone at home has"):
        cross_tested(definition, {**files, "card-en.html": wrong})


def test_no_floor_is_printed_unless_the_author_gave_one():
    assert texts(card("tb-child-who-b"), "in-any-case") == []
    assert texts(card(LAYOUTS["steps, points and rows"]), "in-any-case") == [
        "If the mildest one possible is “Mid”, do this in any case: Test."
    ]
    assert api.load("tb-hiv-auld@1").program.decision.sure_actions == ()
