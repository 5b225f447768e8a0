"""Which lab results count for a visit, and who then still waits. All are counted by hand."""

import csv
from pathlib import Path

import pytest

from scoreform.accuracy.assessment import review
from scoreform.releasing.release import prepare
from tests.support import text_of, write

SCORE = """
    record:
      site: {ask: Facility, choices: {north: North clinic, south: South clinic, east: East post}}
    follow_up: {for: [high], seen_by: site}
    questions:
      cough: {ask: Cough}
    points:
      cough: {if: cough, add: 2}
    results:
      high: {from: 2, action: Test.}
      low: {action: Reassure.}
"""
VISITS = "client_id,site,visit_date,cough"
LAB = "client_id,site,follow_up_date,lab_result,treatment_started,stop_reason"
TWO = "15,north,2025-11-05,yes", "17,south,2025-11-05,yes"
ANOTHERS = "17,,2025-11-06,negative,no,"
FILES = "score.yaml", "data.csv", "--lab", "lab.csv"


@pytest.fixture
def run(cli):
    def run(visits, lab, *options, headers=(VISITS, LAB), command="report"):
        write("data.csv", headers[0], *visits)
        write("lab.csv", headers[1], *lab)
        listing = ["--waiting", "waiting.csv", "--json"] * (command == "report")
        return cli(command, *FILES, *listing, *options)

    write("score.yaml", text_of(SCORE))
    return run


def waiting(*columns):
    with Path("waiting.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    return [tuple(row[name] for name in columns or ("client_id", "waits_for")) for row in rows]


def reviewed(**options):
    return review("score.yaml", "data.csv", lab="lab.csv", **options)


@pytest.mark.parametrize("site", ["south", "South Clinic", "East post"])
def test_a_result_from_another_site_is_left_out_and_checked(run, site):
    done = run(TWO, [f"15,{site},2025-11-06,positive,yes,", ANOTHERS]).json
    assert [done["total"][step] for step in ("tested", "positive", "treated")] == [1, 0, 0]
    assert (done["lab"]["other_site"], done["lab"]["other_site_positive"]) == (1, 1)
    assert waiting() == [("15", "check")]
    found = reviewed()
    assert (found.overall.n, found.overall.positive) == (1, 0)
    assert any("1 lab result (1 positive) from another site" in c for c in found.cautions)


@pytest.mark.parametrize("site", ["NORTH", " north  Clinic", "", "-", "District lab"])
def test_the_same_site_or_the_laboratorys_name_matches(run, site):
    done = run(TWO, [f"15,{site},2025-11-06,positive,no,", ANOTHERS]).json
    assert waiting() == [("15", "treatment")]
    assert any("laboratory's name" in c for c in done["cautions"]) == (site == "District lab")


def test_among_our_sites_an_unknown_name_is_another_site(run):
    lab = "15,West,2025-11-06,positive,no,", "17,south,2025-11-06,negative,no,"
    assert run(TWO, lab).json["total"]["positive"] == 0
    write("map.yaml", "format: 1", "columns:", "  site: {codes: {West: unknown}}")
    assert run(TWO, lab, "--lab-map", "map.yaml").json["total"]["positive"] == 1


def test_several_unknown_sites_are_not_guessed_at(run):
    lab = "15,Lab A,2025-11-06,positive,no,", "17,Lab B,2025-11-06,negative,no,"
    assert "None of its sites is in the register" in run(TWO, lab).err
    write("map.yaml", "format: 1", "columns:", "  site: {always: unknown}")
    assert run(TWO, lab, "--lab-map", "map.yaml").json["total"]["tested"] == 2


@pytest.mark.parametrize(
    ("day", "days", "positive"),
    [("11-05", 0, 1), ("11-04", 0, 0), ("11-02", 3, 1), ("11-01", 3, 0), ("02-01", 0, 0)],
)
def test_an_earlier_result_counts_only_within_the_days_given(run, day, days, positive):
    lab = f"15,north,2025-{day},positive,no,", ANOTHERS
    done = run(TWO, lab, *["--days-before", str(days)] * bool(days)).json
    assert (done["total"]["positive"], done["lab"]["before_visit"]) == (positive, 1 - positive)
    assert waiting() == [("15", "treatment" if positive else "check")]
    found = reviewed(days_before=days)
    assert (found.overall.positive, found.intake.lab.before_visit) == (positive, 1 - positive)


def test_an_old_result_does_not_spoil_the_visits_own(run):
    run(TWO, ["15,north,2024-01-01,negative,no,", "15,north,2025-11-06,positive,no,"])
    assert (reviewed().overall.n, reviewed().overall.positive) == (1, 1)


def test_a_result_from_before_every_visit_of_a_month_goes_to_none(run):
    visits = "15,north,2025-11-05,yes", "15,north,2025-11-20,no"
    lab = ["15,north,2025-11-03,negative,no,"]
    assert run(visits, lab).json["total"]["tested"] == 0
    assert waiting() == [("15", "check")]
    assert run(visits, lab, "--days-before", "2").json["total"]["not_tested"] == 0


def test_dates_that_cannot_be_compared_are_counted_or_refused(run):
    assert run(TWO, ["15,north,soon,positive,no,"]).json["lab"]["dates_not_compared"] == 1
    assert "dates: day_first" in run(TWO, ["15,north,11/06/2025,positive,no,"]).err
    assert "--days-before from 0" in run(TWO, [ANOTHERS], "--days-before", "-1").err


@pytest.mark.parametrize(("ours", "theirs"), [("0012", "12"), ("TB 14", "tb14"), ("-", "-")])
def test_an_id_that_nearly_matches_is_checked_and_not_counted(run, ours, theirs):
    visits = f"{ours},north,2025-11-05,yes", "120,north,2025-11-05,yes", TWO[1]
    done = run(visits, [f"{theirs},north,2025-11-06,positive,no,", ANOTHERS]).json
    assert done["total"]["positive"] == 0
    assert waiting("waits_for") == [("test result",), ("check",)]
    assert waiting()[0][0] == "120"


@pytest.mark.parametrize(
    ("first", "then", "note"),
    [
        ("pending,no,lost", "positive,no,none", "lost"),
        ("positive,no,none", "not_done,no,duplicate", "entered twice"),
    ],
)
def test_closing_a_case_does_not_hide_a_positive(run, first, then, note):
    lab = f"15,north,2025-11-06,{first}", f"15,north,2025-11-20,{then}", "17,,,not_done,no,lost"
    assert run(TWO, lab).json["total"]["not_treated"] == 1
    assert waiting("client_id", "waits_for", "note") == [
        ("15", "treatment", f"A follow-up record closed the case: {note}")
    ]


def test_only_a_death_takes_an_untreated_positive_off_the_list_and_that_is_said(run):
    done = run(TWO, ["15,,,positive,no,died", "15,,,not_done,no,duplicate", ANOTHERS]).json
    assert (done["total"]["not_treated"], waiting()) == (1, [])
    assert any("no treatment, 1 died" in caution for caution in done["cautions"])


def test_with_an_empty_lab_file_everyone_still_waits(run):
    done = run(TWO, []).json
    assert waiting() == [("15", "test result"), ("17", "test result")]
    assert done["total"]["tested"] is None
    assert not any("--lab" in caution for caution in done["cautions"])


def test_a_corrected_site_says_where_the_case_is(run):
    mark = prepare("score.yaml").fingerprint
    own = "client_id,site,visit_date,cough,result,fingerprint,needs_test,case_id"
    header = f"SubmissionDate,KEY,Edits,{own},sent__{own.replace(',', ',sent__')}"
    record = f"15,%s,2025-11-05,yes,high,{mark},yes,a"
    visits = [f"2025-11-05,uuid:1,1,{record % 'south'},{record % 'north'}"]
    done = run(visits, [], headers=(header, LAB)).json
    assert waiting("site", "note") == [
        ("south", "The site was corrected. The case went to the phones of north")
    ]
    assert any("stays on the old site's phones" in caution for caution in done["cautions"])


def test_a_review_says_why_it_exits_with_status_1(run):
    visits = *TWO, "18,south,2025-11-05,no"
    done = run(visits, ["15,,2025-11-06,positive,no,", ANOTHERS], command="accuracy")
    assert done.status == 1
    assert "(exit status 1). No sensitivity can be stated. Nobody below" in done.err
