"""Monthly reports of small registers, each counted by hand."""

import csv
import json
import re
from pathlib import Path
from zipfile import ZipFile

import pytest
from openpyxl import load_workbook

from scoreform.releasing.release import prepare
from tests.files.system import mode, posix_only
from tests.support import text_of, write

SCORE = """
    questions:
      cough: {ask: Cough}
      hb: {ask: Hb, range: 2 to 22, optional: yes, ask_if: not cough, if_not_asked: 9}
      fits: {ask: Fits}
    points:
      cough: {if: cough, add: 2}
      anaemia: {if: hb < 8, add: 3}
    results:
      high: {from: 2, action: Test.}
      low: {action: Reassure.}
    if_undecided: Measure it.
    classifications:
      danger:
        title: Danger signs
        results:
          refer: {if: fits, action: Refer.}
          none: {label: No danger sign}
"""
HEADER = "client_id,site,visit_date,practice,cough,hb,fits"
HIGH, LOW, UNDECIDED = "no,yes,,no", "no,no,12,no", "no,no,,no"
REGISTER = [
    f"ZQ01,Hill,2025-01-05,{HIGH}",
    f"ZQ02,Hill,2025-01-31,{HIGH}",
    f"ZQ03, hill ,2025-01-09,{UNDECIDED}",
    "ZQ04,Hill,2025-01-10,no,no,12,yes",
    "ZQ05,Hill,2025-01-10,yes,yes,,no",
    f"ZQ06,Hill,2025-02-01,{HIGH}",
    f"ZQ07,Lake,2025-02-11,{LOW}",
    "ZQ08,Lake,2025-02-12,no,maybe,12,no",
]
LAB_HEADER = "client_id,follow_up_date,practice,lab_result,treatment_started"
LAB = [
    "ZQ01,2025-01-06,no,pending,unknown",
    "zq01,2025-02-07,no,positive,yes",
    "ZQ01,2025-04-07,no,negative,no",
    "ZQ02,2025-02-03,no,positive,no",
    "ZQ03,2025-02-03,yes,positive,yes",
    "ZQ05,2025-02-03,no,positive,yes",
    "ZQ06,2025-02-03,no,indeterminate,no",
    "ZQ07,2025-02-13,no,negative,yes",
]
WHOLE = "--lab", "lab.csv", "--needs-test", "high"


@pytest.fixture
def run(cli):
    write("score.yaml", text_of(SCORE))
    write("data.csv", HEADER, *REGISTER)
    write("lab.csv", LAB_HEADER, *LAB)
    return lambda *options: cli("report", "score.yaml", "data.csv", "--out", "out", *options)


@pytest.fixture
def counts(run):
    def counts(*names, options=WHOLE):
        done = run(*options, "--json")
        assert done.status == 0, done.err
        return [tuple(row[name] for name in names) for row in done.json["rows"]]

    return counts


def test_each_site_and_month_has_its_results(counts):
    names = "high", "low", "undecided", "danger.refer", "danger.none"
    assert counts("site", "period", "screened", "results", "unscored") == [
        ("Hill", "2025-01", 4, dict(zip(names, [2, 1, 1, 1, 3], strict=True)), 0),
        ("Hill", "2025-02", 1, dict(zip(names, [1, 0, 0, 0, 1], strict=True)), 0),
        ("Lake", "2025-02", 2, dict(zip(names, [0, 1, 0, 0, 2], strict=True)), 1),
    ]


def test_outcomes_count_in_the_month_of_the_visit_and_a_positive_stays(counts):
    steps = "needs_test", "not_tested", "tested", "positive", "treated", "not_treated"
    assert counts(*steps) == [(3, 1, 2, 2, 1, 1), (1, 0, 1, 0, 0, 0), (0, 0, 1, 0, 1, 0)]


def test_what_is_left_out_is_counted(run):
    done = run(*WHOLE, "--json").json
    assert (done["left_out"], done["problems"]) == ({"practice": 1}, {"cough: not yes or no": 1})
    assert (done["lab"]["set_aside"], done["lab"]["unmatched_positive"]) == (1, 1)


def test_a_line_of_totals_is_no_visit(run):
    write("data.csv", HEADER, *REGISTER, "Total,,,,,36,")
    done = run("--json").json
    assert (done["total"]["screened"], done["left_out"]) == (7, {"practice": 1, "totals": 1})


def test_a_measurement_is_missing_only_where_it_was_asked_for(counts):
    assert counts("asked", "missing")[:2] == [({"hb": 2}, {"hb": 1}), ({"hb": 0}, {"hb": None})]


def test_too_high_to_read_is_not_missing(counts):
    write("score.yaml", text_of(SCORE.replace("optional: yes", "optional: yes, too_high: 20")))
    write("data.csv", HEADER, "1,A,2025-01-01,no,no,too high,no", f"2,A,2025-01-01,{UNDECIDED}")
    assert counts("asked", "missing", options=()) == [({"hb": 2}, {"hb": 1})]


def test_what_is_not_known_is_never_zero(counts):
    steps = "needs_test", "not_tested", "tested", "positive", "treated", "not_treated"
    assert set(counts(*steps, options=())) == {(None,) * 6}
    sheet = load_workbook("out/report.xlsx")["Total"]
    assert dict(zip(*sheet.values, strict=True))["tested"] is None
    assert "<b>Not known</b> tested" in Path("out/report.html").read_text("utf-8")

    write("lab.csv", "client_id,lab_result", "ZQ01,positive")
    assert counts(*steps)[0] == (3, 2, 1, 1, None, None)
    write("lab.csv", LAB_HEADER)
    assert counts(*steps)[0] == (3, None, None, None, None, None)
    write("data.csv", "visit_date,cough,hb", "2025-01-01,yes,")
    unknown = {"high": 1, "low": 0, "danger.refer": None, "danger.none": None}
    assert counts("site", "results", options=()) == [(None, unknown)]


def test_the_registers_own_outcomes_count_beside_the_lab_file(counts):
    rows = [f"1,A,2025-01-01,{HIGH},positive,yes", f"2,A,2025-01-01,{HIGH},,"]
    write("data.csv", f"{HEADER},lab_result,treatment_started", *rows)
    assert counts("tested", "positive", "treated", options=()) == [(1, 1, 1)]
    write("lab.csv", LAB_HEADER, "1,,no,negative,no", "2,,no,negative,no")
    assert counts("tested", "positive", "treated") == [(2, 1, 1)]


@pytest.mark.parametrize(
    ("visits", "lab", "positive"),
    [
        (["A,2025-01-05", "A,2025-03-05"], ",2025-03-04", [1, 0]),
        (["A,2025-03-05", "A,2025-01-05"], ",2025-03-05", [0, 1]),
        (["A,2025-01-05", "A,2025-01-20"], ",", [1]),
        (["A,2025-01-05", "A,2025-03-05"], ",", [0, 0]),
        (["A,2025-01-05", "B,2025-03-05"], ",2025-03-06", [0, 0]),
        (["A,2025-01-05", "B,2025-03-05"], "a,2025-03-06", [1, 0]),
        (["A,2025-01-05"], "Laboratory,2025-01-05", [1]),
    ],
)
def test_a_result_goes_to_one_visit_or_is_said_to_fit_several(run, visits, lab, positive):
    write("data.csv", HEADER, *(f"7,{visit},{HIGH}" for visit in visits))
    write("lab.csv", "client_id,site,follow_up_date,lab_result", f"7,{lab},positive")
    done = run(*WHOLE, "--json").json
    assert [row["positive"] for row in done["rows"]] == positive
    assert any("1 of them positive, fit no one" in c for c in done["cautions"]) != any(positive)


@pytest.fixture
def linked(run):
    """An export of linked forms. Two sites have a client 1, and records were sent a month late."""
    mark = prepare("score.yaml").fingerprint
    write(
        "data.csv",
        "SubmissionDate,v-client_id,v-site,v-visit_date,q-cough,q-hb,q-fits,result,result_danger,"
        "fingerprint,needs_test,case_id,ReviewState",
        f"2025-02-01,1,Hill,2025-01-31,yes,,no,high,none,{mark},yes,a,",
        f"2025-02-01,1,Lake,2025-01-31,yes,,no,high,none,{mark},yes,b,",
        f"2025-02-01,2,Lake,2025-01-31,no,9,no,low,none,{mark},yes,c,",
        f"2025-02-01,3,Lake,2025-01-31,yes,,no,high,none,{mark},yes,d,rejected",
        "2025-02-01,4,Lake,2025-01-31,no,,,medium,,ffffffffffff,no,,",
    )
    write(
        "lab.csv",
        "follow_up-case_id,follow_up-client_id,follow_up-lab_result,follow_up-treatment_started,"
        "follow_up-stop_reason,meta-instanceID",
        "b,1,positive,no,none,uuid:1",
        "a,1,not_done,no,died,uuid:2",
    )
    return run("--lab", "lab.csv", "--json", "--waiting", "waiting.csv").json


def test_linked_records_are_joined_on_the_case(linked):
    steps = "site", "period", "screened", "needs_test", "not_tested", "positive"
    assert [tuple(row[step] for step in steps) for row in linked["rows"]] == [
        ("Hill", "2025-01", 1, 1, 1, 0),
        ("Lake", "2025-01", 3, 2, 1, 1),
    ]
    assert (linked["stopped"], linked["left_out"]) == ({"died": 1}, {"rejected": 1})
    assert waiting() == [("Lake", "1", "treatment"), ("Lake", "2", "test result")]


def test_a_case_from_another_site_is_not_given_to_someone_with_its_id(linked, counts):
    write("lab.csv", "case_id,client_id,site,lab_result", "gone,2,Hill,positive", "b,1,Lake,neg")
    assert counts("site", "tested", "positive") == [("Hill", 0, 0), ("Lake", 1, 0)]


def test_one_month_is_drawn_as_bars_and_several_as_lines(run):
    run(*WHOLE, "--to", "2025-01")
    page = Path("out/report.html").read_text("utf-8")
    # Of 4 screened, 3 needed a test and 2 were tested. The longest bar is 350.
    assert re.findall(r'd="M0 \d+h([\d.]+)"', page)[:3] == ["350.0", "262.5", "175.0"]
    run(*WHOLE)
    assert Path("out/report.html").read_text("utf-8").count(">2025-02</text>") == 4


def test_a_result_of_a_lost_definition_counts_as_it_was_stored(linked):
    assert (linked["total"]["results"]["medium"], linked["total"]["asked"]) == (1, {"hb": 1})
    assert "The definition of 1 record was not found" in linked["cautions"][0]


@pytest.mark.parametrize(("undecided", "needed"), [("yes", 3), ("no", 2)])
def test_a_definitions_follow_up_says_who_needs_a_test(counts, undecided, needed):
    follow_up = f"    follow_up: {{for: [high], undecided: {undecided}, seen_by: owner}}\n"
    write("score.yaml", text_of(SCORE + follow_up))
    assert counts("needs_test", options=())[0] == (needed,)


def waiting():
    with Path("waiting.csv").open(newline="", encoding="utf-8") as file:
        return [(row["site"], row["client_id"], row["waits_for"]) for row in csv.DictReader(file)]


def test_the_waiting_list_says_what_each_person_waits_for(run):
    run(*WHOLE, "--waiting", "waiting.csv")
    assert waiting() == [
        ("Hill", "ZQ02", "treatment"),
        ("Hill", "ZQ03", "test result"),
        ("Hill", "ZQ06", "repeat test"),
        ("Lake", "ZQ08", "check"),
    ]


@posix_only
def test_the_waiting_list_is_private(run):
    assert run(*WHOLE, "--waiting", "waiting.xlsx").status == 0
    assert mode(Path("waiting.xlsx")) == 0o600


def test_no_output_of_the_report_holds_an_id(run):
    write("data.csv", HEADER, *REGISTER, f"ZQ09,ZQ09,2025-01-01,{LOW}", f"ZQ10,Hill,ZQ10,{LOW}")
    write("ids.yaml", IDENTIFIERS.replace("sites:", "sites:\n  (not recorded): leave out"))
    options = *WHOLE, "--dhis2", "ids.yaml", "--waiting", "waiting.csv"
    texts = [run(*options).out, run(*options, "--json").out]
    texts += (file.read_text("utf-8") for file in Path("out").glob("*.[hj]*"))
    with ZipFile("out/report.xlsx") as book:
        texts += (book.read(part).decode() for part in book.namelist())
    assert len(texts) > 8
    assert not any("zq0" in text.lower() or "zq1" in text.lower() for text in texts)


def test_a_sites_name_stays_text(run):
    write("data.csv", HEADER, f"1,=1+1<script>\x07,2025-01-01,{LOW}")
    run()
    cell = load_workbook("out/report.xlsx")["By site"]["A2"]
    assert (cell.value, cell.data_type) == ("=1+1<script>", "s")
    assert "<script" not in Path("out/report.html").read_text("utf-8")


def test_months_can_be_chosen_and_a_visit_without_a_date_has_none(counts):
    write("data.csv", HEADER, *REGISTER, f"ZQ09,Lake,,{LOW}")
    assert counts("site", "period", "screened")[-1] == ("Lake", None, 1)
    january = *WHOLE, "--from", "2025-01", "--to", "2025-01"
    assert counts("period", "screened", "positive", options=january) == [("2025-01", 4, 2)]


def test_the_order_of_day_and_month_is_never_guessed(run, counts):
    write("data.csv", HEADER, f"1,A,03/04/2025,{LOW}", f"2,A,23/04/2025,{LOW}")
    assert "dates: day_first" in run().err
    write("map.yaml", "format: 1", "dates: day_first")
    assert counts("period", "screened", options=["--map", "map.yaml"]) == [("2025-04", 2)]


@pytest.mark.parametrize(
    ("file", "lines", "options", "message"),
    [
        ("data.csv", ["SubmissionDate,cough,hb", "2025-01-01,no,9"], [], "month of the visit"),
        ("data.csv", [HEADER], [], "no real visit"),
        ("data.csv", [HEADER, f"1,A,soon,{LOW}"], [], "No visit has a date"),
        ("data.csv", [HEADER, "1,A,2025-01-01,no,oui,9,no"], [], "Most rows cannot be scored"),
        ("lab.csv", [LAB_HEADER, "ZQ01,,no,MTB+,no"], WHOLE, "neither positive, negative"),
        ("lab.csv", [LAB_HEADER, "ZQ01,,no,pos,started"], WHOLE, "neither yes, no nor blank"),
        ("lab.csv", [LAB_HEADER, "1,,no,positive,no"], WHOLE, "None of its IDs"),
        ("none", [], ["--needs-test", "hgih"], "Did you mean 'high'"),
        ("none", [], ["--outcome", "xpert"], "no column 'xpert'"),
        ("none", [], ["--from", "2025-13"], "not a month"),
        ("none", [], ["--from", "2026-01"], "no real visit in those months"),
        ("none", [], ["--waiting", "waiting.csv"], "nobody can tell who is still waiting"),
        ("none", [], ["--lab", "lab.csv", "--waiting", "waiting.csv"], "--needs-test"),
        ("none", [], [*WHOLE, "--waiting", "out/waiting.csv"], "outside that folder"),
        ("none", [], [*WHOLE, "--waiting", "lab.csv"], "is being read"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(run, file, lines, options, message):
    write(file, *lines)
    done = run(*options)
    assert (done.status, message in done.err) == (1, True), done.err
    assert not Path("out").exists()
    assert not Path("waiting.csv").exists()


def test_an_edited_report_is_not_replaced(run):
    run()
    write("out/report.html", "My notes")
    assert "was edited" in run().err


IDENTIFIERS = """\
format: 1
sites:
  HILL: OrgUnit0001
  Lake: OrgUnit0002
counts:
  screened: Element0001
  result.high: Element0002.Combination
  result.undecided: Element0002.Combination
  result.not_applicable: Element0003
  positive: Element0004
"""


def sent(run, identifiers, *options):
    write("ids.yaml", identifiers)
    done = run("--dhis2", "ids.yaml", *options)
    return done.err or json.loads(Path("out/dhis2.json").read_bytes())


def test_the_data_value_set_has_the_form_that_dhis2_documents(run):
    extra = "data_set: DataSet0001\nattribute_option_combo: Attribute01\n"
    place = {"period": "202501", "orgUnit": "OrgUnit0001", "attributeOptionCombo": "Attribute01"}
    assert sent(run, IDENTIFIERS + extra, *WHOLE, "--to", "2025-01") == {
        "dataSet": "DataSet0001",
        "dataValues": [
            {"dataElement": "Element0001", **place, "value": "4"},
            {
                "dataElement": "Element0002",
                "categoryOptionCombo": "Combination",
                **place,
                "value": "3",
            },
            {"dataElement": "Element0003", **place, "value": "0"},
            {"dataElement": "Element0004", **place, "value": "2"},
        ],
    }


def test_sites_of_one_unit_are_added_and_an_unknown_count_is_not_sent(run):
    values = sent(run, IDENTIFIERS.replace("Unit0002", "Unit0001"), "--from", "2025-02")
    assert [(v["dataElement"][-1], v["value"]) for v in values["dataValues"]] == [
        ("1", "3"),
        ("2", "1"),
        ("3", "0"),
    ]
    run()
    assert not Path("out/dhis2.json").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("Lake", "Lke", "are not listed: Lake"),
        ("OrgUnit0002", "OrgUnit2", "line 4, sites.Lake: 'OrgUnit2' cannot be"),
        ("Lake: ", "Hill: OrgUnit0003\n  Lake: ", "in other letters"),
        ("result.high", "result.hihg", "Did you mean 'result.high'"),
        ("Element0004", "Element0001", "counted twice"),
    ],
)
def test_identifiers_that_would_send_a_wrong_count_are_refused(run, old, new, message):
    assert message in sent(run, IDENTIFIERS.replace(old, new))
    assert not Path("out").exists()
