"""A form has its own names, codes and dialect. A mapping says what they mean."""

import pytest

from scoreform import ScoreformError
from scoreform.api import crosstest
from scoreform.crosstest.audit import xpath
from scoreform.targets.xlsform.rows import to_xform
from tests.crosstest.audit.theirs import SUM, asked, calculate, faults, note, right, within

TICKED = "cough: {from: signs, ticked: c}, fever: {from: signs, ticked: f}"
ONLY_RESULT = f"if({SUM} >= 3, 'high', 'low')"


def own_names(points="2"):
    return [
        asked("select_one coded", "kikohozi", label="Cough today?"),
        asked("select_one yn", "homa", label="Any fever?"),
        asked("integer", "beats", label="Pulse in 15 seconds", constraint=". >= 8 and . <= 50"),
        calculate(
            "alama",
            "if(${kikohozi} = 9, '', if(${kikohozi} = 1, 1, 0) + if(${beats} > 25, 3, 0)"
            f" + if(${{homa}} = 'yes', {points}, 0))",
        ),
        calculate("band", "if(${alama} = '', '', if(${alama} >= 3, 'H', 'L'))"),
    ]


OWN_NAMES = """
  cough: {from: kikohozi, codes: {1: yes, 2: no, 9: unknown}}, fever: homa,
  pulse: {formula: beats * 4}, total: alama, result: {from: band, codes: {H: high, L: low}}"""


def with_signs(total):
    alone = "not(selected(., 'none') and count-selected(.) > 1)"
    signs = asked("select_multiple signs", "signs", constraint=alone)
    return [signs, *right(cough=None, fever=None, total={"calculation": total})]


def test_other_names_codes_and_units_pass_with_a_mapping(theirs):
    assert theirs.audit(own_names(), OWN_NAMES).mismatches == 0
    assert faults(theirs.audit(own_names("1"), OWN_NAMES)) == [("wrong_score", "alama")]


def test_every_code_of_one_answer_is_tried(theirs):
    total = {"calculation": SUM.replace("${fever} = 'yes'", "${fever} = 1")}
    rows = right(fever={"type": "select_one coded"}, total=total)
    (found,) = theirs.audit(rows, "fever: {codes: {1: yes, 2: no, 9: yes}}").diagnoses
    assert (found.kind, found.patient["fever"]) == ("wrong_score", "9")


def test_a_multiple_choice_holds_several_signs(theirs):
    total = "if(selected(${signs}, 'c'), 1, 0) + if(selected(${signs}, 'f'), 2, 0)"
    test = theirs.audit(with_signs(f"{total} + if(${{pulse}} > 100, 3, 0)"), TICKED)
    assert (test.mismatches, test.exhaustive) == (0, True)


def test_a_multiple_choice_that_is_compared_with_equals_is_found(theirs):
    total = "if(${signs} = 'c', 1, 0) + if(selected(${signs}, 'f'), 2, 0)"
    test = theirs.audit(with_signs(f"{total} + if(${{pulse}} > 100, 3, 0)"), TICKED)
    assert {found.patient["signs"] for found in test.diagnoses} == {"c f", "c rash"}


def test_options_are_ticked_in_other_orders_than_the_lists(theirs):
    listed = " or ".join(f"${{signs}} = '{s}'" for s in ("c", "c f", "c rash", "c f rash"))
    total = f"if({listed}, 1, 0) + if(selected(${{signs}}, 'f'), 2, 0) + if(${{pulse}} > 100, 3, 0)"
    found = theirs.audit(with_signs(total), TICKED).diagnoses
    assert {each.patient["signs"] for each in found} <= {"f c", "rash c"}
    assert "When the options are ticked in this order" in str(found[0])


def test_a_yes_or_no_can_come_from_a_number(theirs):
    def form(test):
        total = {"calculation": SUM.replace("${cough} = 'yes'", f"${{days}} {test}")}
        return [asked("integer", "days"), *right(cough=None, total=total)]

    assert theirs.audit(form("> 13"), "cough: {formula: days >= 14}").mismatches == 0
    (found,) = theirs.audit(form("> 14"), "cough: {formula: days >= 14}").diagnoses
    assert found.patient["days"] == "14"


def test_a_second_way_to_give_an_answer_is_compared_only_if_it_is_mapped(theirs):
    either = "if(${short} = 'yes', ${beats} * 2, ${pulse})"
    rows = [
        asked("select_one yn", "short"),
        asked("integer", "beats", relevant="${short} = 'yes'"),
        *right(
            pulse={"relevant": "${short} = 'no'"},
            total={"calculation": SUM.replace("${pulse}", either)},
        ),
    ]
    test = theirs.audit(rows)
    assert test.mismatches == 0
    assert "answers given in beats, which the mapping lacks" in test.caveats
    both = "pulse: {cases: [{if: short, value: beats * 4}, {value: pulse}]}"
    assert {found.patient["short"] for found in theirs.audit(rows, both).diagnoses} == {"yes"}


def test_a_probability_may_be_a_rounded_percentage(theirs):
    theirs.score += "probability: logistic(total - 3)\n"

    def form(offset):
        return [*right(), calculate("risk", f"round(100 div (1 + exp({offset} - ${{total}})), 1)")]

    mapping = "probability: {formula: risk / 100}"
    assert theirs.audit(form("3"), mapping).mismatches == 0
    assert set(faults(theirs.audit(form("3.1"), mapping))) == {("wrong_score", "risk")}


@pytest.mark.parametrize("risk", ["round({}, 10)", "round(10000000000 * {}) div pow(100000, 2.0)"])
def test_fine_rounding_does_not_excuse_a_wrong_probability(theirs, risk):
    """With no points the risk is 1 / (1 + e^3) = 0.047. The wrong form gives 0.119."""
    theirs.score += "probability: logistic(total - 3)\n"

    def form(offset):
        exact = f"1 div (1 + exp({offset} - ${{total}}))"
        return [*right(), calculate("probability", risk.format(exact))]

    assert theirs.audit(form("3")).mismatches == 0
    assert set(faults(theirs.audit(form("2")))) == {("wrong_score", "probability")}


@pytest.mark.parametrize(
    ("expression", "places"),
    [
        (" round(100 * pow(/data/a, 2))", 0),
        ("round(if(/data/a = ')', 1, 2) div 3, 2 )", 2),
        ("round(/data/a, /data/places)", None),
        ("round(/data/a) div (100)", None),
    ],
)
def test_only_the_outermost_rounding_counts(expression, places):
    assert xpath.rounded_to(expression) == places


def test_choices_from_an_attached_list_are_tried(theirs):
    (theirs.folder / "sites.csv").write_text("name,label,extra\na,A,0\nb,B,1\n")
    extra = "number(instance('sites')/root/item[name = ${site}]/extra)"
    rows = [asked("select_one_from_file sites.csv", "site")]
    (found,) = theirs.audit([*rows, *right(total={"calculation": f"{SUM} + {extra}"})]).diagnoses
    assert found.patient["site"] == "b"


def test_an_age_can_come_from_a_date_of_birth(theirs):
    age = "age: {ask: Age, unit: years, range: 0 to 100, whole: yes, from_birth_date: years}"
    theirs.score = theirs.score.replace("pulse: {ask: Pulse, range: 30 to 200, whole: yes}", age)
    theirs.score = theirs.score.replace("pulse > 100", "age >= 65").replace("pulse: 70", "age: 20")

    def form(years):
        total = {"calculation": SUM.replace("${pulse} > 100", f"{years} >= 65")}
        return [asked("date", "dob"), *right(pulse=None, total=total)]

    exact = "int((format-date(today(), '%Y%m%d') - format-date(${dob}, '%Y%m%d')) div 10000)"
    assert theirs.audit(form(exact), "age: dob").mismatches == 0
    rough = theirs.audit(form("int((today() - ${dob}) div 365)"), "age: dob")
    assert faults(rough) == [("wrong_score", "total")]


@pytest.mark.parametrize(
    ("changes", "compared", "absent"),
    [
        ({"result": None}, "total", "result"),
        ({"total": None, "result": {"calculation": ONLY_RESULT}}, "result", "total"),
    ],
)
def test_a_form_may_have_only_a_total_or_only_a_result(theirs, changes, compared, absent):
    test = theirs.audit(right(**changes))
    assert (test.mismatches, test.compared) == (0, (compared,))
    assert f"{absent}, which it does not have" in test.caveats


def test_a_total_of_something_else_can_be_left_out(theirs):
    rows = right(total={"calculation": "500"}, result={"calculation": ONLY_RESULT})
    test = theirs.audit(rows, "total: {always: unknown}")
    assert (test.mismatches, test.compared) == (0, ("result",))


def test_a_path_that_leads_nowhere_is_shown_as_it_is(theirs):
    (found,) = theirs.audit(
        right(total={"calculation": SUM.replace("${pulse}", "./pulse")})
    ).diagnoses
    assert found.holds == {"calculate": SUM.replace("${pulse}", "./pulse")}


def test_a_result_can_be_a_note_that_is_shown(theirs):
    def form(cut_off):
        return [
            *right(total=None, result=None),
            note("go", "Refer", relevant=f"{SUM} >= {cut_off}"),
        ]

    mapping = "result: {shown: {go: high}, codes: {blank: low}}"
    assert theirs.audit(form(3), mapping).mismatches == 0
    assert faults(theirs.audit(form(2), mapping)) == [("wrong_score", "go")]


def test_one_code_for_two_results_is_named_as_not_checked(theirs):
    theirs.score = theirs.score.replace("results:", "results:\n  urgent: {from: 6, action: Run.}")
    test = theirs.audit(right(), "result: {codes: {high: urgent or high}}")
    assert test.mismatches == 0
    assert "whether a result is urgent or high" in test.caveats


def test_one_classification_needs_only_its_own_questions(theirs):
    theirs.score += """
classifications:
  hot: {title: Hot, results: {febrile: {if: fever, action: Test.}, none: {label: Cool}}}"""
    rows = [asked("select_one yn", "fever"), calculate("flag", "if(${fever} = 'yes', 1, 0)")]
    test = theirs.audit(rows, "result_hot: {from: flag, codes: {1: febrile, 0: none}}")
    assert (test.mismatches, test.compared) == (0, ("result_hot",))


def test_the_draft_suggests_in_comments_and_is_refused_until_it_is_filled_in(theirs, cli):
    score, form, _ = theirs.save(own_names())
    run = cli("crosstest", score, "--form", form)
    draft = theirs.folder / "theirs-mapping.yaml"
    text = draft.read_text("utf-8")
    assert (run.status, draft.name in run.err) == (1, True)
    assert "# Perhaps kikohozi (row 2: Cough today?). Its codes: 1 = Ndiyo" in text
    assert "total:  # a number\n    from:\n    # Perhaps alama (row 5)" in text
    assert cli("crosstest", score, "--form", form, "--map", draft).status == 1

    draft.write_text(filled := f"format: 1\ncolumns: {{{OWN_NAMES}}}", "utf-8")
    assert cli("crosstest", score, "--form", form).status == 1
    assert draft.read_text("utf-8") == filled
    run = cli("crosstest", score, "--form", form, "--map", draft, "--json", "--report", "r.html")
    assert (run.status, run.json["mismatches"], run.json["compared"]) == (0, 0, ["total", "result"])
    assert "for records that can be submitted" in (theirs.folder / "r.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("rows", "columns", "message"),
    [
        (right(cough={"type": "select_one coded"}), None, "no answer to 'cough': 1, 2, 9"),
        (right(), "cough: {codes: {yes: no, no: yes}}", "'yes' of 'cough' is labelled 'Yes'"),
        (right(), "cough: cuogh", "(?s)line 2.*no row 'cuogh'.*Did you mean 'cough'"),
        (right(), "totl: total", "Nothing reads this entry"),
        (right(), "result: {codes: {H: hihg}}", "'hihg' is not a result"),
        (right(), "pulse: {formula: pulse + cough}", "No record|never"),
        (right(result={"calculation": "if(${total} > 2, 1, 0)"}), None, "does not give the"),
        (right(total=asked("integer", "total", calculation="")), None, "does not work out 'total'"),
        (with_signs("1"), "cough: signs, fever: signs", "multiple choice"),
        (with_signs("1"), TICKED.replace(": c}", ": x}"), "no option 'x'"),
        (with_signs("1"), TICKED.replace(": c}", ": f}"), "'Fever', but is read as 'cough'"),
        (with_signs("1"), TICKED.replace(": c}", ": rash}"), "(?s)'Rash', but.*'ticked: c'"),
        (within("group", "g", right(), relevant="1 = 2"), None, "never shown"),
    ],
)
def test_what_cannot_be_compared_is_refused(theirs, rows, columns, message):
    with pytest.raises(ScoreformError, match=message):
        theirs.audit(rows, columns)


def test_a_formula_may_turn_a_question_round(theirs):
    total = {"calculation": SUM.replace("${fever} = 'yes'", "${cool} = 'no'")}
    rows = [asked("select_one yn", "cool"), *right(fever=None, total=total)]
    assert theirs.audit(rows, "fever: {formula: not cool}").mismatches == 0


def test_rows_in_another_dialect_are_set_aside_and_named(theirs):
    others = [
        {"type": "db:person", "name": "patient", "label": "Who"},
        {"type": "calculate_here", "name": "began", "calculation": "once(duration())"},
        calculate("months", "floor(difference-in-months(${patient}, today()))"),
        calculate("known", "instance('contact-summary')/context/known"),
    ]
    test = theirs.audit([*others, *right()])
    assert test.mismatches == 0
    assert "rows in another dialect (patient, began, months, known)" in test.caveats
    assert test.set_aside[2] == "row 4, months (floor() and difference-in-months())"


def test_a_list_with_one_name_twice_is_set_aside_unless_the_score_reads_it(theirs):
    theirs.choices["drugs"] = {"a": "One", "a ": "Another"}
    test = theirs.audit([*right(), asked("select_one drugs", "drug")])
    assert (test.mismatches, test.set_aside) == (0, ("row 7, drug (two choices of one name)",))
    theirs.choices["yn"] = {"yes": "Yes", "no": "No", "no ": "Not sure"}
    with pytest.raises(ScoreformError, match=r"row 2, cough: .*two choices of one name"):
        theirs.audit(right())


def test_a_comparison_with_null_is_run(theirs):
    guarded = {"calculation": f"if(${{pulse}} != null, {SUM}, '')"}
    assert theirs.audit(right(pulse={"required": "no"}, total=guarded, result=None)).mismatches == 0


def test_a_label_that_pyxform_refuses_is_set_aside(theirs):
    test = theirs.audit([*right(), note("greeting", "Hello ${ name")])
    assert test.mismatches == 0
    assert test.set_aside == ("row 7, greeting (a ${...} in 'label' that pyxform refuses)",)


def test_such_a_row_that_only_says_who_is_asked_is_tried_like_a_question(theirs):
    age = calculate("age", "floor(instance('contact-summary')/context/age)")
    test = theirs.audit([age, *within("group", "score", right(), relevant="${age} > 14")])
    assert (test.mismatches, test.exhaustive) == (0, True)
    assert "all but a few answers to age" in test.caveats


def test_rows_in_a_repeat_that_the_score_does_not_read_are_left_out(theirs):
    visits = within("repeat", "visits", within("group", "one", [asked("text", "why")]))
    assert theirs.audit([*visits, *right()]).mismatches == 0


def test_such_a_row_that_the_points_read_must_be_given_a_value(theirs):
    known = calculate("known", "instance('contact-summary')/context/known")
    rows = [known, *right(total={"calculation": f"{SUM} + if(${{known}} = 'yes', 1, 0)"})]
    with pytest.raises(ScoreformError, match=r"(?s)row 2, known.*--set known=VALUE"):
        theirs.audit(rows)
    test = theirs.audit(rows, answers={"known": "no"})
    assert (test.mismatches, "other values than known=no" in test.caveats) == (0, True)


def test_an_answer_that_the_app_supplies_is_put_in_and_that_is_said(theirs):
    supplied = calculate("pulse", "instance('contact-summary')/context/pulse")
    test = theirs.audit([supplied, *right(pulse=None)])
    assert (test.mismatches, "how pulse is filled in" in test.caveats) == (0, True)


def test_rows_of_one_name_are_told_apart_by_their_paths(theirs):
    total = SUM.replace("${cough}", "../own/cough").replace("> 100", "> 90")
    rows = [
        *within("group", "family", [asked("select_one yn", "cough")]),
        *within("group", "own", [asked("select_one yn", "cough")]),
        *right(cough=None, total={"calculation": total}),
    ]
    with pytest.raises(ScoreformError, match="/family/cough, /own/cough"):
        theirs.audit(rows)
    (found,) = theirs.audit(rows, "cough: own/cough").diagnoses
    assert (found.row, found.patient["own.cough"]) == (10, "no")


@pytest.mark.parametrize(
    "lookup",
    [
        "pulldata('weights', 'points', 'name', ${fever})",
        "instance('weights')/root/item[name = ${fever}]/points",
    ],
)
def test_attached_lists_are_loaded(theirs, lookup):
    total = {"calculation": SUM.replace("if(${fever} = 'yes', 2, 0)", f"number({lookup})")}
    rows = [{"type": "csv-external", "name": "weights"}, *right(total=total)]
    with pytest.raises(ScoreformError, match=r"weights\.csv, which was not found"):
        theirs.audit(rows)
    for points, found in (2, []), (1, [("wrong_score", "total")]):
        (theirs.folder / "weights.csv").write_text(f"name,points\nno,0\nyes,{points}\n")
        assert faults(theirs.audit(rows)) == found


def test_an_xml_form_is_audited_too(theirs):
    score, form, _ = theirs.save(right(total={"calculation": f"1 + {SUM}"}))
    (xml := form.with_suffix(".xml")).write_text(to_xform(form.read_bytes(), form)[0], "utf-8")
    (found,) = crosstest(score, xml).diagnoses
    assert (found.field, found.row) == ("total", None)


@pytest.mark.parametrize(
    ("expression", "paths"),
    [
        ("../a div 2 and /d/b", ["/d/g/a", "/d/b"]),
        ("selected(., '/d/x') or ../../c-d", ["/d/g/own", "/d/c-d"]),
        ("/d/r[age > ../limit]/x", ["/d/r", "/d/r/age", "/d/limit", "/d/r/x"]),
        ("instance('l')/root/item[name = current()/../a]/label", ["/d/g/a"]),
    ],
)
def test_paths_are_followed_from_the_row_that_holds_them(expression, paths):
    assert [step.path for step in xpath.steps(expression, "/d/g/own") if step.is_last] == paths


def test_an_expression_is_shown_with_names_in_place_of_plain_paths():
    names = {"/d/r": "r", "/d/r/x": "x", "/d/a": "a"}
    shown = xpath.as_written(
        "sum( /d/r [x > 1]/x) + current()/../a div  /d/a ", "/d/own", names.get
    )
    assert shown == "sum(${r} [${x} > 1]/x) + ${a} div ${a}"
