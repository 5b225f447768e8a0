"""Each slip gets the right message, beside the right box."""

import re
from decimal import Decimal

import pytest

from scoreform.adapting.cautions import likely_slip
from scoreform.expressions.numbers import Span
from tests.support import MADE_UP, text_of

CUT_OFF, HIGH = "results.moderate.from:0", "results.high.from:0"
SIMPLE = text_of("""
    questions:
      cough: {ask: Cough}
      fever: {ask: Fever, optional: yes}
    points:
      cough: {if: cough, add: 2}
      fever: {if: fever, add: 1}
    results:
      test: {from: 2, action: Test.}
      wait: {action: Wait.}
    if_undecided: Test.
""")


@pytest.mark.parametrize(
    ("was", "to", "said"),
    [
        ("18.5", "185", "far above"),
        ("115", "11.5", "far below"),
        ("2", "-2", "another sign"),
        ("-3", "-30", "far below"),
        ("37.5", "45", "outside the usual"),
        ("37.5", "38", None),
        ("5", "15", None),
        ("0", "9", None),
    ],
)
def test_what_looks_like_a_slip(was, to, said):
    found = likely_slip(Decimal(was), Decimal(to), Span(Decimal(34), Decimal(42)))
    assert said in found if said else found is None


def test_a_likely_slip_is_confirmed_for_one_value(opened):
    key = "points.cough.add"
    page = opened({"a.yaml": SIMPLE}).type({f"{key}:0": "22", f"{key}:why": "Ours."})
    assert page.is_held_up
    assert not page.press("Yes, it is right").is_held_up
    assert "222 is far above 2" in page.type({f"{key}:0": "222"}).beside(f"{key}:sure")


@pytest.mark.parametrize(
    ("last", "new", "said"),
    [("4", "9", "far above 2"), ("6", "1", "far below 6"), ("4", "5", None), ("9", "9", None)],
)
def test_a_reopened_number_is_held_against_the_original_too(opened, last, new, said):
    key = "points.cough.add"
    change = f"{{set: {key}, was: 2, to: {last}, why: Ours.}}"
    ours = f"format: 1\nid: ours\nversion: 1\nadapts: a.yaml\nchanges: [{change}]"
    page = opened({"a.yaml": SIMPLE, "ours.yaml": ours}).type({f"{key}:0": new})
    assert page.value(f"{key}:0") == new
    assert said in page.beside(f"{key}:sure") if said else page.beside(f"{key}:sure") is None


def test_a_fault_stays_beside_the_box_that_caused_it(auld):
    auld.type({CUT_OFF: "5"}).type({HIGH: "4"}).type({"points.male.add:0": "2"})
    assert "gets “High risk” first" in auld.beside("results.high.from")
    assert auld.beside("results.moderate.from") is auld.beside("points.male.add") is None
    assert "Total 5 to 10" in auld.card
    assert auld.type({CUT_OFF: "3"}).beside("results.high.from") is None


@pytest.mark.parametrize("box", ["id", "version", "title", "use_for", "questions.cough.ask"])
def test_an_empty_box_asks_for_no_key(opened, box):
    assert re.match("Type ", opened({"a.yaml": SIMPLE}).type({box: " "}).beside(box))


def test_a_percentage_is_refused_in_percent(opened):
    page = opened("tb-empiric-baik")
    page.type({"settings.prevalence.value:0": "0.1", "results.high.if:0": "140"})
    assert page.beside("settings.prevalence.value") == "Type a number from 1% to 50%."
    assert page.beside("results.high.if") == "Type a number from 0% to 100%."
    # The highest probability at a prevalence of 10% is 43%.
    page.type({"settings.prevalence.value:0": "10%", "results.high.if:0": "50"})
    assert "nobody can get “High risk”, whatever" in page.text


def test_the_scores_own_caution_comes_with_the_cut_off_that_it_is_about(auld):
    def cautions():
        return re.findall('#caution1">(From a cut-off of 8)', auld.html)

    auld.type({CUT_OFF: "7"})
    assert cautions() == []
    auld.type({CUT_OFF: "8"})
    assert cautions() == ["From a cut-off of 8"]


def test_follow_up_is_added_without_a_guess(opened):
    page = opened({"a.yaml": SIMPLE}).type({"follow_up:for:test": "yes", "follow_up:why": "Lost."})
    assert "undecided people" in page.beside("follow_up")
    assert "who sees" in page.type({"follow_up:undecided": "yes"}).beside("follow_up")
    assert 'value="site"' not in page.html
    assert not page.type({"follow_up:seen_by": "owner"}).is_held_up


@pytest.mark.slow
def test_follow_up_is_dropped_and_the_zip_goes_on_under_its_id(opened):
    page = opened({"a.yaml": (MADE_UP / "linked.yaml").read_bytes()})
    ticks = {f"follow_up:for:{result}": "" for result in ("high", "moderate", "rash.spreading")}
    zipped = page.type({**ticks, "follow_up:why": "No server."}).download()
    assert b"drop: follow_up" in zipped.read("made-up-linked-local.yaml")
    again = opened({"a.zip": zipped.fp.getvalue()})
    assert (again.fingerprint, again.value("follow_up:why")) == (page.fingerprint, "No server.")
