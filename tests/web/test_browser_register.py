"""Each way in which a register differs from a plain table, explained by clicks alone."""

from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

from scoreform.formats.xlsx import workbook
from tests.support import text_of
from tests.web.browsing import box, fill, in_own_units, settle, start
from tests.web.registers import (
    CUTOFFS,
    OUTCOME,
    PEOPLE,
    QUESTIONS,
    SCORE,
    cells,
    csv,
    widened,
    with_lab_file,
    written,
)

pytestmark = pytest.mark.slow


def file(name, content):
    buffer = content.encode() if isinstance(content, str) else content
    return {"name": name, "mimeType": "application/octet-stream", "buffer": buffer}


def give(page, content, role="register", name=None):
    """Each measurement is said to be in the score's own unit."""
    box(page, f"{role}-file").set_input_files(file(name or f"{role}.csv", content))
    expect(box(page, f"{role}-given")).to_be_visible()
    settle(page)
    in_own_units(page)


def begin(page, content, score=SCORE, name=None):
    start(page, [file("score.yaml", score)])
    give(page, content, name=name)


def choose(page, choices, within="#matching"):
    for label, option in choices.items():
        control = page.locator(within).locator("select, input").and_(page.get_by_label(label))
        if control.evaluate("box => box.tagName") == "SELECT":
            control.select_option(label=option)
        else:
            control.fill(option)
        settle(page)


def expect_no_figures(page):
    expect(box(page, "unmatched")).to_be_visible()
    expect(box(page, "all-cutoffs")).to_have_count(0)


def expect_cutoffs(page, cutoffs=CUTOFFS):
    rows = page.locator("#all-cutoffs tbody tr")
    expect(rows.locator("th")).to_contain_text([f"{total} or more" for total, _, _ in cutoffs])
    expect(rows.locator("td:nth-of-type(1)")).to_have_text([f"{n} of 10" for _, n, _ in cutoffs])
    expect(rows.locator("td:nth-of-type(2)")).to_have_text([f"{n} of 30" for _, _, n in cutoffs])


def test_a_dropped_register_keeps_the_saved_matching(page):
    text = csv(written(cough=("Coughing", {})))
    begin(page, text)
    choose(page, {"Cough": "Coughing"})
    page.get_by_role("button", name="Remove").click()
    settle(page)
    dropped = page.evaluate_handle("new DataTransfer()")
    dropped.evaluate("(held, text) => held.items.add(new File([text], 'next.csv'))", text)
    box(page, "register-upload").dispatch_event("drop", {"dataTransfer": dropped})
    expect(box(page, "register-given")).to_be_visible()
    settle(page)
    in_own_units(page)
    expect_cutoffs(page)


def test_bands_count_until_a_new_threshold_splits_one(page):
    begin(page, csv(written(age=("Age group", {"30": "15-44", "50": "45+"}))))
    choose(page, {"Age": "Age group"})
    in_own_units(page)
    expect_no_figures(page)
    page.get_by_role("button", name="These are bands").click()
    expect_cutoffs(page)
    expect(box(page, "plain-counts")).to_contain_text("It finds 7 of 10")
    fill(page, {"points.older.if:0": "40"})
    expect(box(page, "columns")).to_contain_text("changes at 40 years, which is inside this band")
    expect_no_figures(page)


def test_ticks_and_blanks(page):
    begin(page, csv(written(cough=("cough", {"yes": "✓", "no": ""}))))
    choose(page, {"“✓” (14 rows)": "Yes"})
    expect_no_figures(page)
    choose(page, {"An empty cell (26 rows)": "No"})
    expect_cutoffs(page)


def test_999_and_not_done(page):
    rows = written()
    rows[-1]["hb"], rows[-2]["hb"] = "999", "Not done"
    begin(page, csv(rows))
    expect_no_figures(page)
    choose(page, {"“999”": "Not known", "“not done”": "Not known"})
    # Two negative people now have a total of 0 to 1.
    expect_cutoffs(page, [(0, 10, 30), (1, 9, 17), (2, 7, 7), (4, 3, 1)])


def test_other_units(page):
    months, per_litre = {"30": "360", "50": "600"}, {"7": "70", "12": "120"}
    begin(page, csv(written(age=("age", months), hb=("Hgb", per_litre))))
    age, hb = (f"[aria-label='Column for: {name}']" for name in ("Age", "Haemoglobin"))
    expect(page.locator(age)).to_contain_text("40 rows have a number outside 0 to 120 years")
    choose(page, {"Its unit is": "Another unit", "To get years, divide by": "12"}, age)
    choose(page, {"Haemoglobin": "Hgb"})
    expect_no_figures(page)
    choose(page, {"Its unit is": "g/L"}, hb)
    expect_cutoffs(page)


def test_a_question_that_was_never_asked(page):
    begin(page, csv(written(age=None)))
    choose(page, {"Age": "It was never asked"})
    # The totals are 3 to 4, 2 to 3, and 0 to 1. Whoever may reach a cut-off counts.
    expect_cutoffs(page, [(0, 10, 30), (1, 10, 30), (2, 7, 7), (3, 7, 7), (4, 3, 1)])
    expect(box(page, "cautions")).to_contain_text("“Age” was never asked")


def test_the_sheet(page):
    book = workbook({"January": cells(PEOPLE[:5]), "February": cells(PEOPLE)})
    begin(page, book, name="register.xlsx")
    expect_no_figures(page)
    choose(page, {"Sheet": "February"})
    in_own_units(page)
    expect_cutoffs(page)


def test_the_encoding(page):
    begin(page, csv(written(cough=("Toux récente", {}))).encode("cp1252"))
    western = "Windows: English, French, Portuguese, Spanish, Swahili"
    choose(page, {"How its letters are stored": western, "Cough": "Toux récente"})
    in_own_units(page)
    expect_cutoffs(page)


def test_a_lab_file_with_its_own_id_and_words_and_no_zeros(page):
    register, lab = with_lab_file()
    start(page, [file("score.yaml", SCORE)])
    give(page, csv(lab), "lab")
    choices = {"“mtb seen”": "Positive", "“mtb not seen”": "Negative"}
    choose(page, {"The person's ID": "Lab no", OUTCOME: "Xpert", **choices})
    give(page, csv(register))
    choose(page, {"The person's ID": "Folder"}, "#register-columns")
    expect_no_figures(page)
    choose(page, {"40 IDs of the lab file would match": "Link them: 007 and 7 are one person"})
    expect_cutoffs(page)


def test_a_cut_off_on_a_probability_is_used(page):
    score = text_of(f"""{QUESTIONS}
    probability: total / 10 + 0.03
    results:
      test: {{if: probability >= 0.2, action: Test.}}
      wait: {{action: Wait.}}
    """)
    begin(page, csv(PEOPLE), score)
    expect(box(page, "adopt")).to_have_count(0)
    page.get_by_role("slider").press("ArrowLeft")
    page.get_by_role("button", name="Use this cut-off").click()
    expect(box(page, "results.test.if:0")).to_have_value("13")
    expect(box(page, "before-and-after")).to_contain_text("With the changes 60022525")


def test_the_monthly_counts(page):
    days = ["03/04/2025"] * 14 + ["03/05/2025"] * 26
    begin(page, csv([person | {"Seen": day} for person, day in zip(PEOPLE, days, strict=True)]))
    page.get_by_label("Count who was screened").check()
    choose(page, {"Date of the visit": "Seen", "In its dates, 03/04 is": "3 April"})
    box(page, "needs-test:test").check()
    months = ["2025-04 1410147Not known", "2025-05 260263Not known", "All 40104010Not known"]
    expect(page.locator("#months tbody tr")).to_have_text(months)
    if page.context.browser.browser_type.name == "chromium":
        with page.expect_download() as saved:
            page.get_by_role("button", name="Download the workbook").click()
        assert "xl/workbook.xml" in ZipFile(saved.value.path()).namelist()


def test_a_list_offers_all_the_headings_of_a_wide_table_once_it_is_used(page):
    begin(page, csv(widened(written(cough=("Coughs", {})))))
    column = page.locator("#columns").get_by_label("Cough", exact=True)
    column.focus()
    column.select_option(label="Extra 3")
    settle(page)
    expect_no_figures(page)
    column.select_option(label="Coughs")  # The list stays whole when the page is redrawn.
    expect_cutoffs(page)
    page.reload()
    column.focus()
    expect(column.locator("option:checked")).to_have_text("Coughs")
    expect(column.locator("option", has_text="Coughs")).to_have_count(1)
    expect(column.locator("option", has_text="Extra")).to_have_count(150)
