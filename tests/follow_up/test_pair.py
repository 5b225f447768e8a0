"""Both forms on JavaRosa with values worked by hand, and the cross-test with planted faults."""

from dataclasses import replace
from datetime import date
from functools import cache

import pytest

from scoreform import api
from scoreform.crosstest.case_list import Submission, as_csv
from scoreform.crosstest.follow_up import with_follow_up
from scoreform.crosstest.run import Run
from scoreform.definition.document import parse_document
from scoreform.engines.javarosa import JavaRosaRecord
from scoreform.engines.protocol import Watch
from scoreform.engines.xform import XForm
from scoreform.releasing.release import prepare
from scoreform.system.errors import ScoreformError
from scoreform.targets.xlsform.forms import follow_up_form, score_form
from tests.support import MADE_UP, text_of

LINKED = (MADE_UP / "linked.yaml").read_text("utf-8")
STRICT = LINKED.replace("  undecided: yes", "  undecided: no")
LIST = "made-up-linked-cases"


@cache
def pair(text=LINKED):
    release = prepare(api.load(parse_document(text, "linked.yaml")))
    return release, score_form(release.localisations), follow_up_form(release.localisations)


def filled_in(form, cases=(), **entries):
    opened = replace(XForm.parse(form.xml, "form"), attachments={f"{LIST}.csv": as_csv(cases)})
    record = JavaRosaRecord(opened, Watch(frozenset(), frozenset()))
    for field, text in entries.items():
        assert record.enter(field, text), field
    return record


def sent(record):
    return Submission.parse(record.submission(), record.form)


def screened(text=LINKED, **entries):
    well = {"client_id": "007", "site": "north", "cough": "no", "fever": "no", "rash": "no"}
    return sent(filled_in(pair(text)[1], **{**well, "draw": "9999", **entries}))


@pytest.mark.parametrize(
    ("text", "entries", "needs_test", "effect"),
    [
        (LINKED, {}, "no", ""),
        (LINKED, {"cough": "yes"}, "yes", "create"),
        (LINKED, {"cough": "yes", "practice": "yes"}, "yes", ""),
        (LINKED, {"rash": "yes"}, "yes", "create"),
        (LINKED, {"draw": "999"}, "yes", "create"),
        (LINKED, {"draw": "1000"}, "no", ""),
        (LINKED, {"fever": "unknown"}, "yes", "create"),  # 0 to 3: low or moderate.
        (STRICT, {"fever": "unknown"}, "no", ""),
        (STRICT, {"fever": "unknown", "cough": "yes"}, "yes", "create"),  # Moderate or high.
    ],
    ids=lambda value: {LINKED: "any", STRICT: "every"}.get(str(value), str(value)),
)
def test_who_becomes_a_case(text, entries, needs_test, effect):
    visit = screened(text, **entries)
    assert (visit.values["needs_test"], visit.effect) == (needs_test, effect)
    assert visit.values["case_id"] == (visit.entity["id"] if effect else "")


def test_the_list_holds_no_answer_and_no_result():
    today = date.today().isoformat()
    assert screened(cough="yes", fever="unknown").saved == {
        "label": f"007 ({today})",
        "client_id": "007",
        "site": "north",
        "visit_date": today,
        "status": "open",
        "total_min": "2",
        "total_max": "5",
    }
    without_total = screened(LINKED.replace("  carry: total\n", ""), cough="yes")
    assert [*without_total.saved] == ["label", "client_id", "site", "visit_date", "status"]


def test_a_case_stays_open_until_the_result_and_the_treatment_are_known():
    visit, form = screened(cough="yes", fever="yes"), pair()[2]
    case = visit.applied_to({})

    def followed_up(result, treated):
        entries = {"case_id": case["name"], "lab_result": result, "treatment_started": treated}
        return filled_in(form, [case], **entries)

    waiting = (
        ("pending", "unknown"),
        ("pending", "yes"),
        ("negative", "unknown"),
        ("positive", "no"),
    )
    assert [sent(followed_up(*outcome)).effect for outcome in waiting] == [""] * 4
    record = followed_up("positive", "yes")
    assert record.label("earlier__total", None) == f"Total points on {case['visit_date']}: 5"
    last = sent(record)
    assert (last.effect, last.values["client_id"]) == ("update", "007")
    assert last.values["case_id"] == visit.values["case_id"]
    closed = last.applied_to(case)
    assert {*closed.values()} == {case["name"], "2", "closed", "north", ""}
    assert filled_in(form, [closed]).choices("case_id") == []


def test_two_visits_with_one_id_are_two_cases_and_the_worker_is_told():
    first, second, elsewhere = (
        screened(cough="yes", site=site).applied_to({}) for site in ("north", "north", "south")
    )
    record = filled_in(pair()[2], [first, second, elsewhere], case_id=second["name"])
    assert record.is_shown("note__repeated")
    record.enter("case_id", elsewhere["name"])
    assert not record.is_shown("note__repeated")


def test_linking_keeps_the_path_and_type_of_every_field():
    start, end = LINKED.index("follow_up:"), LINKED.index("questions:")
    for plain, linked in zip(pair(LINKED[:start] + LINKED[end:])[1:], pair()[1:], strict=True):
        was, now = (
            {(node.path, node.bind.get("type")) for node in XForm.parse(f.xml, "").nodes.values()}
            for f in (plain, linked)
        )
        assert was < now
        assert (plain.entity_list, "entities" in plain.xml) == ("", False)
        assert linked.entity_list == LIST


@cache
def finished():
    release, screening, _ = pair()
    run = Run.begun(release, screening)
    return run.passed(), run


def test_the_pair_passes_and_its_cases_are_counted():
    alone, run = finished()
    test = with_follow_up(alone, run, *pair()[1:])
    # 3 complete outcomes, and 12 with 7 choices of going on, each as practice and not.
    assert test.cases - alone.cases == test.cases_by_purpose["follow_up"] > (3 + 12 * 7) * 2
    assert test.caveats == ()


SCREENING, FOLLOW_UP = 0, 1
FAULTS = {
    "practice opens a case": (SCREENING, "/practice  = 'no'", "/practice  != ''", "effect"),
    "a result is left out": (SCREENING, "or  /data/result  = 'high' or ", "or ", "needs_test"),
    "a classification is left out": (
        SCREENING,
        "= 'spreading', 'yes'",
        "= 'x', 'yes'",
        "needs_test",
    ),
    "the undecided are left out": (
        SCREENING,
        "or ( /data/result  = 'undec",
        "or ('' = 'x",
        "needs_test",
    ),
    "the draw is left out": (SCREENING, "if( /data/test_anyway  = 'yes' or", "if(", "needs_test"),
    "no link": (SCREENING, "/data/meta/entity/@id, ''", "uuid(), ''", "case_id"),
    "one ID for all": (SCREENING, 'value="uuid()"', "value=\"'a'\"", "new ID"),
    "an empty label": (SCREENING, 'label" calculate="concat(', 'label" x="(', "label"),
    "a result on the list": (
        SCREENING,
        '"/data/result" ',
        '"/data/result" entities:saveto="r" ',
        "r:",
    ),
    "the wrong total": (
        SCREENING,
        '" /data/carried__total_max ',
        '" /data/total_min ',
        "total_max",
    ),
    "another list": (SCREENING, f'dataset="{LIST}"', 'dataset="other"', "list"),
    "another list is read": (FOLLOW_UP, f"{LIST}.csv", "other.csv", "case_id"),
    "closed cases are offered": (FOLLOW_UP, "[status = 'open' or", "[true() or", "on offer"),
    "a draft loses its case": (FOLLOW_UP, "'open' or name = ", "'open' or 'x' = ", "reopening"),
    "the wrong ID is copied": (FOLLOW_UP, "]/client_id", "]/label", "client_id"),
    "untreated is closed": (FOLLOW_UP, "= 'negative' and", "!= '' and", "case_status"),
    "practice closes a case": (FOLLOW_UP, "/practice  = 'no'", "/practice  != ''", "effect"),
    "a closed case keeps its ID": (FOLLOW_UP, ' entities:saveto="client_id"', "", "client_id"),
    "the wrong total is shown": (
        FOLLOW_UP,
        'value=" /data/follow_up/earlier_total_max',
        'value=" /data/follow_up/earlier_total_min',
        "range in en",
    ),
    "nobody need be chosen": (
        FOLLOW_UP,
        'not_listed" type="string" required="true()"',
        'not_listed" type="string"',
        "needs a person",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_stops_the_build(fault):
    place, old, new, named = FAULTS[fault]
    forms = list(pair()[1:])
    assert old in forms[place].xml
    forms[place] = replace(forms[place], xml=forms[place].xml.replace(old, new))
    with pytest.raises(ScoreformError, match="Linked follow-up and the definition") as stopped:
        with_follow_up(*finished(), *forms)
    assert named in str(stopped.value)


@pytest.mark.slow
def test_a_visit_with_a_scanned_id_a_long_list_of_sites_and_fractional_points_builds(tmp_path):
    (tmp_path / "sites.csv").write_text("name,label,district\nA1,Hill,East\nB2,Lake,West\n")
    body = """
        record:
          client_id: {ask: TB number, barcode: yes, pattern: "TB-[0-9]{4}", example: TB-0123}
          site: {ask: Facility, choices_file: sites.csv}
        follow_up: {for: [risk.high], undecided: no, seen_by: site, carry: total.risk}
        questions:
          age: {ask: Age, unit: years, range: 1 to 99, from_birth_date: years}
          pale: {ask: Pale, optional: yes}
        classifications:
          risk:
            points: {age: {add: age / 7}, pale: {if: pale, add: 1}}
            results: {high: {from: 5, action: Test.}, low: {colour: green}}
            if_undecided: Look again.
    """
    (tmp_path / "visit.yaml").write_text(text_of(body), "utf-8")
    (built,) = api.build(tmp_path / "visit.yaml", out=tmp_path / "build")
    assert built.crosstest.cases_by_purpose["follow_up"] > 174
    assert "how the follow-up form picks" in (built.folder / "crosstest.html").read_text("utf-8")


@pytest.mark.slow
def test_the_pair_passes_in_every_language_of_a_library_score(tmp_path):
    path = tmp_path / "ours.yaml"
    path.write_text(
        "format: 1\nid: ours\nversion: 1\nadapts: tb-hiv-auld@2\nchanges:\n- add: follow_up\n"
        "  to: {for: [high, moderate], undecided: yes, seen_by: owner, carry: total}\n  why: A.\n"
    )
    release = prepare(path, ["en", "fr", "pt", "sw", "ar"])
    forms = score_form(release.localisations), follow_up_form(release.localisations)
    run = Run.begun(release, forms[0])
    assert with_follow_up(run.passed(), run, *forms).cases_by_purpose["follow_up"] > 174
