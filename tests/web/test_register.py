import html
import re
from decimal import Decimal
from io import BytesIO

import polars as pl
import pytest
from pypdf import PdfReader

from scoreform import api
from scoreform.accuracy.assessment import review
from scoreform.formats.xlsx import workbook
from scoreform.web.bands import Band, without_split_bands
from scoreform.web.page_words import in_page_terms
from tests.support import defined, text_of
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

CSV = csv(PEOPLE)
BANDED = csv(written(age=("age", {"30": "15-44", "50": "45+"})))
LINK = "Link them: 007 and 7 are one person"


def controls(page, label):
    """The name, and any options, of each control whose label starts so."""
    step = page.html.partition('<form id="matching"')[2]
    pattern = r'<label for="([^"]+)">([^<]*)</label>\s*(?:<select.*?>(.*?)</select>|<input)'
    return [
        (name, {html.unescape(t): html.unescape(v) for v, t in options})
        for name, words, listed in re.findall(pattern, step, re.DOTALL)
        if html.unescape(words).startswith(label)
        for options in [re.findall(r'value="([^"]*)"[^>]*>([^<]*)', listed)]
    ]


def choose(page, choices, place=0):
    for label, answer in choices.items():
        name, options = controls(page, label)[place]
        page.post("match", {name: options[answer] if options else answer})
    return page


def give(page, **files):
    """Upload, and say that each measurement is in the score's own unit."""
    page.upload(**files)
    return page.post("match", {name: "main" for name, _ in controls(page, "Its unit is")})


def accept_bands(page):
    return page.post("match", {"accept": re.search('name="accept" value="(.+?)"', page.html)[1]})


def cutoffs(page):
    found = re.findall(r"(\d+) or more(?: \(now\))? (\d+) of \d+ (\d+) of", page.text)
    return [tuple(map(int, row)) for row in found]


def figures(page):
    return re.findall(r"<b>([\d.–]+)</b>", page.html)


def slide(page, place):
    """The box and the number that "Use this cut-off" would set, if it is offered."""
    page.post("match", {re.search('type="range" id="(.+?)"', page.html)[1]: str(place)})
    return next(iter(re.findall('id="adopt".*? value="(.+?)"', page.html)), None)


def link(page):
    register, lab = with_lab_file()
    choose(give(page, register=csv(register), lab=csv(lab)), {"The person's ID": "Folder"})
    choose(page, {"The person's ID": "Lab no"}, place=1)
    return choose(page, {OUTCOME: "Xpert", "“mtb seen”": "Positive", "“mtb not": "Negative"})


def parquet():
    pl.DataFrame(PEOPLE).write_parquet(file := BytesIO())
    return file.getvalue()


@pytest.fixture
def page(opened):
    return opened({"score.yaml": SCORE})


@pytest.mark.parametrize("table", [CSV, workbook({"a": cells(PEOPLE)}), parquet()], ids=type)
def test_a_plain_table_needs_no_matching(page, table):
    assert cutoffs(give(page, register=table)) == CUTOFFS
    assert figures(page) == ["350", "175", "75"]
    assert "Only 10 people are positive" in page.text
    assert "SECRET" not in page.html


def test_one_and_two_are_never_guessed(page):
    give(page, register=csv(written(cough=("cough", {"yes": "2", "no": "1"}))))
    assert not cutoffs(choose(page, {"“2”": "Yes"}))
    assert cutoffs(choose(page, {"“1”": "No"})) == CUTOFFS


def test_zero_and_one_keep_their_meaning_beside_an_explained_word(page):
    rows = written(cough=("cough", {"yes": "1", "no": "0"}))
    rows[0]["cough"] = "oui"
    assert cutoffs(choose(give(page, register=csv(rows)), {"“oui”": "Yes"})) == CUTOFFS


def test_an_empty_outcome_is_negative_only_if_the_user_says_so(page):
    give(page, register=csv(written(lab_result=("lab_result", {"negative": ""}))))
    assert not cutoffs(page)
    assert cutoffs(choose(page, {"An empty cell": "Negative"})) == CUTOFFS


def test_a_yes_may_be_an_amount(page):
    rows = written(cough=("Days", {"yes": "14", "no": "13"}))
    rows[-1]["Days"] = "0"
    choose(give(page, register=csv(rows)), {"Cough": "Days"})
    choose(page, {"Its numbers are": "Amounts, such as days", "Yes from": "14"})
    assert cutoffs(page) == CUTOFFS


def test_a_99_that_could_be_real_is_asked_about_if_it_is_common(page):
    rows = written()
    for row in rows[-4:]:
        row["age"] = "99"
    assert not cutoffs(give(page, register=csv(rows)))
    assert cutoffs(choose(page, {"“99”": "The real number"}))[1] == (1, 9, 19)
    assert "9 of 10 15 of 26" in choose(page, {"“99”": "Not known: leave these rows out"}).text


def test_the_undecided_are_said_to_be_per_1000(page):
    choose(give(page, register=csv(written(age=None))), {"Age": "It was never asked"})
    slide(page, 1)  # The 26 of 40 with no cough have a total of 0 to 1.
    assert "Of every 1,000 people, 650 are undecided" in page.text


def test_an_answer_may_be_the_same_for_everyone(page):
    give(page, register=csv(written(age=None)))
    choose(page, {"Age": "It is the same for everyone", "Everyone has": "50"})
    assert cutoffs(page) == [(1, 10, 30), (2, 7, 7), (3, 7, 7), (4, 3, 1)]


@pytest.mark.parametrize(
    ("text", "words", "is_split"),
    [
        ("[35,45)", "35 to under 45", False),
        ("(35,45]", "over 35 to 45", True),
        ("35-45", "35 to 45", True),
        ("35 – 44 years", "35 to 44", False),
        ("<45", "under 45", False),
        ("<=45", "45 or less", True),
        ("45 and over", "45 or more", False),
        (">40", "over 40", True),
    ],
)
def test_a_band_must_lie_on_one_side_of_each_threshold(text, words, is_split):
    program = defined(SCORE.partition("Nobody.\n")[2]).program
    band = Band.parse(text, program.questions["age"])
    assert (band.words, bool(band.doubt([program]))) == (words, is_split)
    assert is_split or (band.middle >= 45) == words.startswith("45")
    assert Band.parse("6-11 months", program.questions["age"]) is None


def test_a_band_cannot_stand_for_a_number_that_is_calculated_with(opened):
    page = opened({"score.yaml": SCORE.replace("age >= 45", "age / 5 >= 9")})
    assert "calculates with the exact number" in give(page, register=BANDED).text
    assert 'name="accept"' not in page.html
    typed = "A number that I will type"
    choose(page, {"“15-44”": typed, "Count “15-44”": "30", "“45+”": typed, "Count “45+”": "500"})
    assert "Type a number from 0 to 120" in page.text
    assert cutoffs(choose(page, {"Count “45+”": "60"})) == CUTOFFS
    assert "“45+” is counted as 60" in page.text


def test_a_saved_band_is_dropped_once_a_threshold_splits_it():
    mapping = "format: 1\ncolumns: {age: {codes: {15-45: 30, 46-54: 50}}}"
    program = defined(SCORE.partition("Nobody.\n")[2]).program
    kept = without_split_bands(mapping, program)
    assert "46-54: 50" in kept
    assert "15-45" not in kept
    assert Band.parse("15-45", program.questions["age"]).middle == Decimal(30)


def test_zeros_are_dropped_only_on_request_and_never_to_join_two_people(page):
    assert not cutoffs(link(page))
    assert "None of its IDs" in choose(page, {"40 IDs": "Do not link them"}).beside("matching")
    assert cutoffs(choose(page, {"40 IDs": LINK})) == CUTOFFS
    register, _ = with_lab_file()
    register[0]["Folder"] = "07002"
    assert "could join two people" in give(page, register=csv(register)).text
    assert LINK not in page.text
    assert not cutoffs(page)


def test_the_lab_files_names_for_the_sites_can_be_explained(page):
    rows = [p | {"client_id": str(n), "site": "AB"[n % 2]} for n, p in enumerate(PEOPLE)]
    lab = [{**row, "site": "Clinic " + row["site"]} for row in rows]
    assert "Explain them under" in give(page, register=csv(rows), lab=csv(lab)).beside("matching")
    assert cutoffs(choose(page, {"“clinic a”": "a", "“clinic b”": "b"})) == CUTOFFS


def test_a_cut_off_is_offered_only_where_the_score_can_take_it(page):
    give(page, register=CSV)
    assert slide(page, 0) is None  # Nobody would be left to wait.
    assert slide(page, 3) is None  # The next result begins there.
    page.type({"put": slide(page, 1)})
    assert page.value("results.test.from:0") == "1"
    assert "Before the changes 35017575 With the changes 60022525" in page.text


@pytest.mark.parametrize("limit", ["0.3", "limit"])
def test_a_cut_off_on_a_continuous_probability_can_be_used(opened, limit):
    setting = "settings: {limit: {label: Limit, value: 0.3, range: 0 to 1}}" * (limit == "limit")
    score = text_of(f"""
        {setting}
        questions:
          age: {{ask: Age, unit: years, range: 0 to 120}}
        probability: age / 125
        results:
          test: {{if: probability >= {limit}, action: Test.}}
          wait: {{action: Wait.}}
    """)
    page = give(opened({"score.yaml": score}), register=CSV)
    page.type({"put": slide(page, 2)})  # The probabilities are 24% and 40%.
    assert "40% or more (now) 5 of 10" in page.text


def test_the_figures_can_be_put_at_another_prevalence(page):
    give(page, register=CSV).post("match", {"prevalence": "8"})
    assert figures(page)[1:] == ["56", "24"]  # The sensitivity is 7 of 10.
    assert "between 0 and 100" in page.post("match", {"prevalence": "800"}).beside("prevalence")


def test_outcomes_above_the_cut_off_alone_say_nothing_of_who_is_missed(page):
    rows = [p | ({"lab_result": ""} if p["cough"] == "no" else {}) for p in PEOPLE]
    assert "No sensitivity can be stated" in give(page, register=csv(rows)).text
    assert "7 of" not in page.text
    assert "test_anyway" not in page.text


def test_a_mapping_file_can_be_added_later(page):
    give(page, register=csv(written(cough=("days", {"yes": "20", "no": "0"}))))
    assert "line 2" in page.upload(**{"register-mapping": "format: 1\ncolums: {}"}).beside(
        "register"
    )
    page.upload(**{"register-mapping": "format: 1\ncolumns: {cough: {formula: days > 14}}"})
    choose(page, {"Its unit": "years"})
    assert not cutoffs(choose(page, {"Its unit": "g/dL"}, place=1))
    assert cutoffs(choose(page, {"Cough": "As the mapping file says"})) == CUTOFFS
    assert not cutoffs(page.post("upload", {"afresh": "register"}))


def test_a_table_that_cannot_be_read_is_explained_without_quoting_it(page):
    assert "no table" in give(page, register="").beside("register-table")
    assert "line 42" in give(page, register=CSV + "SECRET,1,1,1,1,1,1").beside("register-table")
    assert "SECRET" not in page.html


def test_names_and_notes_are_not_offered_as_codes(page):
    rows = [person | {"name": f"SECRET {n}"} for n, person in enumerate(PEOPLE)]
    rows[0]["hb"] = "ask Mrs SECRET at the mill"
    assert (
        "Is it the right column?" in choose(give(page, register=csv(rows)), {"Cough": "name"}).text
    )
    assert "secret" not in page.html.lower()


def test_a_register_can_be_removed(page):
    give(page, register=csv(written(hb=("Hgb", {})))).post("upload", {"remove": "register"})
    assert "Hgb" not in page.post("match", {}).html


def test_no_advice_names_a_command_or_a_key():
    told = "It was edited. 'scoreform download' gets it. Give the folder with --builds. Ask Ann."
    assert in_page_terms(told) == "It was edited. Ask Ann."


def test_a_register_with_no_outcomes_still_has_monthly_counts(page):
    rows = [row | {"visit_date": "2025-04-03"} for row in written(lab_result=None)]
    choose(give(page, register=csv(rows)), {OUTCOME: "Not in this file"})
    assert "2025-04 40Not known" in page.post("match", {"by-month": "yes"}).text
    assert not re.search(r" --\w|mapping file as", page.text)
    assert "2025-04" in page.post("monthly", {"file": "report.html"}).html


@pytest.mark.slow
def test_the_zip_has_mappings_that_give_the_same_result_and_no_patient(page, opened, tmp_path):
    register, lab = with_lab_file()
    for row in register:
        row["age"] = {"30": "15-44", "50": "45+"}[row["age"]]
        row["Toux récente"] = "x" * (row.pop("cough") == "yes")
        row["hb"] += "0"
    files = {"register": csv(register).encode("cp1252"), "lab": csv(lab).encode()}
    page.type({"results.test.from:0": "1", "results.test.from:why": "Too many are missed."})
    western = "Windows: English, French, Portuguese, Spanish, Swahili"
    choose(give(page, **files), {"How its letters": western, "The person's ID": "Folder"})
    choose(page, {"Its unit": "years", "Cough": "Toux récente", "“x”": "Yes", "An empty": "No"})
    choose(page, {"Its unit": "g/L", "The person's ID": "Lab no"}, place=1)
    choose(page, {OUTCOME: "Xpert", "“mtb seen”": "Positive", "“mtb not": "Negative"})
    assert cutoffs(choose(accept_bands(page), {"40 IDs": LINK})) == CUTOFFS

    zipped = page.download()
    (pack,) = (name for name in zipped.namelist() if "-pack-" in name)
    printed = " ".join(sheet.extract_text() for sheet in PdfReader(zipped.open(pack)).pages)
    assert "10 of 40" in printed
    mappings = zipped.read("mapping.yaml") + zipped.read("lab-mapping.yaml")
    assert not re.search(r"secret|\b0*70\d\d\b", printed + mappings.decode(), re.IGNORECASE)

    zipped.extractall(tmp_path)
    for role, content in files.items():
        (tmp_path / f"{role}.csv").write_bytes(content)
    given = "made-up-local.yaml", "register.csv"
    found = review(*given, mapping="mapping.yaml", lab="lab.csv", lab_mapping="lab-mapping.yaml")
    assert [
        (c.from_, c.true_positives, c.false_positives) for c in found.overall.cutoffs
    ] == CUTOFFS
    scored = api.batch(*given, "scored.csv", mapping="mapping.yaml")
    assert scored.results == {"treat": 4, "test": 20, "wait": 16}

    again = opened({"again.zip": zipped.fp.getvalue()})
    choose(again.upload(**files), {"Its unit": "years", "An empty": "No"})
    assert cutoffs(choose(again, {"Its unit": "g/L"}, place=1)) == CUTOFFS


def test_batch_gives_a_range_for_a_question_that_was_never_asked(tmp_path):
    (tmp_path / "r.csv").write_text(csv(written(age=None)))
    (tmp_path / "m.yaml").write_text("format: 1\ncolumns: {age: {always: unknown}}")
    score = defined(
        f"{QUESTIONS}    results: {{test: {{from: 3, action: T.}}, wait: {{action: W.}}}}"
    )
    done = api.batch(score, tmp_path / "r.csv", tmp_path / "o.csv", mapping=tmp_path / "m.yaml")
    assert done.results == {"test": 4, "undecided": 10, "wait": 26}


@pytest.mark.slow
def test_the_zip_holds_no_matching_that_the_page_does_not_show(page):
    choose(give(page, register=csv(written(cough=None))), {"Cough": "It was never asked"})
    assert "includes your matching, as mapping.yaml" in page.text
    assert "no matching for register.csv" in give(page, register=CSV).text
    assert "mapping.yaml" not in page.download().namelist()


def test_the_page_leads_to_the_unit_that_the_figures_wait_for(opened):
    page = opened({"score.yaml": SCORE}).upload(register=CSV)
    unit, _ = controls(page, "Its unit is")[0]
    assert f'Next: <a href="#{unit}">Age (Its unit is)</a>' in page.html


def test_a_wide_tables_headings_are_listed_once(opened):
    page = give(opened({"score.yaml": SCORE}), register=csv(widened(PEOPLE)))
    assert page.html.count(">Extra 149<") == 1
    assert cutoffs(page) == CUTOFFS
