"""What an officer types is kept, checked and explained, in real browsers."""

from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from scoreform.definition.library import load
from tests.support import MADE_UP, text_of
from tests.web.browsing import box, download, fill, settle, start
from tests.web.serving import serving
from tests.web.test_media import CHOSEN

pytestmark = pytest.mark.slow

CUT_OFF, WHY = "results.moderate.from:0", "results.moderate.from:why"
FEVER = text_of("""
    questions:
      temp: {ask: Temperature, range: 30 to 43, decimals: 1}
      cough: {ask: Cough}
    screens: {both: {title: Signs, questions: [temp, cough]}}
    results: {hot: {if: temp > 38 and cough, action: Test.}, home: {action: Send home.}}
""")
MINISTRY = """\
format: 1
id: ours
version: 1
adapts: {adapts}
changes:
  - {{set: {key}, was: {was}, to: {to}, why: Too few tests.}}
"""


def start_with(page, folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    start(page, [folder / name for name in files])


def press(page, words):
    page.get_by_role("button", name=words, exact=True).first.click()
    settle(page)


def past_the_id(page, id="1"):
    press(page, "Start the form")
    box(page, "answer:client_id").fill(id)
    press(page, "Next")


def test_two_tabs_add_to_each_other_and_keep_their_own_patients(page):
    start(page, "tb-hiv-auld")
    (other := page.context.new_page()).goto(page.url)
    fill(page, {CUT_OFF: "3", WHY: "Cost."})
    box(other, "language:fr").check()
    expect(box(other, CUT_OFF)).to_have_value("3")
    press(page, "Start the form")
    expect(box(page, "language:fr")).to_be_checked()
    expect(box(page, CUT_OFF)).to_have_value("3")

    box(page, "answer:client_id").fill("first")
    press(page, "Next")
    press(other, "Start the form")
    expect(box(other, "answer:client_id")).to_have_value("")


def test_a_second_tab_does_not_write_over_a_box(page):
    action = "results.low.action"
    start(page, "tb-hiv-auld")
    (other := page.context.new_page()).goto(page.url)
    settle(other)
    other.route("**/*?wait", lambda route: route.abort())  # It must not catch up by itself.
    fill(page, {action: "Go home."})
    fill(other, {action: "Rest."})
    fill(other, {action: "Rest. Go home."})
    expect(box(other, f"{action}:clash+")).to_contain_text("Saved first: “Go home.”")
    other.unroute("**/*?wait")
    press(other, "Use this")
    page.reload()
    expect(box(page, action)).to_have_value("Rest. Go home.")


def test_a_reload_shows_what_was_just_typed(page):
    start(page, "tb-hiv-auld")
    page.evaluate("() => { navigator.sendBeacon = () => true }")  # As if it came too late.
    box(page, CUT_OFF).fill("3")
    page.reload()
    expect(box(page, CUT_OFF)).to_have_value("3")
    settle(page)


def test_work_outlasts_the_server_with_what_was_typed_while_it_was_down(page, tmp_path):
    with serving(tmp_path) as first:
        page.goto(first.url)
        start(page, "tb-hiv-auld")
        fill(page, {CUT_OFF: "3"})
    box(page, WHY).fill("Typed meanwhile.")
    expect(page.locator("#trouble")).to_contain_text("does not answer")
    with serving(tmp_path, urlsplit(first.url).port):
        settle(page)
        expect(page.locator("#trouble")).to_be_hidden()
        page.goto(first.url)
        page.get_by_role("link", name="1 change").click()
        expect(box(page, CUT_OFF)).to_have_value("3")
        expect(box(page, WHY)).to_have_value("Typed meanwhile.")
        settle(page)


def test_a_reopened_change_needs_its_own_reason_and_version(page, downloads, tmp_path):
    change = {"key": "results.hot.if", "was": "temp > 38 and cough", "to": "temp > 39 and cough"}
    files = {"base.yaml": FEVER, "ours.yaml": MINISTRY.format(adapts="base.yaml", **change)}
    start_with(page, tmp_path, files)
    fill(page, {"results.hot.action": "Test today."})
    expect(box(page, "results.hot.action:why")).to_have_value("")
    fill(page, {"results.hot.action:why": "No delay.", "results.hot.if:0": "40"})
    press(page, "The reason still holds")
    expect(page.locator("#save")).to_be_disabled()
    press(page, "Make it version 2")
    download(page, downloads).extractall(tmp_path / "new")
    adaptation = load(tmp_path / "new/ours.yaml").adaptation
    assert adaptation.version == "2"
    assert [change.why for change in adaptation.changes] == ["Too few tests.", "No delay."]


def test_a_translation_is_edited_and_outlasts_its_tick(page):
    start(page, "tb-hiv-auld")
    box(page, "language:fr").check()
    expect(box(page, "use_for@fr")).to_contain_text("VIH")
    fill(page, {"results.low.action@fr": "Rentrez chez vous."})
    box(page, "language:fr").uncheck()
    settle(page)
    page.reload()
    box(page, "language:fr").check()
    page.locator("#card").select_option("fr")
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("Rentrez chez vous.")


def test_slips_are_named_beside_their_boxes(page):
    start(page, "tb-hiv-auld")
    card = page.frame_locator("iframe").locator("body")
    fill(page, {"points.temperature.if:0": "37"})
    fill(page, {"points.temperature.if:0": "37,"})
    expect(card).to_contain_text("above 37.5")
    fill(page, {CUT_OFF: "12", "points.underweight.if:0": "185"})
    expect(box(page, "results.moderate.from!")).to_contain_text("gets “High risk” first")
    expect(box(page, "points.underweight#")).to_contain_text("185 is far above 18.5")
    expect(box(page, "points.temperature.if!")).to_contain_text("is not a number")


def test_a_prevalence_is_in_percent_and_lost_results_are_named(page):
    start(page, "tb-empiric-baik")
    expect(box(page, "settings.prevalence.value:0")).to_have_value("10")
    fill(page, {"settings.prevalence.value:0": "1"})
    row = box(page, "settings.prevalence#")
    expect(row).to_contain_text("nobody can get “High risk” or “Moderate risk”")
    expect(row).to_contain_text("At 5%, no total reaches high risk.")


def test_a_text_in_doubt_leads_to_its_box(page):
    start(page, "tb-hiv-auld")
    fill(page, {"points.anaemia.if:0": "9"})
    (link := page.get_by_role("link", name="Reword it").and_(page.locator("[href$=label]"))).click()
    expect(box(page, "points.anaemia.label")).to_be_focused()
    fill(page, {"points.anaemia.label": "Low blood"})
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("Low blood")
    expect(link).to_have_count(0)


def test_the_people_and_the_cards_results_are_in_view_beside_the_box(page):
    start(page, "tb-hiv-auld")
    box(page, CUT_OFF).evaluate("box => box.scrollIntoView({block: 'center'})")
    fill(page, {CUT_OFF: "3"})
    man = page.locator(".people li", has_text="Male, Ever smoked").first
    expect(man).to_contain_text("now Low risk, was Moderate risk")
    expect(man).to_be_in_viewport(ratio=1)
    top, bottom = page.locator("#paper").evaluate("""paper => {
        const frame = paper.getBoundingClientRect(), scale = frame.width / paper.offsetWidth;
        const rows = paper.contentDocument.querySelector("[data-result=low]").closest("table")
            .getBoundingClientRect();
        return [rows.top * scale, frame.top + rows.bottom * scale];
    }""")
    assert 0 <= top < bottom <= 650


def test_the_click_after_a_correction_counts_and_the_phone_ends_on_a_new_patient(page, tmp_path):
    start_with(page, tmp_path, {"score.yaml": FEVER})
    past_the_id(page)
    box(page, "answer:temp").fill("39,")
    press(page, "Next")
    expect(box(page, "answer:temp!")).to_be_visible()
    box(page, "answer:temp").fill("39")
    box(page, "answer:cough=yes").click(delay=1000)  # The server answers while it is pressed.
    press(page, "Next")
    expect(page.locator("#screen")).to_contain_text("Test.")
    press(page, "New patient")
    expect(box(page, "answer:client_id")).to_have_value("")


def test_the_phone_shows_pictures_and_lists(page, tmp_path):
    start_with(page, tmp_path, CHOSEN)
    press(page, "Start the form")
    page.get_by_label("Ngelehun").check()
    box(page, "answer:client_id").fill("1")
    press(page, "Next")
    page.locator("#screen img").first.evaluate("picture => picture.decode()")
    expect(page.locator("#screen audio").first).to_be_visible()


def test_a_dose_and_a_classification_are_changed(page):
    start(page, [MADE_UP / "sick-child.yaml", MADE_UP / "amoxicillin.csv"])
    fill(page, {"tables.amoxicillin.rows.2.tablets:0": "20"})
    expect(page.locator("#reclassified")).to_contain_text("another dose")
    press(page, "Yes, it is right")
    fill(page, {"classifications.danger.results.refer.if:0": "110"})
    expect(page.locator(".people li").first).to_contain_text("now No danger sign, was Danger sign")


def test_follow_up_is_chosen_with_ticks(page):
    start(page, [MADE_UP / "linked.yaml"])
    box(page, "follow_up:for:moderate").uncheck()
    expect(page.locator("#reclassified")).to_contain_text("no longer go on the follow-up list")
    fill(page, {"follow_up:why": "Too few staff."})
    expect(page.locator("#save")).to_be_enabled()


def test_the_work_moves_to_a_later_version_of_its_base(page, tmp_path):
    change = {"key": "results.moderate.from", "was": 2, "to": 3}
    start_with(page, tmp_path, {"ours.yaml": MINISTRY.format(adapts="tb-hiv-auld@1", **change)})
    page.get_by_role("button", name="Move to the latest version").click()
    expect(page.locator("#news")).to_contain_text("Serious illness")
    expect(box(page, "version")).to_have_value("2")
    expect(box(page, CUT_OFF)).to_have_value("3")
    expect(page.locator("#upgrade")).to_have_count(0)
