"""What the card says. The expected numbers are worked by hand, or are the source's."""

from xml.etree.ElementTree import fromstring

import pytest

from scoreform.crosstest.paper.text import every
from scoreform.definition.library import library_ids, load
from tests.paper.printing import card, from_library, lines, texts

RESULTS = "results: {high: {from: 1, action: Refer.}, low: {action: Go home.}}"


def looked_up(page):
    """A one-row table, as each column's heading and its cell."""
    rows = [row[1:] for row in lines(page, "block")]
    pairs = zip(rows[::2], rows[1::2], strict=True)
    return {
        key: cell for keys, cells in pairs for key, cell in zip(keys, cells, strict=True) if key
    }


def test_bmi_becomes_a_strip_with_every_height():
    page = card("tb-hiv-auld@1")
    strip = looked_up(page)
    # 18.5 × 1.7² = 53.465. At 200 cm, 74.0 kg is exactly 18.5, which is not below it.
    assert (len(strip), strip["170"], strip["160"], strip["200"]) == (121, "53.4", "47.3", "73.9")
    assert texts(page, "how") == ["Applies if Weight (kg) is the number shown or less."]


def test_each_total_is_in_one_band_with_the_most_severe_first():
    assert [row[:3] for row in lines(card("tb-hiv-auld@1"), "results")] == [
        ["Total 11 or more", "Red", "High risk"],
        ["Total 2 to 10", "Yellow", "Moderate risk"],
        ["Total 0 to 1", "Green", "Low risk"],
    ]


def test_auld_has_a_short_rule():
    assert texts(card("tb-hiv-auld@1"), "enough") == [
        "• Any TB symptom",
        "• Raised temperature",
        "• Severe anaemia",
        "• Underweight",
        "• Male and Ever smoked",
    ]


def test_apri_becomes_a_grid():
    top, *rows = lines(card("hcv-hiv-buyze"), "block")
    (row,) = (row for row in rows if row[0] == "40 IU/L")
    # 0.45 × 40 × 200 / 100 = 36, and 0.45 × 40 × 140 / 100 = 25.2.
    assert (row[top.index("200")], row[top.index("140")]) == ("36", "26")


def test_baik_has_the_papers_probabilities_at_three_prevalences():
    top, *rows = lines(card("tb-empiric-baik@1"), "block")
    assert [row[0] for row in rows] == ["5%", "10% this site", "20%"]
    assert [rows[1][top.index(total)] for total in "3457"] == ["4%", "9%", "17%", "43%"]


@pytest.mark.parametrize(
    ("prevalence", "rows", "results"),
    [
        ("0.05", ["5% this site", "10%", "20%"], ["Moderate risk", "Lower risk"]),
        (
            "0.15",
            ["5%", "10%", "15% this site", "20%"],
            ["High risk", "Moderate risk", "Lower risk"],
        ),
    ],
)
def test_a_sites_own_prevalence_is_marked_and_sets_the_bands(tmp_path, prevalence, rows, results):
    text = load("tb-empiric-baik@1").resolved()
    (file := tmp_path / "site.yaml").write_text(
        text.replace("value: 0.1\n", f"value: {prevalence}\n", 1), encoding="utf-8"
    )
    page = card(str(file))
    assert [row[0] for row in lines(page, "block")[1:]] == rows
    assert [row[2] for row in lines(page, "results")] == results


def test_overlapping_cases_on_one_measurement_become_bands_that_do_not_overlap():
    page = card(f"""
        questions: {{pulse: {{ask: Pulse, range: 20 to 250, whole: yes}}}}
        points:
          pulse:
            cases: [{{if: pulse <= 40 or pulse > 130, add: 3}}, {{if: pulse > 90, add: 1}}]
        {RESULTS}
    """)
    assert lines(page, "item") == [
        ["Pulse", ""],
        ["40 or less", "+3"],
        ["41 to 90", "0"],
        ["91 to 130", "+1"],
        ["above 130", "+3"],
    ]


def test_cases_that_can_overlap_say_to_count_only_the_first():
    page = card(f"""
        questions: {{a: {{ask: A}}, b: {{ask: B}}}}
        points: {{both: {{cases: [{{if: a, add: 2}}, {{if: b, add: 1}}]}}}}
        {RESULTS}
    """)
    assert "Count only the first line that applies." in texts(page, "note")


def test_a_limit_that_depends_on_a_choice_is_a_strip_by_that_choice():
    page = card(f"""
        questions:
          sex: {{ask: Sex, choices: {{female: Female, male: Male}}}}
          hb: {{ask: Hb, range: 2 to 22, decimals: 1}}
        calculated:
          normal: {{cases: [{{if: sex is male, value: 13}}, {{value: 12}}]}}
        points: {{low: {{if: hb < normal, add: 1}}}}
        {RESULTS}
    """)
    assert looked_up(page) == {"Female": "11.9", "Male": "12.9"}


def test_a_formula_of_one_measurement_becomes_a_plain_limit():
    page = card(f"""
        questions: {{count: {{ask: Count, range: 1 to 5000, whole: yes}}}}
        points: {{high: {{if: log10(count) > 3, add: 1}}}}
        {RESULTS}
    """)
    assert texts(page, "within")[0] == "Count 1001 or more"


@pytest.mark.parametrize("condition", ["a + b + c + d > 20", "abs(a - b) > 3", "a * b = 12"])
def test_what_no_table_can_give_is_left_to_the_phone_and_says_so(condition):
    questions = ", ".join(f"{name}: {{ask: {name}, range: 0 to 9}}" for name in "abcd")
    page = card(f"""
        questions: {{{questions}}}
        points: {{hard: {{if: {condition}, add: 1}}}}
        {RESULTS}
    """)
    assert texts(page, "by-phone")[0].endswith("(Use the phone)")
    assert "cannot be worked out with a pen" in texts(page, "warning")[0]


def test_a_continuous_term_gets_a_points_table_its_error_and_a_band_for_the_phone():
    page = card("""
        questions: {weight: {ask: Weight, unit: kg, range: 0 to 180, whole: yes}}
        points: {weight: {add: weight * 0.02}}
        results: {high: {from: 2, action: Refer.}, low: {action: Go home.}}
    """)
    # 99 to 101 kg give 1.98 to 2.02, and 102 gives 2.04. None is over 0.02 from its band's points.
    table = looked_up(page)
    assert (table["97"], table["99"], table["102"]) == ("+1.95", "+2.00", "+2.05")
    assert texts(page, "rounded") == [
        "Points are rounded to 0.05. The total can differ from the phone's by up to 0.021."
    ]
    assert [(row[0], row[2]) for row in lines(page, "results")] == [
        ("Total 2.05 or more", "High"),
        ("Total exactly 2", "Use the phone"),
        ("Total 1.95 or less", "Low"),
    ]


def test_a_points_table_that_needs_no_rounding_needs_no_phone():
    page = card("""
        questions: {nodes: {ask: Nodes, range: 0 to 3, whole: yes}}
        points: {nodes: {add: 2 * nodes}}
        results: {high: {from: 4, action: Refer.}, low: {action: Go home.}}
    """)
    assert looked_up(page) == {"0": "0", "1": "+2", "2": "+4", "3": "+6"}
    assert [row[0] for row in lines(page, "results")] == ["Total 4 or more", "Total 3 or less"]


def test_the_paths_of_a_tree_are_joined_into_a_flow_chart_that_asks_each_question_once():
    page = card("""
        questions: {hiv: {ask: HIV}, cough: {ask: Cough}, age: {ask: Age, range: 0 to 99}}
        rules:
          - {if: hiv and cough, result: refer}
          - {if: hiv and not cough, result: test}
          - {if: not hiv and age >= 60, result: test}
        results: {refer: {action: Refer.}, test: {action: Test.}, home: {action: Go home.}}
    """)
    assert texts(page, "when") == ["HIV?", "Cough?", "Age 60 or more?"]
    (if_hiv,) = every(page, "branch")
    assert texts(if_hiv, "result") == ["Refer", "Test"]
    assert texts(page, "result")[2:] == ["Test", "Home"]


def test_the_card_says_what_to_do_without_a_measurement_only_if_that_can_matter():
    (advice,) = texts(card("tb-hiv-auld@1"), "missing")
    assert "Haemoglobin not known? Total 2 to 7: Moderate risk." in advice
    assert "If you can't, test for TB before preventive therapy." in advice
    assert not texts(card("tb-symptoms-who@1"), "missing")


@pytest.mark.slow_except("sepsis-qsofa", "tb-hiv-auld", "tb-child-smith", "hcv-hiv-buyze")
@pytest.mark.parametrize("score", library_ids())
def test_the_practice_patients_reach_every_result(score):
    definition = load(score)
    page = fromstring(from_library(score)["training-en.html"])
    decisions = definition.program.decisions.values()
    expected = {result.label for decision in decisions for result in decision.results.values()}
    expected |= {"Undecided"} if definition.program.uncertain >= {"result"} else set()
    assert expected <= set(texts(page, "result"))


def test_the_practice_patients_stand_on_both_sides_of_every_limit():
    page = fromstring(from_library("tb-hiv-auld@1")["training-en.html"])
    given = {cell for row in lines(page, "patients") for cell in row}
    assert {"37.5 °C", "37.6 °C", "7.9 g/dL", "8 g/dL", "47.3 kg", "47.4 kg", "not known"} <= given
    assert {"1", "2", "10", "11"} <= set(texts(page, "total"))
