from pathlib import Path

import pytest
from openpyxl import load_workbook

from scoreform.i18n.po import read_po
from scoreform.releasing.release import prepare
from scoreform.system.resources import SCORES
from scoreform.targets.xlsform.forms import score_form
from tests.translations.made_up import FRENCH, SCORE, adaptation, edit, first_problem, french

SHEET = Path("texts.xlsx")
LOW = "results.low.action"


@pytest.fixture
def run(cli):
    return lambda *options, score=SCORE: cli("translations", score, "--lang", "fr", *options)


def fill(translate):
    """Give each row to `translate(place, text)`, and type in what it returns."""
    book = load_workbook(SHEET)
    for place, text, translation, *_ in book["Texts"].iter_rows(min_row=2):
        translation.value = translate(place.value, text.value) or translation.value
    book.save(SHEET)


def low_action():
    return french().program.decision.results["low"].action


def test_asking_lists_what_stops_a_build_and_writes_nothing(run, tmp_path):
    assert run().status == 0
    edit(SCORE, "Do not treat.", "Treat.")

    asked = run("--json")

    (status,) = asked.json["languages"]
    assert (asked.status, status["texts"] - status["translated"]) == (1, 1)
    assert status["problems"][0]["place"] == LOW
    assert {path.name for path in tmp_path.rglob("*.*")} == {SCORE.name, FRENCH.name}


def test_updating_offers_an_outdated_translation_as_fuzzy_and_loses_nothing(run):
    FRENCH.write_text('msgid ""\nmsgstr "X-Team: Dakar\\n"\n' + FRENCH.read_text("utf-8"), "utf-8")
    edit(SCORE, "Do not treat.", "Treat.")

    assert run("--update").status == 0

    file = read_po(FRENCH, "fr")
    new, old = (message for message in file.messages if message.place == LOW)
    assert (new.source, new.translation, new.fuzzy) == ("Treat.", "Ne traitez pas.", True)
    assert (old.source, old.obsolete) == ("Do not treat.", True)
    assert old.comments == ("Agreed with the nurses.",)
    assert "X-Team: Dakar" in file.header.translation
    assert "needing work" in first_problem().cause
    assert run("--update", "--json").json["written"] == []


def test_a_text_that_comes_back_has_its_translation_again(run):
    edit(SCORE, "Do not treat.", "Treat.")
    run("--update")
    edit(SCORE, "Treat.", "Do not treat.")

    assert low_action() == "Ne traitez pas."
    run("--update")
    assert low_action() == "Ne traitez pas."
    assert [m.source for m in read_po(FRENCH, "fr").messages if m.obsolete] == ["Treat."]


def test_a_renamed_question_keeps_its_translations(run):
    edit(SCORE, "ill", "sick")

    run("--update")

    assert french().program.questions["sick"].ask == "Malade depuis"


def test_an_adaptation_gets_a_file_of_just_its_changed_texts(run):
    nation = adaptation("own/nation.yaml", "tb-hiv-auld", "results.low.label", "Low risk", "Green")

    (written,) = map(Path, run("--update", "--json", score=nation).json["written"])

    assert written == Path("own/translations/nation.fr.po")
    assert [message.source for message in read_po(written, "fr").messages] == ["Green"]


def test_a_wholly_new_language_goes_through_a_spreadsheet_onto_the_form(cli):
    cli("translations", "tb-hiv-auld", "--lang", "lg", "--export", SHEET)
    fill(lambda place, text: "Luganda" if place == "language.name" else f"Lg {text}")

    assert cli("translations", "tb-hiv-auld", "--import", SHEET).status == 0

    xml = score_form(prepare("tb-hiv-auld", ["en", "lg"]).localisations).xml
    for text in "Luganda (lg)", "Lg Do you have a cough?", "Lg Could not measure":
        assert text in xml
    assert Path("translations/lg.po").exists()
    assert not list(SCORES.glob("translations/*.lg.po"))


@pytest.mark.parametrize("options", [(), ("--reviewed-by", "Dr Diallo")])
def test_a_spreadsheet_that_nobody_filled_in_is_refused_in_two_lines(cli, options):
    cli("translations", SCORE, "--lang", "lg", "--export", SHEET)

    refused = cli("translations", SCORE, "--import", SHEET, *options)

    assert (refused.status, refused.out, len(refused.err.splitlines())) == (1, "", 2)
    assert "no new translation" in refused.err
    assert not list(Path().rglob("*lg.*"))


def test_a_spreadsheet_that_is_partly_filled_in_lists_only_some_of_the_rest(cli):
    cli("translations", SCORE, "--lang", "lg", "--export", SHEET)
    fill(lambda place, text: "Luganda" if place == "language.name" else "")

    imported = cli("translations", SCORE, "--import", SHEET)

    assert imported.status == 1
    assert imported.out.splitlines()[10].startswith("And ")


def test_a_part_of_a_translation_can_be_reviewed_with_nothing_filled_in(run):
    edit(SCORE, "Do not treat.", "Treat.")
    run("--export", SHEET)

    (status,) = run("--import", SHEET, "--reviewed-by", "Dr Diallo", "--json").json["languages"]

    assert status["texts"] - status["reviewed"] == 1


def test_importing_keeps_only_corrections_of_shipped_translations(run):
    run("--export", SHEET, score="tb-hiv-auld")
    fill(lambda place, _: place == "results.low.label" and "Risque bas")

    (written,) = run("--import", SHEET, "--json", score="tb-hiv-auld").json["written"]

    assert [m.translation for m in read_po(Path(written), "fr").messages] == ["Risque bas"]


def test_a_replaced_translation_stays_as_a_comment(run):
    run("--export", SHEET)
    fill(lambda place, _: place == LOW and "Pas de traitement.")

    run("--import", SHEET)

    assert low_action() == "Pas de traitement."
    comments = "# Agreed with the nurses.\n# Earlier translation: Ne traitez pas.\n"
    assert comments in FRENCH.read_text("utf-8")


def test_an_old_spreadsheet_undoes_no_later_work(run):
    run("--export", SHEET)
    edit(FRENCH, "Ne traitez pas.", "Pas de traitement.")

    assert run("--import", SHEET).status == 0
    assert low_action() == "Pas de traitement."


def test_the_translation_of_a_text_that_changed_meanwhile_is_kept_but_not_used(run):
    run("--export", SHEET)
    fill(lambda place, _: place == LOW and "Pas de traitement.")
    edit(SCORE, "Do not treat.", "Treat.")

    assert run("--import", SHEET).status == 1
    assert first_problem().place == LOW
    assert 'msgstr "Pas de traitement."' in FRENCH.read_text("utf-8")


def test_an_outdated_translation_comes_back_only_if_someone_types_it(run):
    edit(SCORE, "Do not treat.", "Do not treat yet.")
    run("--export", SHEET)
    assert run("--import", SHEET).status == 1

    fill(lambda place, _: place == LOW and "Ne traitez pas.")

    assert run("--import", SHEET).status == 0


@pytest.mark.parametrize(
    ("faulty", "typed", "cause"),
    [("words.below", "sous {valeur}", "placeholders"), ("title", "#NAME?", "formula")],
)
def test_a_faulty_row_is_named_and_nothing_is_taken_in(run, faulty, typed, cause):
    run("--export", SHEET)
    fill(lambda place, _: {faulty: typed, LOW: "Pas de traitement."}.get(place))

    refused = run("--import", SHEET)

    assert refused.status == 1
    assert "texts.xlsx, row " in refused.err
    assert cause in refused.err
    assert low_action() == "Ne traitez pas."


def test_a_spreadsheet_may_gain_a_title_a_column_and_empty_rows(run):
    run("--export", SHEET)
    fill(lambda place, _: place == LOW and " Pas de\ntraitement. ")
    book = load_workbook(SHEET)
    sheet = book["Texts"]
    sheet["C1"], sheet.title = "TRANSLATION ", "Textes"
    sheet.insert_rows(4, 2)
    sheet.insert_rows(1)
    sheet.insert_cols(1)
    sheet["A1"], sheet["B1"] = "Language", "French, checked in May"
    book.save(SHEET)

    assert run("--import", SHEET).status == 0
    assert low_action() == "Pas de traitement."


def test_a_spreadsheet_for_something_else_is_refused(run, cli):
    run("--export", SHEET)

    assert "made-up into 'fr'" in run("--import", SHEET, score="tb-hiv-auld").err
    assert "made-up into 'fr'" in cli("translations", SCORE, "--lang", "pt", "--import", SHEET).err
    assert "not an Excel workbook" in run("--import", SCORE).err


def test_an_export_is_replaced_until_a_translator_has_saved_it(run):
    assert [run("--export", SHEET).status, run("--export", SHEET).status] == [0, 0]
    assert "is being read" in run("--import", SHEET, "--export", SHEET).err
    fill(lambda place, _: "Rassurez." if place == LOW else None)
    filled = SHEET.read_bytes()

    assert (run("--export", SHEET).status, SHEET.read_bytes()) == (1, filled)


def test_exporting_never_overwrites(run):
    SHEET.write_text("A week's work")

    assert run("--export", SHEET).status == 1
    assert SHEET.read_text() == "A week's work"


def test_nothing_is_written_into_the_package(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("scoreform.i18n.store.TEMPLATES", tmp_path.resolve())

    assert "inside scoreform" in cli("translations", "tb-hiv-auld", "--lang", "lg", "--update").err
    assert list(Path("translations").iterdir()) == [FRENCH]


def test_a_review_survives_a_new_threshold_but_not_a_new_translation(run):
    assert "Dr Diallo" in run("--reviewed-by", "Dr Diallo").out
    edit(SCORE, "ill > 14", "ill > 21")
    assert french().reviewed

    edit(FRENCH, "Ne traitez pas.", "Traitez.")
    assert not french().reviewed


def test_a_review_lapses_with_the_text_or_the_fixed_wording(run):
    run("--reviewed-by", "Dr Diallo")
    wording = Path("translations/fr.po")
    wording.write_text('msgctxt "words.no"\nmsgid "No"\nmsgstr "Oui"')
    assert not french().reviewed

    wording.unlink()
    for file in SCORE, FRENCH:
        edit(file, "Do not treat.", "Treat.")
    assert not french().reviewed


def test_an_adaptation_inherits_its_bases_review(run):
    run("--reviewed-by", "Dr Diallo")

    north = adaptation("north/north.yaml", "../score.yaml", "points.ill.add", 2, 3)

    assert french(north).reviewed


def test_the_review_of_a_spreadsheet_covers_only_what_it_showed(run):
    run("--export", SHEET)
    fill(lambda place, _: place == "title" and "Un score fictif")
    edit(FRENCH, "Ne traitez pas.", "Traitez.")

    (status,) = run("--import", SHEET, "--reviewed-by", "Dr Diallo", "--json").json["languages"]

    assert status["texts"] - status["reviewed"] == 1
    edit(FRENCH, "Traitez.", "Ne traitez pas.")
    assert french().reviewed


def test_an_unfinished_translation_cannot_be_reviewed(run):
    edit(SCORE, "Do not treat.", "Treat.")

    assert run("--reviewed-by", "Dr Diallo").status == 1
    assert list(Path("translations").iterdir()) == [FRENCH]
