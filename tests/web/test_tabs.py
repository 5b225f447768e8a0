"""A tab never writes over what it has not seen."""

import pytest

from tests.web.conftest import Page
from tests.web.registers import SCORE

ACTION, POINTS = "results.test.action", "points.cough.add"


@pytest.fixture
def page(opened):
    return opened({"score.yaml": SCORE})


def send(page, tab, boxes):
    response = page.client.post(f"{page.url}/edit", data=boxes, headers={"X-Scoreform-Tab": tab})
    page.html = response.text
    return page


def change(page, tab, box, seen, text):
    return send(page, tab, {box: text, f"seen/{box}": seen})


def saved(page, box):
    return Page(page.client, page.client.get(page.url)).value(box)


@pytest.mark.parametrize(
    ("box", "start", "first", "later"),
    [
        (ACTION, "Test.", "Test today.", "Test. Keep warm."),
        (f"{POINTS}:0", "2", "3", "4"),
        (f"{POINTS}:why", "Ours.", "Our data.", "Ours. Cost."),
        ("version", "1", "2", "3"),
    ],
)
@pytest.mark.parametrize("choice", ["take", "drop"])
def test_both_edits_are_shown_until_one_is_chosen(page, box, start, first, later, choice):
    page.type({f"{POINTS}:0": "5", f"{POINTS}:why": "Ours."}).type({box: start})
    change(change(page, "a", box, start, first), "b", box, start, later)
    assert f"Saved first: “{first}” Keep this Typed later, and not saved: “{later}”" in page.text
    assert (page.value(box), saved(page, box), page.is_held_up) == (later, first, True)
    send(page, "b", {choice: f"{box} b"})
    assert page.value(box) == saved(page, box) == (later if choice == "take" else first)
    assert "Two tabs" not in page.text


def test_typing_on_does_not_settle_it_and_the_other_reason_does_not_pass(page):
    send(page, "a", {ACTION: "Test today.", f"{ACTION}:why": "No delay."})
    change(page, "b", ACTION, "Test.", "Test. Keep")
    change(page, "b", ACTION, "Test. Keep", "Test. Keep warm.")
    assert saved(page, ACTION) == "Test today."
    send(page, "b", {"take": f"{ACTION} b"})
    assert saved(page, ACTION) == "Test. Keep warm."
    assert "an earlier change" in page.beside(f"{ACTION}:why")


def test_a_tab_may_type_ahead_of_its_page_or_add_to_what_it_has_seen(page):
    change(change(page, "a", ACTION, "Test.", "Test. G"), "a", ACTION, "Test.", "Test. Go.")
    change(page, "b", ACTION, "Test. Go.", "Test. Go. Rest.")
    assert saved(page, ACTION) == "Test. Go. Rest."
    assert "Two tabs" not in page.text


def test_undo_does_not_remove_what_it_has_not_seen(page):
    send(page, "a", {f"{POINTS}:0": "4", f"{POINTS}:why": "Ours."})
    send(page, "b", {"undo": POINTS, f"seen/{POINTS}:0": "3"})
    assert (saved(page, f"{POINTS}:0"), saved(page, f"{POINTS}:why")) == ("4", "Ours.")
    assert "Two tabs" in page.text
