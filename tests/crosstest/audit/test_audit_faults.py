"""An audit finds each distinct fault, says of which kind it is, and names its row."""

import pytest

from tests.crosstest.audit.theirs import SUM, asked, calculate, faults, note, right, within

WORDS = "the words of its questions and advice"
OPTIONAL_PULSE = ("whole: yes}", "whole: yes, optional: yes}")


def by_item(cough="1, 0", fever="2, 0", fast="> 100", total="${a} + ${b} + ${c}"):
    return [
        *right(total=None, result=None),
        calculate("a", f"if(${{cough}} = 'yes', {cough})"),
        calculate("b", f"if(${{fever}} = 'yes', {fever})"),
        calculate("c", f"if(${{pulse}} {fast}, 3, 0)"),
        *right(cough=None, fever=None, pulse=None, total={"calculation": total}),
    ]


def test_a_right_form_passes_though_it_scores_records_that_cannot_be_submitted(theirs):
    test = theirs.audit(right())
    assert (test.mismatches, test.diagnoses, test.warnings) == (0, (), ())
    assert (test.compared, test.caveats, test.exhaustive) == (("total", "result"), (WORDS,), True)


def test_a_wrong_cut_off_is_shown_on_a_finished_record(theirs):
    test = theirs.audit(right(result={"calculation": "if(${total} > 3, 'high', 'low')"}))
    (found,) = test.diagnoses
    assert (found.kind, found.field, found.row) == ("wrong_score", "result", 6)
    assert found.agreed == {"total": "3"}
    assert (found.patient["cough"], found.patient["fever"]) == ("no", "no")
    assert "result: the definition gives 'high', the form 'low'" in str(found)


def test_several_faults_are_all_found_in_one_run_each_at_its_row(theirs):
    rows = by_item(fever="1, 0", fast=">= 100", total="${b} + ${c}")
    rows[-1]["calculation"] = "if(${total} >= 4, 'high', 'low')"
    test = theirs.audit(rows)
    found = {each.field: each for each in test.diagnoses}
    assert sorted(each.row for each in test.diagnoses) == [6, 7, 8, 9]
    assert (found["b"].patient["cough"], found["b"].patient["fever"]) == ("no", "yes")
    assert found["c"].patient == {"cough": "no", "fever": "no", "pulse": "100"}
    assert (found["total"].patient["cough"], found["total"].patient["fever"]) == ("yes", "no")


def test_two_faults_in_one_row_are_told_apart(theirs):
    wrong = SUM.replace("1, 0", "5, 0").replace("> 100", "> 110")
    one, other = theirs.audit(right(total={"calculation": wrong})).diagnoses
    assert {one.patient["cough"], other.patient["cough"]} == {"yes", "no"}


def test_an_item_that_is_wrong_for_everyone_hides_no_other_fault(theirs):
    test = theirs.audit(by_item(cough="0, 1", fast="> 101"))
    assert faults(test) == [("wrong_score", "a"), ("wrong_score", "c")]
    assert [found.also for found in test.diagnoses] == [(), ()]


def test_a_weight_in_the_total_is_not_blamed_on_the_flag_that_it_reads(theirs):
    test = theirs.audit(by_item(fever="1, 0", total="${a} + 4 * ${b} + ${c}"))
    assert faults(test) == [("wrong_score", "total")]


def test_a_number_that_only_the_form_has_is_tried(theirs):
    (found,) = theirs.audit(by_item(fast="> 100 and ${pulse} != 163")).diagnoses
    assert (found.field, found.patient["pulse"]) == ("c", "163")


def test_a_blank_that_can_be_submitted_is_a_fault_of_its_own_kind(theirs):
    rows = by_item(cough="4, 0")
    rows[2]["required"] = "no"
    test = theirs.audit(rows)
    assert faults(test) == [("blank_as_zero", "c"), ("wrong_score", "a")]
    assert "pulse=(blank)" in str(next(f for f in test.diagnoses if f.field == "c"))


def test_an_empty_total_that_is_read_as_low_is_blamed_on_the_result(theirs):
    guarded = {"calculation": f"if(${{pulse}} = '', '', {SUM})"}
    test = theirs.audit(right(pulse={"required": "no"}, total=guarded))
    assert faults(test) == [("blank_as_zero", "result")]


def test_a_result_that_no_missing_answer_could_change_is_no_fault(theirs):
    result = f"if({SUM} >= 3, 'high', if(${{pulse}} = '', '', 'low'))"
    rows = right(pulse={"required": "no"}, total=None, result={"calculation": result})
    test = theirs.audit(rows)
    assert test.cases_by_purpose["blanks"]
    assert test.mismatches == 0


@pytest.mark.parametrize(("if_unknown", "found"), [("", 1), (", if_unknown: 0", 0)])
def test_a_blank_may_count_as_zero_only_where_the_definition_says_so(theirs, if_unknown, found):
    theirs.score = theirs.score.replace(*OPTIONAL_PULSE).replace("add: 3", f"add: 3{if_unknown}")
    theirs.score += "" if if_unknown else "if_undecided: Refer.\n"
    test = theirs.audit(right(pulse={"required": "no"}))
    assert faults(test) == [("blank_as_zero", "total")] * found


def test_a_code_for_unknown_that_is_scored_as_no_is_found(theirs):
    total = {"calculation": SUM.replace("${fever} = 'yes'", "${fever} = 1")}
    rows = right(fever={"type": "select_one coded"}, total=total)
    (found,) = theirs.audit(rows, "fever: {codes: {1: yes, 2: no, 9: unknown}}").diagnoses
    assert (found.kind, found.patient["fever"]) == ("blank_as_zero", "9")


def test_a_question_that_is_skipped_is_traced_to_its_condition(theirs):
    (found,) = theirs.audit(right(fever={"relevant": "${cough} = 'yes'"})).diagnoses
    assert (found.kind, found.row) == ("not_asked", 3)
    assert found.patient["fever"] == "yes (not asked)"


def test_a_question_may_be_skipped_once_the_result_is_certain(theirs):
    result = {"calculation": f"if({SUM} >= 3, 'high', 'low')"}
    skipped = {"relevant": "${cough} = 'no' or ${fever} = 'no'"}
    assert theirs.audit(right(pulse=skipped, total=None, result=result)).mismatches == 0


def test_a_result_on_the_screen_of_the_questions_is_shown_too_early(theirs):
    rows = [*right(), note("advice", "Send home", relevant="${result} = 'low'")]
    test = theirs.audit(within("group", "screen", rows, appearance="field-list"))
    (found,) = test.diagnoses
    assert (found.kind, found.field, found.row) == ("too_early", "advice", 8)
    assert set(found.patient.values()) == {""}
    assert test.mismatches


def test_on_a_later_screen_it_is_a_warning(theirs):
    test = theirs.audit([*right(), note("advice", "Score: ${total}")])
    assert (test.mismatches, [warning.field for warning in test.warnings]) == (0, ["advice"])


def test_a_result_that_waits_for_the_answers_is_not_too_early(theirs):
    done = "${cough} != '' and ${fever} != '' and ${pulse} != ''"
    rows = [
        *right(result={"calculation": f"if({done}, if(${{total}} >= 3, 'high', 'low'), '')"}),
        note("advice", "Result: ${result}"),
        note("points", "Score: ${total}", relevant=done),
        note("waiting", "Answer every question", relevant="${result} = ''"),
    ]
    test = theirs.audit(within("group", "screen", rows, appearance="field-list"))
    assert test.cases_by_purpose["unfinished"]
    assert (test.mismatches, test.warnings) == (0, ())


def test_a_total_that_is_worked_out_only_once_is_found(theirs):
    test = theirs.audit(right(total={"calculation": f"once({SUM})"}), sample=4)
    assert faults(test) == [("wrong_score", "total")]


def test_once_is_one_fault_and_the_items_that_it_reads_are_not_blamed(theirs):
    (found,) = theirs.audit(by_item(total="once(${a} + ${b} + ${c})")).diagnoses
    assert (found.field, found.through) == ("total", ())
    assert found.fix.startswith("Remove once()")


def test_once_that_waits_for_the_answers_is_not_blamed_for_a_wrong_item(theirs):
    total = "once(if(${pulse} = '', '', ${a} + ${b} + ${c}))"
    assert faults(theirs.audit(by_item(fever="1, 0", total=total))) == [("wrong_score", "b")]


def test_advice_that_the_score_shows_is_named_unless_it_is_mapped(theirs):
    rows = [
        *right(),
        note("welcome", "Thank you"),
        note("cool", "Cool the child", relevant="${fever} = 'yes'"),
        *within("group", "urgent", [note("go", "Refer")], relevant="${total} > 3"),
    ]
    assert "the conditions that show go, cool" in theirs.audit(rows).caveats
    test = theirs.audit(rows, "result: {shown: {go: high}, codes: {blank: low}}")
    assert (faults(test), test.caveats[1]) == (
        [("wrong_score", "go")],
        "the conditions that show cool",
    )


@pytest.mark.slow_except("")
@pytest.mark.parametrize("choice_filter", ["", "${region} = if(name = 'v64', 'no', 'yes')"])
def test_an_answer_that_a_formula_names_is_tried_at_the_thresholds(theirs, choice_filter):
    theirs.choices["villages"] = {f"v{n}": f"Village {n}" for n in range(70)}
    rows = [
        asked("select_one yn", "region"),
        asked("select_one villages", "village", choice_filter=choice_filter),
        calculate("place", "${village}"),
        *by_item(fast="> if(${place} = 'v64', 99, 100)"),
    ]
    (found,) = theirs.audit(rows).diagnoses
    assert (found.field, found.patient["village"], found.patient["pulse"]) == ("c", "v64", "100")


def test_a_named_answer_that_is_never_offered_is_not_passed_over_in_silence(theirs):
    site = asked("select_one coded", "site", choice_filter="name != '9'")
    test = theirs.audit([site, *by_item(fast="> if(${site} = '9', 99, 100)")])
    assert (test.mismatches, test.caveats[1:]) == (
        0,
        ("the answers site=9, which it never offered",),
    )


def test_a_date_that_a_formula_names_is_tried(theirs):
    rows = [asked("date", "day"), *by_item(fast="> if(${day} = date('2019-03-04'), 99, 100)")]
    (found,) = theirs.audit(rows).diagnoses
    assert found.patient["day"] == "2019-03-04"


def test_the_way_past_consent_is_found(theirs):
    opening = [asked("select_one yn", "refused"), asked("integer", "people")]
    score = within("group", "score", right(), relevant="${refused} = 'no' and ${people} > 6")
    test = theirs.audit([*opening, *score])
    assert "people=6, refused=yes)" in test.caveats[-1]
    assert (test.mismatches, test.exhaustive) == (0, True)


def test_a_result_for_someone_who_was_asked_nothing_is_found(theirs):
    rows = right()
    score = within("group", "score", rows[:4], relevant="${consent} = 'yes'")
    (found,) = theirs.audit([asked("select_one yn", "consent"), *score, rows[4]]).diagnoses
    assert (found.kind, found.field, found.patient) == (
        "blank_as_zero",
        "result",
        {"consent": "no"},
    )


def test_another_question_that_changes_the_points_is_found(theirs):
    rows = [asked("select_one yn", "pregnant"), *by_item(fever="if(${pregnant} = 'no', 0, 2), 0")]
    (found,) = theirs.audit(rows).diagnoses
    assert (found.field, found.patient["pregnant"], found.patient["fever"]) == ("b", "no", "yes")


@pytest.mark.parametrize("count", [{}, {"repeat_count": "${people}"}])
def test_each_member_of_a_household_is_scored(theirs, count):
    test = theirs.audit([asked("integer", "people"), *within("repeat", "member", right(), **count)])
    assert test.cases_by_purpose["repeats"]
    assert (test.mismatches, test.caveats) == (0, (WORDS, "more than 6 entries of member"))


def test_one_member_who_gets_the_points_of_another_is_found(theirs):
    rows = by_item()
    rows[4]["calculation"] = "if(indexed-repeat(${fever}, ${member}, 1) = 'yes', 2, 0)"
    (found,) = theirs.audit(within("repeat", "member", rows)).diagnoses
    assert (found.kind, found.field) == ("mixed_entries", "b")
    assert "this is entry 2" in str(found)


@pytest.mark.parametrize(
    ("counts", "entry", "tried"),
    [("position(..) < 3", 3, 6), ("position(..) != 11", 11, 13), ("${place} <= 8", 9, 10)],
)
def test_a_fault_in_a_later_entry_is_found(theirs, counts, entry, tried):
    rows = [calculate("place", "position(..)"), *by_item(fever=f"if({counts}, 2, 0), 0")]
    test = theirs.audit(within("repeat", "member", rows))
    (found,) = test.diagnoses
    assert (found.kind, found.field, found.patient["fever"]) == ("mixed_entries", "b", "yes")
    assert int(found.doing.split()[3]) >= entry
    assert f"more than {tried} entries of member" in test.caveats


def test_entries_for_which_the_score_is_skipped_are_named(theirs):
    score = within("group", "score", right(), relevant="${place} < 6")
    test = theirs.audit(within("repeat", "member", [calculate("place", "position(..)"), *score]))
    assert test.mismatches == 0
    assert "entry of member=6, entry of member=7" in test.caveats[1]


def test_what_the_form_refuses_or_lets_through_is_named_and_not_passed(theirs):
    theirs.score = theirs.score.replace(*OPTIONAL_PULSE) + "if_undecided: Refer.\n"
    test = theirs.audit(right(pulse={"constraint": ". >= 80"}))
    assert (test.mismatches, test.exhaustive) == (0, False)
    _, not_taken, not_allowed = test.caveats
    assert not_taken.startswith("answers that it does not take (pulse=30 or 7")
    assert not_taken.endswith("or unknown)")
    assert not_allowed.endswith("(such as pulse=201)")


def test_patients_whom_a_required_note_stops_are_named(theirs):
    stop = note("stop", "Check again", required="yes", relevant="${fever} = 'yes'")
    test = theirs.audit([*right(total={"calculation": SUM.replace("2, 0", "9, 0")}), stop])
    assert test.mismatches == 0
    assert "the patients who are stopped by row 7, stop" in test.caveats
