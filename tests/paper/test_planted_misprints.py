"""On every layout, each wrong arrow and each wrong action is caught."""

import re
from copy import deepcopy
from xml.etree.ElementTree import fromstring, tostring

import pytest

from scoreform import ScoreformError, api
from scoreform.cases.plan import plan_for
from scoreform.crosstest.paper.check import check_paper
from scoreform.releasing.release import prepare
from scoreform.targets.paper.pdf import to_pdf
from tests.paper.printing import card, cross_tested, from_library, printed, texts
from tests.support import MADE_UP, defined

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
    "a box of negatives": SIGNS % "yes"
    + """
    applies_if: not adult
    if_not_applicable: Use the adult's card.
    rules: [{if: not fits and not rash, result: low}]
    results:
      high: {if: cough, colour: red, action: Refer today.}
      mid: {if: fits, colour: yellow, action: Test.}
      low: {colour: green, action: Send home.}
    if_undecided: Look for a rash.
    """,
    "visit": SIGNS % "yes"
    + """
    classifications:
      danger:
        results:
          refer: {if: fits, colour: red, action: Refer today.}
          none: {colour: green, action: Go on.}
      skin:
        applies_if: result.danger is none and not adult
        results:
          measles: {if: rash and cough, colour: yellow, action: Give vitamin A.}
          clear: {colour: green, action: Send home.}
        if_undecided: Look for a rash.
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
    rows = [row for table in of_class(page, "results") for row in table.findall("tr")]
    return of_class(page, "outcome") + rows


def misprints(page):
    """Copies of the page with one fault each, of which no part contradicts another."""
    for place, end in enumerate(ends(page)):
        part = next(ends(part) for part in of_class(page, "decision") if end in ends(part))
        others = {other.get("data-result"): other for other in part}
        for other in (other for name, other in others.items() if name != end.get("data-result")):
            wrong = ends(copy := deepcopy(page))[place]
            wrong.set("data-result", other.get("data-result"))
            for kind in "result", "action", "shape":
                for mine, theirs in zip(of_class(wrong, kind), of_class(other, kind), strict=False):
                    mine.text, mine[:] = theirs.text, deepcopy(theirs[:])
            yield copy
    for place in range(len(of_class(page, "action", "in-any-case"))):
        wrong = of_class(copy := deepcopy(page), "action", "in-any-case")[place]
        wrong.text = f"Do not {wrong.text}"
        yield copy
    for place, arrow in enumerate(of_class(page, "answer")):
        if arrow.tag == "span":
            wrong = of_class(copy := deepcopy(page), "answer")[place]
            wrong.text = {"Yes": "No", "No": "Yes"}[arrow.text]
            yield copy
    for place in range(len(of_class(page, "in-any-case", "missing", "shortcut", "only-for"))):
        of_class(copy := deepcopy(page), "in-any-case", "missing", "shortcut", "only-for")[
            place
        ].clear()
        yield copy
    for place in range(len(of_class(page, "step"))):
        step = of_class(copy := deepcopy(page), "step")[place]
        aside, onward = of_class(step, "answer")
        aside.text, onward.text = onward.text, aside.text
        yield copy


def wrong_numbers(page, kind):
    """Copies of the page, in each of which the first number of one text is 1 too high."""

    def holders(page):
        within = (inner for part in of_class(page, kind) for inner in part.iter())
        return [
            (e, side)
            for e in within
            for side in ("text", "tail")
            if re.search(r"\d", getattr(e, side) or "")
        ]

    for place in range(len(holders(page))):
        element, side = holders(copy := deepcopy(page))[place]
        text = getattr(element, side)
        setattr(element, side, re.sub(r"\d+", lambda n: str(int(n[0]) + 1), text, count=1))
        yield text, copy


@pytest.mark.parametrize(
    ("score", "kind"),
    [
        ("mood", "questionnaire"),
        ("mood", "prorated"),
        ("early-warning", "signs"),
        ("sick-child", "values"),
        ("sick-child", "action"),
        ("bedside", "beyond"),
        pytest.param("vital-signs", "signs", marks=pytest.mark.slow),
    ],
)
def test_each_wrong_number_is_caught(score, kind):
    path = MADE_UP / f"{score}.yaml"
    files, release = from_library(path), prepare(path)
    program = release.definition.program
    cases, missed = list(plan_for(program).cases()), []
    planted = list(wrong_numbers(fromstring(files["card-en.html"]), kind))
    for text, page in planted:
        try:
            check_paper(
                program, release.localisations, {**files, "card-en.html": tostring(page)}, cases
            )
            missed.append(text)
        except ScoreformError as error:
            # The PDF was not made from the changed page, so it must not be what gives it away.
            missed += [text] * ("PDF" in str(error))
    assert planted
    assert missed == []


@pytest.mark.parametrize(
    ("score", "document", "right", "wrong", "cause"),
    [
        ("mood", "card", ">Never<", ">Most days<", "paper gives"),
        ("mood", "wall-chart", ">Sadness<", ">Tiredness<", "where 'Sadness' should"),
        ("vital-signs", "card", ">On air<", ">On oxygen<", "stands for 'On air'"),
        ("vital-signs", "card", "(mmHg)", "(kPa)", "where 'Systolic pressure"),
        ("vital-signs", "card", "one line 3 or more", "one line 2 or more", "'urgent'"),
        (
            "sick-child",
            "card",
            'amoxicillin, <span class="letter">B',
            'amoxicillin, <span class="letter">A',
            "not the result",
        ),
        ("sick-child", "card", "A</span> or more", "A</span> or less", "paper gives"),
        ("sick-child", "wall-chart", ">Weight (kg)<", ">Age (months)<", "where 'Weight"),
        ("sick-child", "training", "zinc, 0.5 tablet", "zinc, 1 tablet", "The key says"),
        (
            "risk-chart",
            "card",
            '<td data-colour="red"',
            '<td data-colour="green"',
            "colour of another",
        ),
        ("risk-chart", "card", "<td>28.8<", "<td>28.9<", "bmi >= 20"),
        ("risk-chart", "wall-chart", ">Man<", ">Woman<", "two numbers at once"),
        ("z-score", "card", "<td>5.8<", "<td>5.9<", "not the same as on the card"),
        ("z-score", "wall-chart", "<td>5.8<", "<td>5.7<", "not the same as on the card"),
        ("z-score", "card", "Boy · below –\u20603", "Boy · below –\u20602", "wrong limit"),
    ],
)
def test_a_wrong_word_or_cell_is_caught(score, document, right, wrong, cause):
    files, name = dict(from_library(MADE_UP / f"{score}.yaml")), f"{document}-en.html"
    assert right.encode() in files[name]
    files[name] = files[name].replace(right.encode(), wrong.encode(), 1)
    with pytest.raises(ScoreformError, match=f"-en.html: .*{re.escape(cause)}"):
        cross_tested(MADE_UP / f"{score}.yaml", files)


def test_advice_that_is_too_simple_for_the_score_is_caught():
    definition = defined(LAYOUTS["a box of negatives"])
    files = printed(definition)
    right = b"Where you cannot answer, try both Yes and No."
    right += b" If the result is the same, use it."
    assert right in files["card-en.html"]
    files["card-en.html"] = files["card-en.html"].replace(right, b"Cannot answer a step or row?")
    with pytest.raises(ScoreformError, match="leaves undecided someone whose result is 'low'"):
        cross_tested(definition, files)


@pytest.mark.parametrize(
    ("language", "right", "wrong"),
    [
        ("en", "<td>53.4<", "<td>53.5<"),
        ("en", "Do not start", "Start"),
        ("en", "above 37.5", "above 3<br/>7.5"),
        ("ar", "<td>53.4<", "<td><"),
        ("ar", "سعال", ""),
    ],
)
def test_a_pdf_that_lacks_what_was_checked_is_caught(language, right, wrong):
    files = dict(from_library("tb-hiv-auld@1", language))
    html = files[f"card-{language}.html"].decode()
    assert right in html
    files[f"card-{language}.pdf"] = to_pdf(html.replace(right, wrong))
    with pytest.raises(ScoreformError, match=f"card-{language}.pdf: The PDF lacks"):
        cross_tested("tb-hiv-auld@1", files, language)


def test_khmer_letters_are_not_called_compared():
    check = cross_tested("hcv-hiv-buyze", language="km")
    assert list(check.not_compared) == ["the letters of the PDFs in km with their HTML"]


@pytest.mark.slow_except("card")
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
    assert texts(card("tb-child-who-b@1"), "in-any-case") == []
    assert texts(card(LAYOUTS["steps, points and rows"]), "in-any-case") == [
        "If the other points already give “Mid”, do this in any case: Test."
    ]
    assert api.load("tb-hiv-auld@1").program.decision.sure_actions == ()
