"""No unit is guessed, and nothing that was true of one file is assumed of the next."""

import pytest

from tests.support import text_of
from tests.web.registers import CUTOFFS, SCORE, csv, written
from tests.web.test_register import choose, controls, cutoffs, give

POUNDS = "90", "110", "111", "150"  # 50 kg is 110.2 lb.
KILOS = "41", "49", "51", "68"
TWO_BELOW = [(0, 2, 2), (1, 2, 0)]


def score(unit="kg", span="20 to 250", limit=50):
    questions = f"questions: {{size: {{ask: Size, unit: {unit}, range: {span}}}}}"
    return {
        "score.yaml": text_of(f"""
        {questions}
        points: {{small: {{if: size < {limit}, add: 1}}}}
        results: {{test: {{from: 1, action: Test.}}, wait: {{action: Wait.}}}}
    """)
    }


def table(numbers, heading="Size", **others):
    """The first two people are positive."""
    outcomes = "positive", "positive", "negative", "negative"
    rows = zip(numbers, outcomes, strict=True)
    return csv([{heading: number, "lab_result": outcome, **others} for number, outcome in rows])


def test_nothing_is_counted_until_the_unit_is_chosen(opened):
    page = opened(score()).upload(register=table(POUNDS))
    assert not cutoffs(page)
    assert "1 still to match" in page.text
    assert "Lowest 90, middle 110, highest 150." in page.text
    assert [*controls(page, "Its unit")[0][1]] == ["Choose a unit", "kg", "g", "lb", "Another unit"]
    assert cutoffs(choose(page, {"Its unit": "lb"})) == TWO_BELOW


@pytest.mark.parametrize(
    ("own", "unit", "numbers"),
    [
        (("cm", "50 to 250", 150), "inches", ("50", "59", "59.1", "70")),
        (("cm", "50 to 250", 150), "m", ("1.2", "1.49", "1.5", "1.8")),
        (("°C", "30 to 43", 38), "°F", ("97", "100.3", "100.4", "104")),
        (("°F", "86 to 110", 100.4), "°C", ("36", "37.9", "38", "40")),
    ],
)
def test_common_units_are_converted_also_in_the_next_file(opened, own, unit, numbers):
    page = opened(score(*own))
    for _ in range(2):
        assert not cutoffs(page.upload(register=table(numbers)))
        assert cutoffs(choose(page, {"Its unit": unit})) == TWO_BELOW


@pytest.mark.parametrize(
    ("heading", "numbers", "is_named"),
    [
        ("Weight (lbs)", POUNDS, True),
        ("weight_kg", KILOS, True),
        ("Weight (kg or lb)", KILOS, False),
        ("G", KILOS, False),
    ],
)
def test_a_heading_may_name_the_unit(opened, heading, numbers, is_named):
    page = choose(opened(score()).upload(register=table(numbers, heading)), {"Size": heading})
    assert cutoffs(page) == (TWO_BELOW if is_named else [])


@pytest.mark.parametrize("is_ours", [True, False])
def test_only_our_own_forms_export_is_known_to_be_in_its_unit(opened, is_ours):
    page = opened(score())
    marks = {"fingerprint": page.fingerprint} if is_ours else {}
    page.upload(register=table(KILOS, "size", FormVersion="1", **marks))
    assert ("all matched" in page.text) == is_ours


def test_the_next_file_is_not_divided_as_the_last_was(opened):
    page = opened(score()).upload(register=table(POUNDS))
    choose(page, {"Its unit": "Another unit", "To get kg": "2.20462"})
    assert not cutoffs(page.upload(register=table(KILOS)))
    assert cutoffs(choose(page, {"Its unit": "kg"})) == TWO_BELOW


def test_an_empty_cell_is_asked_about_again(opened):
    page = opened({"score.yaml": SCORE})
    give(page, register=csv(written(cough=("cough", {"no": ""}))))
    assert cutoffs(choose(page, {"An empty cell": "No"})) == CUTOFFS
    rows = written()
    rows[-1]["cough"] = ""
    assert not cutoffs(give(page, register=csv(rows)))
    assert "7 of 29" in choose(page, {"An empty cell": "Not known: leave these rows out"}).text


def test_a_question_that_had_no_column_is_asked_about_again(opened):
    page = give(opened({"score.yaml": SCORE}), register=csv(written(cough=None)))
    assert cutoffs(choose(page, {"Cough": "It was never asked"}))
    assert not cutoffs(give(page, register=csv(written(cough=("Toux", {})))))
    assert "The earlier matching has “It was never asked”" in page.text
    assert cutoffs(choose(page, {"Cough": "Toux"})) == CUTOFFS


def test_a_meaning_for_empty_cells_is_not_kept_unseen(opened):
    page = give(opened({"score.yaml": SCORE}), register=csv(written(cough=("cough", {"no": ""}))))
    assert "includes your matching" in choose(page, {"An empty cell": "No"}).text
    assert "includes your matching" not in give(page, register=csv(written())).text
