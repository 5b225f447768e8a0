"""An adaptation must not leave the rest of the score untrue."""

from decimal import Decimal
from io import BytesIO, StringIO
from textwrap import dedent

import pytest
from pypdf import PdfReader

from scoreform import api
from scoreform.adapting.drafting import Edit, adapt
from scoreform.definition.adaptations.number_words import UNITS
from scoreform.definition.adaptations.quantities import Quantity, quantities_in
from scoreform.definition.document import parse_document
from scoreform.i18n.words import Words
from scoreform.releasing.release import prepare
from scoreform.releasing.stale_texts import suspects
from scoreform.system.errors import ScoreformError
from tests.support import defined, replace_in, text_of

AULD, BAIK, WHO = "tb-hiv-auld", "tb-empiric-baik@1", "tb-child-who-a@1"
SEVEN_DAYS = {"questions.over_two_weeks.ask": "Has any symptom lasted more than 7 days?"}
BASE = """
    not_for: Older children.
    notes: [First., Only the young were studied.]
    depends_on: {not_for: rules.1.if, notes.2: [rules.1, points.fever]}
    settings:
      limit: {value: 38, range: 37 to 40}
    questions:
      age: {ask: Age, unit: years, range: 0 to 18, from_birth_date: years}
      weight:
        {ask: Weight, unit: kg, range: 2 to 90, optional: yes, if_unknown: 20,
         other_units: {st: value * 6.35}}
      temperature: {ask: Temperature, unit: °C, range: 30 to 43}
    calculated:
      dose: {unit: mg, formula: weight * 15, show: yes}
    points:
      fever: {label: Hot, if: temperature > limit, add: 2}
      light: {label: Light, if: weight < 10 and age >= 3, add: 1}
    rules:
      - {if: age >= 10, result: test}
    results:
      test: {from: 2, action: Test.}
      wait: {action: Wait.}
"""


@pytest.fixture(autouse=True)
def made_up_base(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "base.yaml").write_text(text_of(BASE), "utf-8")


@pytest.fixture
def ours(tmp_path):
    """Write an adaptation. A key may start with 'add', and None drops it."""

    def write(base, changes, id="ours", **options):
        edits = [
            Edit(key.split()[-1], to, "Test", "add" if " " in key else "set" if to else "drop")
            for key, to in changes.items()
        ]
        adapt(base, edits, id=id, out=tmp_path / f"{id}.yaml", overwrite=True, **options)
        return tmp_path / f"{id}.yaml"

    return write


def stale(path):
    """The places that stop `check`."""
    try:
        api.check(path)
    except ScoreformError as error:
        return [p.place if "may no longer be true" in p.cause else str(p) for p in error.problems]
    return []


def paste(path, problem):
    lines = dedent(problem.fix.partition("\n")[2])
    path.write_text(f"{path.read_text('utf-8')}{lines}\n", "utf-8")


def problems(path):
    with pytest.raises(ScoreformError) as raised:
        api.check(path)
    return raised.value.problems


@pytest.mark.parametrize(
    ("text", "language", "value", "unit", "is_stated"),
    [
        ("Over two weeks", "en", "14", "days", True),
        ("For a fortnight", "en", "2", "weeks", True),
        ("In the past year or a month", "en", "30", "days", True),
        ("Under one year", "en", "12", "months", True),
        ("Aged twenty-five", "en", "25", "years", True),
        ("Aged twenty-five", "en", "5", "years", False),
        ("A risk of 40%", "en", "0.4", None, True),
        ("Test one in ten", "en", "10", "%", True),
        ("Below 80 g/L", "en", "8", "g/dL", True),
        ("Over 1,500 cells", "en", "1500", None, True),
        ("Plus de 37,5 °C", "fr", "37.5", "°C", True),
        ("Quatre-vingt-dix jours", "fr", "3", "months", True),
        ("Quarante pour cent", "fr", "0.4", None, True),
        ("Mais de duas semanas", "pt-BR", "14", "days", True),
        ("Zaidi ya siku kumi na nne", "sw", "2", "weeks", True),
        ("أعلى من ٣٧٫٥", "ar", "37.5", "°C", True),
        ("អាយុ៥០ឆ្នាំ", "km", "50", "years", True),
        ("A score of 2 or more", "en", "2", "points", True),
        ("See Figure 2, of 2021, on 12 people", "en", "2", "points", False),
        ("Review in 1 to 2 weeks", "en", "1", "points", False),
        ("A cough, or one of these", "en", "1", "points", False),
        ("The CD4 count", "en", "4", "points", False),
    ],
)
def test_a_number_is_found_however_it_is_written(text, language, value, unit, is_stated):
    wanted = Quantity(Decimal(value), UNITS[unit.lower()] if unit else None)
    assert any(map(wanted.may_be, quantities_in(text, language))) == is_stated


IN_POUNDS = {
    "questions.weight.unit": "lb",
    "questions.weight.range": "4 to 200",
    "questions.weight.if_unknown": "44",
    "questions.weight.other_units.st": "value * 14",
    "calculated.dose.formula": "weight * 6.8",
    "points.light.if": "weight < 22 and age >= 3",
}


@pytest.mark.parametrize("forgotten", list(IN_POUNDS)[1:])
def test_a_changed_unit_is_refused_for_each_reader_that_is_left(ours, forgotten):
    changes = {key: to for key, to in IN_POUNDS.items() if key != forgotten}
    with pytest.raises(ScoreformError, match=f"still assume 'kg': {forgotten}.\n.*other_units"):
        ours("base.yaml", changes, confirm=["questions.weight.unit"])


def test_a_unit_may_change_with_all_its_readers(ours):
    confirm = ["points.light.label", "calculated.dose.label", "questions.weight.other_units"]
    path = ours("base.yaml", IN_POUNDS, confirm=confirm)
    assert stale(path) == []
    assert api.evaluate(path, {"age": 4, "weight": 21, "temperature": 37}).total == 1


@pytest.mark.parametrize(
    ("base", "changes"),
    [
        ("base.yaml", {"questions.age.from_birth_date": "months"}),
        ("base.yaml", {"calculated.dose.unit": "g"}),
        ("base.yaml", IN_POUNDS | {"points.light.if": "weight < 10 and age >= 4"}),
        (BAIK, {"questions.age.from_birth_date": "months"}),
        (AULD, {"calculated.bmi.unit": "lb/in²"}),
        (AULD, {"questions.height": {"ask": "Height", "unit": "m", "range": "1 to 2.2"}}),
        (
            AULD,
            {
                "questions.weight": None,
                "add questions.pounds": {"ask": "Weight", "unit": "lb", "range": "30 to 550"},
                "calculated.bmi.formula": "pounds / (height / 100)^2",
            },
        ),
    ],
)
def test_other_ways_to_change_a_unit_are_refused(ours, base, changes):
    with pytest.raises(ScoreformError, match="still assume"):
        ours(base, changes)


def test_a_unit_that_one_adaptation_drops_cannot_come_back_as_another(ours):
    nation = ours(AULD, {"questions.weight.unit": None}, id="nation")
    assert stale(nation) == ["questions.weight.unit"]
    with pytest.raises(ScoreformError, match="from 'kg' to 'lb'"):
        ours(nation, {"questions.weight.unit": "lb"})


def test_no_command_scores_through_a_wrong_unit(cli, ours, tmp_path):
    path = ours(AULD, {"questions.weight.unit": "kilos"}, confirm=["questions.weight.unit"])
    replace_in(path, "kilos", "lb")
    (tmp_path / "in.csv").write_text("weight\n88\n")
    for command, *rest in ["check"], ["build"], ["evaluate"], ["batch", "in.csv", "--out", "o.csv"]:
        run = cli(command, path, *rest)
        assert (run.status, "other_units" in run.err) == (1, True)


def test_a_respelt_unit_is_confirmed(ours):
    path = ours(AULD, {"questions.weight.unit": "kilograms"})
    assert stale(path) == ["questions.weight.unit"]
    replace_in(path, "kilograms", "кг")
    paste(path, problems(path)[0])
    assert stale(path) == []


@pytest.mark.parametrize(
    ("base", "changes", "places"),
    [
        (AULD, {"results.moderate.from": "3"}, []),
        (AULD, {"points.smoked.add": "2"}, []),
        (AULD, {"points.anaemia.if": "haemoglobin < 9"}, ["points.anaemia.label", "notes.2"]),
        (WHO, {"rules.2.if": "age >= 15"}, ["use_for", "notes.4"]),
        (WHO, {"rules.2": None, "results.too_old": None}, ["use_for", "notes.4"]),
        (BAIK, SEVEN_DAYS, ["questions.over_two_weeks.label", "points.over_two_weeks.label"]),
        (BAIK, {"questions.over_two_weeks.ask": "Ill for over a fortnight?"}, []),
        (BAIK, {"applies_if": "age >= 12 and cough"}, ["use_for"]),
        ("base.yaml", {"settings.limit.value": "39"}, ["points.fever.label"]),
        ("base.yaml", {"rules.1.if": "age >= 12"}, ["not_for", "notes.2"]),
        ("base.yaml", {"rules.1.if": "age >= 12", "not_for": "Teens.", "notes.2": None}, []),
    ],
)
def test_these_texts_are_asked_about(ours, base, changes, places):
    assert stale(ours(base, changes)) == places


def test_a_rewording_that_keeps_the_old_number_is_still_asked_about(ours):
    changes = {"rules.2.if": "age >= 15", "notes.4": None}
    assert stale(ours(WHO, changes | {"use_for": "A child under ten."})) == ["use_for"]
    assert stale(ours(WHO, changes | {"use_for": "A child under 15."})) == []


def test_rewording_every_text_for_the_new_number_is_enough(ours):
    labels = {f"{s}.over_two_weeks.label": "Ill for over a week" for s in ("questions", "points")}
    assert stale(ours(BAIK, SEVEN_DAYS | labels)) == []


def translate(tmp_path, language, place, source, text):
    (tmp_path / "translations").mkdir(exist_ok=True)
    (tmp_path / "translations" / f"ours.{language}.po").write_text(
        f'msgctxt "{place}"\nmsgid "{source}"\nmsgstr "{text}"\n', "utf-8"
    )


def test_a_number_that_only_a_translation_states_is_found(ours, tmp_path):
    translate(tmp_path, "fr", "results.low.label", "Low risk", "Moins de deux points")
    assert stale(ours(AULD, {"results.moderate.from": "3"})) == []
    path = ours(AULD, {"results.moderate.from": "3"}, languages=["en", "fr"])
    (problem,) = problems(path)
    assert problem.cause.startswith("In 'fr': 'Moins de deux points' states the old number")
    paste(path, problem)
    assert stale(path) == []


def test_where_number_words_are_not_known_the_label_is_asked_about(ours):
    definition = api.load(ours(AULD, {"points.smoked.add": "2"}))
    found = suspects(definition, ["fr", "ar"])
    assert [(s.confirmation.text, s.language) for s in found] == [("points.smoked.label", "ar")]


def test_a_confirmation_covers_no_other_change_and_no_other_text(ours, tmp_path):
    changes, places = {"rules.1.if": "age >= 12"}, ["not_for", "notes.2"]
    unconfirmed = prepare(ours("base.yaml", changes)).fingerprint
    path = ours("base.yaml", changes, confirm=places)
    assert (stale(path), prepare(path).fingerprint) == ([], unconfirmed)
    replace_in(tmp_path / "base.yaml", "Older children.", "Big children.")
    assert stale(path) == ["not_for"]
    replace_in(path, "to: age >= 12\n  why", "to: age >= 13\n  why")
    assert stale(path) == places
    assert api.load(path).score.confirmed == ()


def test_what_builds_on_an_adaptation_answers_for_its_texts(ours):
    nation = ours(WHO, {"rules.2.if": "age >= 11"}, id="nation", confirm=["notes.4"])
    assert stale(ours(nation, {})) == ["use_for"]
    province = ours(nation, {}, id="province", confirm=["use_for"])
    assert stale(province) == []
    assert stale(ours(province, {"rules.2.if": "age >= 15"})) == ["use_for", "notes.4"]


def test_marks_follow_their_entries_and_leave_the_fingerprint_alone(ours, tmp_path):
    first = {"add rules.1": {"if": "temperature > 41", "result": "test"}, "notes.1": None}
    nation = ours("base.yaml", first, id="nation", depends_on={"title": "points.light"})
    assert api.load(nation).score.depends_on == {
        "not_for": ("rules.2.if",),
        "notes.1": ("rules.2", "points.fever"),
        "title": ("points.light",),
    }
    marked = prepare(nation).fingerprint
    replace_in(tmp_path / "base.yaml", "depends_on:", "#")
    assert prepare(ours("base.yaml", first, id="nation")).fingerprint == marked


@pytest.mark.parametrize(("old", "new"), [("{not_for:", "{not_fr:"), ("rules.1.if", "rules.2.if")])
def test_a_slip_in_a_mark_is_refused(old, new):
    with pytest.raises(ScoreformError, match=new.strip("{:")):
        defined(BASE.replace(old, new))


def test_adapt_writes_the_file_and_says_what_is_left(cli):
    command = "adapt", WHO, "--id", "ours", "--set", "rules.2.if=age >= 15", "--why", "Ours"
    assert "--confirm use_for" in cli(*command).out
    assert cli("evaluate", "ours.yaml", "danger_sign=yes").status == 0
    assert "nothing to confirm" in cli(*command, "--overwrite", "--confirm", "title").err
    cli(*command, "--overwrite", "--confirm", "notes.4", "--set", "use_for=Children under 15.")
    assert cli("check", "ours.yaml").status == 0


@pytest.mark.parametrize("place", ["changes.2", "changes.all"])
def test_a_change_cannot_be_confirmed_in_place_of_a_text(cli, place):
    command = "adapt", WHO, "--id", "ours", "--set", "rules.2.if=age >= 15", "--why", "Ours"
    assert f"{place}: There is nothing to confirm here." in cli(*command, "--confirm", place).err


def test_the_pack_lists_what_was_confirmed_and_whose_the_notes_are(ours):
    path = ours("base.yaml", {"rules.1.if": "age >= 12"}, confirm=["not_for", "notes.2"])
    pages = PdfReader(BytesIO(api.pack(path).pdf)).pages
    text = " ".join(" ".join(page.extract_text() for page in pages).split())
    assert "not_for Older children. rules.1.if was 'age >= 10', and is now 'age >= 12'" in text
    assert "Said of made-up, before it was adapted: First." in text


def test_each_note_is_attributed_to_the_score_that_wrote_it(ours):
    nation = ours("base.yaml", {"notes": ["First.", "National."]}, id="nation")
    assert api.show(ours(nation, {"add notes.3": "Ours."})).notes == (
        "Said of made-up, before it was adapted: First.",
        "Said of nation, before it was adapted: National.",
        "Ours.",
    )


SHOWN = {"add calculated.metres": {"formula": "height / 100", "show": "yes"}}


@pytest.mark.parametrize(
    ("changes", "is_published"),
    [
        (SHOWN, True),
        ({"results.low.action": "Go home."}, True),
        ({"questions.cough.ask": "Do you have a cough?"}, True),
        (SHOWN | {"points.male.if": "metres > 2"}, False),
        ({"calculated.bmi.formula": "weight / (height / 101)^2"}, False),
        (SHOWN | {"questions.cough.ask": "Do you cough blood?"}, False),
        ({"questions.cough.hint": "Only at night."}, False),
        ({"questions.sex.choices.male": "Man"}, False),
        ({"points.smoked.label": "Smokes now"}, False),
        ({"screens.symptoms.title": "Today only"}, False),
        ({"screens.blood": {"title": "Last year's", "questions": ["haemoglobin"]}}, False),
    ],
)
def test_what_is_still_as_published(ours, changes, is_published):
    nation = ours(AULD, changes, id="nation")
    resolved = parse_document(api.load(nation).resolved(), "definition.yaml")
    assert prepare(resolved).fingerprint == prepare(nation).fingerprint
    for score in nation, resolved, ours(nation, {"results.high.colour": "orange"}):
        shown = api.show(score)
        about = dict(shown.about)
        assert shown.status == ("published" if is_published else "local")
        assert (about["Status"] == "Numbers as published.") == is_published
        assert ("87%" in about["Published accuracy"]) == is_published
        assert ("Adapted from" in about) != is_published


def test_a_retained_accuracy_is_translated_and_goes_once_the_value_is_scored(ours):
    nation = ours(AULD, {"add calculated.m": {"label": "Height", "formula": "height"}}, id="nation")
    assert "sensibilité" in str(Words(prepare(nation, ["fr"]).localisations[0]).about())
    assert api.show(ours(nation, {"points.male.if": "m > 200"})).accuracy == ()


def test_adapt_asks_about_each_text_at_a_terminal(cli, monkeypatch):
    typed = StringIO("ours\nn\nTeenagers.\nOur limit\ny\n")
    typed.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", typed)
    assert cli("adapt", "base.yaml", "--set", "rules.1.if=age >= 12", "--why", "Ours").status == 0
    score = api.load("ours.yaml").score
    assert (score.not_for, [c.text for c in score.confirmed]) == ("Teenagers.", ["notes.2"])
    assert stale("ours.yaml") == []


def test_a_stale_text_cannot_be_approved(ours):
    path = ours("base.yaml", {"rules.1.if": "age >= 12"})
    with pytest.raises(ScoreformError, match="Older children"):
        api.approve(path, prepare(path).fingerprint, "A committee")
