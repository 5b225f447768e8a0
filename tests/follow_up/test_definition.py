"""The key `follow_up`: what is refused, how it is adapted, and how reviewers see it."""

from io import BytesIO
from textwrap import dedent

import pytest
from pypdf import PdfReader

from scoreform import api
from scoreform.adapting.pack import pack
from scoreform.definition.document import parse_document
from scoreform.i18n.translation import Translation
from scoreform.releasing.release import prepare
from scoreform.system.errors import ScoreformError
from tests.support import MADE_UP, text_of

LINKED = MADE_UP / "linked.yaml"
SITE = "  site: {ask: Clinic, choices: {north: North clinic, south: South clinic}}"
FOR = "[high, moderate, rash.spreading]"


def changed(*edits):
    text = LINKED.read_text("utf-8")
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return api.load(parse_document(text, "linked.yaml"))


@pytest.fixture
def adapted(tmp_path):
    (tmp_path / "linked.yaml").write_bytes(LINKED.read_bytes())

    def write(changes, base="linked.yaml"):
        path = tmp_path / "ours.yaml"
        head = f"format: 1\nid: ours\nversion: 1\nadapts: {base}\nchanges:\n"
        path.write_text(head + dedent(changes), "utf-8")
        return path

    return write


@pytest.mark.parametrize(
    ("old", "new", "place", "said"),
    [
        (FOR, "[hihg]", "follow_up.for", "'high'"),
        (FOR, "[spreading]", "follow_up.for", "rash.spreading"),
        (FOR, "[high, undecided]", "follow_up.for", "undecided: yes"),
        (FOR, "[not_applicable]", "follow_up.for", "no result 'not_applicable'"),
        (FOR, "[]", "follow_up.for", "1 or more"),
        ("  undecided: yes\n", "", "follow_up", "undecided: yes"),
        ("  seen_by: site\n", "", "follow_up.seen_by", "is missing"),
        ("seen_by: site", "seen_by: everyone", "follow_up.seen_by", "not allowed"),
        ("carry: total", "carry: total.rash", "follow_up.carry", "no total"),
        ("carry: total", "carry: cough", "follow_up.carry", "no total"),
        (SITE, "  site: {ask: Clinic}", "follow_up.seen_by", "chosen from a list"),
        ("South clinic}", "South clinic}, optional: yes", "follow_up.seen_by", "optional"),
        (
            SITE,
            f"{SITE}\n  client_id: {{ask: ID, optional: yes}}",
            "record.client_id.optional",
            "ID",
        ),
        (SITE, f"{SITE}\n  client_id: {{ask: ID, type: number}}", "record.client_id.type", "text"),
        (SITE, f"{SITE}\n  case_id: {{ask: Case}}", "record.case_id", "already used"),
        ("\nrecord:", "\nlaboratory: no\nrecord:", "follow_up", "no follow-up form"),
    ],
)
def test_a_fault_is_refused_at_its_line(old, new, place, said):
    with pytest.raises(ScoreformError) as refused:
        changed(old, new)
    (problem,) = refused.value.problems
    assert (problem.place, bool(problem.line)) == (place, True)
    assert said in str(problem)


def test_a_worse_result_that_calls_for_the_same_action_must_be_followed_up():
    with pytest.raises(ScoreformError, match="the more severe 'high' is not followed up"):
        changed(FOR, "moderate", "action: Test.}", "action: Test., also_if_worse: yes}")


@pytest.mark.parametrize("results", ["rash.spreading", "[high, moderate, low]"])
def test_undecided_need_not_be_said_where_it_changes_nothing(results):
    assert changed(FOR, results, "  undecided: yes\n", "").program.follow_up


def test_a_score_that_is_not_linked_may_use_the_names_itself():
    body = """
        record: {case_id: {ask: Case}}
        questions: {needs_test: {ask: Needs a test}}
        results:
          test: {if: needs_test, action: Test.}
          home: {action: Go home.}
    """
    assert api.check(parse_document(text_of(body), "own.yaml")).id == "made-up"


def test_every_part_counts_in_the_fingerprint_and_survives_resolving():
    variants = [
        changed(),
        changed(FOR, "high"),
        changed("  undecided: yes", "  undecided: no"),
        changed("seen_by: site", "seen_by: owner"),
        changed("  carry: total\n", ""),
    ]
    assert len({prepare(variant).fingerprint for variant in variants}) == 5
    for variant in variants:
        again = api.load(parse_document(variant.resolved(), "resolved.yaml"))
        assert again.program.follow_up == variant.program.follow_up


def test_an_adaptation_links_a_library_score_which_keeps_its_standing(adapted):
    change = (
        "- {add: follow_up, to: {for: [high, moderate], undecided: yes, seen_by: owner}, why: A.}"
    )
    ours = adapted(change, "tb-hiv-auld@2")

    described = api.show(ours)

    assert (described.status, bool(described.accuracy)) == ("published", True)
    assert [row[1:] for row in described.tables[-1].rows] == [
        ("Who goes on the list", "High risk; Moderate risk"),
        ("Undecided people", "On the list if any result still possible is one of those"),
        ("Who sees a case", "Only the user who screened the person"),
        ("What the list holds", "ID, site, date of visit, open or closed"),
    ]


def test_diff_gives_the_change_in_words_and_warns_of_who_is_dropped(adapted):
    ours = adapted("""
        - {drop: follow_up.for.3, was: rash.spreading, why: No test for it.}
        - {set: follow_up.undecided, was: yes, to: no, why: Too many.}
    """)

    compared = api.diff(LINKED, ours)

    assert [(str(change), change.why) for change in compared.changes] == [
        (
            "Linked follow-up, for: was “High, Moderate, Rash: Spreading”, is now “High, Moderate”",
            "No test for it.",
        ),
        ("Linked follow-up, undecided people too: was “yes”, is now “no”", "Too many."),
    ]
    assert compared.warnings == (
        "These no longer go on the follow-up list: Rash: Spreading; some who are undecided.",
    )


def test_an_adaptation_that_adds_a_result_must_say_whether_it_is_followed_up(adapted):
    new = (
        "- {add: results.urgent, before: high, to: {if: cough and rash, action: Refer.}, why: A.}\n"
    )
    with pytest.raises(ScoreformError, match="'urgent' is new, and nothing says"):
        api.load(adapted(new))
    same = f"- {{set: follow_up.for, was: {FOR}, to: {FOR}, why: The hospital tests them.}}"
    assert "urgent" not in api.load(adapted(new + same)).program.follow_up.results


def test_check_says_that_use_leaves_the_list_behind(tmp_path):
    part = LINKED.read_text("utf-8").replace(", test_anyway: 0.1", "")
    (tmp_path / "part.yaml").write_text(part, "utf-8")
    visit = tmp_path / "visit.yaml"
    visit.write_text(text_of("classifications: {tb: {use: part.yaml}}"), "utf-8")
    assert any("'use' does not bring in" in remark for remark in api.check(visit).remarks)


def test_only_a_linked_score_needs_the_wording_of_follow_up_translated():
    text = LINKED.read_text("utf-8")
    plain = changed(text[text.index("follow_up:") : text.index("questions:")], "")

    def missing(definition):
        return {rendering.text.place for rendering in Translation(definition, "am").renderings}

    assert "follow_up.pick" in missing(changed()) - missing(plain)
    assert not any(place.startswith("follow_up.") for place in missing(plain))


@pytest.mark.slow
def test_the_pack_shows_who_is_listed_and_the_follow_up_screen():
    pages = PdfReader(BytesIO(pack(LINKED).pdf)).pages
    text = " ".join(" ".join(page.extract_text() for page in pages).split())
    assert "Who sees a case The phones of the site" in text
    assert "Keep following this person?" in text
