"""The page in real browsers."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support import text_of
from tests.web.browsing import box, download, fill, in_own_units, settle, start

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"

pytestmark = pytest.mark.slow


def test_an_officer_goes_from_the_library_to_a_zip_that_builds_alike(
    page, downloads, cli, tmp_path
):
    start(page, "tb-hiv-auld")
    moderate, low = box(page, "results.moderate#"), box(page, "results.low#")
    fill(page, {"results.moderate.from:0": "3"})
    expect(page.locator("#follows")).to_contain_text("2 of 64 fully answered patterns")
    expect(page.frame_locator("iframe").locator("body")).to_contain_text("3 to 10")
    expect(page.get_by_role("button", name="Download the zip")).to_be_disabled()
    moderate.get_by_label("Reason").press_sequentially("Too few cartridges.")
    box(page, "language:fr").check()
    low.get_by_label("Action").fill("Start *preventive* <therapy>.")
    low.get_by_label("Reason").fill("National guideline.")
    low.get_by_label("In Français").fill("Commencez le *traitement* <préventif>.")
    settle(page)
    page.reload()
    expect(moderate.get_by_label("Reason")).to_have_value("Too few cartridges.")

    page.get_by_label("The register, with").set_input_files(EXAMPLES / "made-up-register.csv")
    page.get_by_label("Lab results, if").set_input_files(EXAMPLES / "made-up-lab-results.csv")
    expect(page.locator("#lab-given")).to_be_visible()
    in_own_units(page)
    page.get_by_role("slider").press("ArrowRight")
    expect(page.locator("#trial")).to_contain_text("total is 4 or more")
    page.get_by_role("button", name="Use this cut-off").click()
    expect(moderate.get_by_label("A total of")).to_have_value("4")

    phone = page.locator("#handset")

    def answer(**answers):
        for name, text in answers.items():
            if text[0].isdigit():
                phone.locator(f"[name='answer:{name}']").fill(text)
            else:
                phone.locator(f"[name='answer:{name}'][value={text}]").check()
        phone.get_by_role("button", name="Next").click()
        settle(page)

    phone.get_by_role("button", name="Start the form").click()
    answer()
    answer(client_id="1", practice="yes")
    answer(serious_signs="no")
    answer(sex="male", ever_smoked="yes")
    answer(cough="no", fever="no", night_sweats="no", weight_loss="no")
    page.get_by_label("Language", exact=True).select_option("fr")
    answer(temperature="375", weight="60")
    expect(phone.get_by_role("alert").first).to_contain_text("20 à 46")
    answer(temperature="37", height="170")
    answer(haemoglobin="12")
    # A man who has smoked scores 2, which is now low.
    expect(phone).to_contain_text("Commencez le *traitement* <\u200bpréventif>.")

    with download(page, downloads) as zipped:
        zipped.extractall(tmp_path / "unzipped")
    fingerprint = page.locator("#fingerprint").inner_text()
    outputs = {path.name for path in (tmp_path / "unzipped").rglob("*")}
    pack = f"tb-hiv-auld-local-pack-{fingerprint}.pdf"
    assert {"tb-hiv-auld-local.xlsx", "card-fr.pdf", "wall-chart-en.pdf", pack} <= outputs
    assert cli("build", "unzipped/tb-hiv-auld-local.yaml").status == 0
    manifest = json.loads((tmp_path / "build/tb-hiv-auld-local/manifest.json").read_text())
    assert manifest["fingerprint"] == fingerprint


def test_it_works_by_keyboard_on_a_narrow_screen(page):
    def tab_to(selector):
        for _ in range(120):
            if page.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
            page.keyboard.press("Tab")
        pytest.fail(f"Tab does not reach {selector}")

    page.set_viewport_size({"width": 320, "height": 640})
    tab_to("[value=tb-hiv-auld]")
    page.keyboard.press("Enter")
    page.wait_for_url("**/score/*")
    tab_to("[name='results.moderate.from:0']")
    page.keyboard.type("3")
    expect(page.locator("#status")).to_contain_text("10 of 216")
    tab_to("[name='results.moderate.from:why']")
    page.keyboard.type("Cost.")
    tab_to("[name='language:ar']")
    page.keyboard.press("Space")
    settle(page)
    tab_to("#phone-language")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#screen")).to_have_css("direction", "rtl")
    tab_to("[name='answer:client_id']")
    page.keyboard.type("1")
    tab_to("#next")
    page.keyboard.press("Enter")
    expect(page.locator("#screen")).to_be_focused()
    tab_to("#save")
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


def test_the_phone_asks_again_when_a_confirmed_number_is_changed(page, tmp_path):
    (score := tmp_path / "score.yaml").write_text(
        text_of("""
            questions: {temp: {ask: Temperature, range: 30 to 43, usual: 35 to 41}}
            results: {cold: {if: temp < 35.5, action: Warm them.}, home: {action: Send home.}}
        """)
    )
    start(page, [score])
    page.get_by_role("button", name="Start the form").click()
    phone = page.locator("#handset")
    go_on, box = phone.get_by_role("button", name="Next"), phone.locator("[name='answer:temp']")
    tick = phone.get_by_label("Yes, it is right")
    phone.locator("[name='answer:client_id']").fill("1")
    go_on.click()
    box.press_sequentially("42")
    box.press("Tab")
    tick.check()
    settle(page)
    box.fill("31")
    go_on.click()
    expect(phone).to_contain_text("An answer is required.")
    expect(tick).not_to_be_checked()
    tick.check()
    go_on.click()
    expect(phone).to_contain_text("Warm them.")
