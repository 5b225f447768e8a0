"""What a worker meets at every visit, on each engine. The web engines' runs are slow."""

from contextlib import closing
from datetime import date, timedelta
from pathlib import Path

import pytest
from jpype import JProxy

from benchmarks.touches import touches
from scoreform.crosstest.screens import as_read
from scoreform.crosstest.session import open_engine
from scoreform.definition.choice_lists import tidy_list
from scoreform.definition.library import load
from scoreform.engines.jvm import java, javarosa
from scoreform.engines.protocol import Watch
from scoreform.engines.web.tools import find_packages
from scoreform.engines.xform import Cell, XForm
from scoreform.i18n.localised import WORDING
from scoreform.releasing.release import prepare
from scoreform.system.errors import ScoreformError
from scoreform.targets.xlsform.forms import score_form
from tests.support import MADE_UP, defined, text_of

SMALL = """
questions: {cough: {ask: Cough}}
results: {test: {if: cough, action: Test.}, home: {action: Go home.}}
"""
FACILITIES = """District;Name;Label
Bo;DiszpKrYNg8;Ngelehun
Bo;a1;"St Mary; the old clinic"
Côte d’Or;b2;Ngelehun
"""


@pytest.fixture(
    params=["javarosa", *(pytest.param(e, marks=pytest.mark.slow) for e in ("web-forms", "enketo"))]
)
def opened(request):
    if request.param != "javarosa":
        try:
            find_packages()
        except ScoreformError:
            pytest.skip("The web engines are not installed.")
    return lambda score, *values: open_form(score, values, request.param)


def form_of(score, languages=None):
    return XForm.parse(score_form(prepare(score, languages).localisations).xml, "form")


def open_form(score, values, engine="javarosa"):
    return closing(open_engine(engine)(form_of(score), Watch(frozenset(values), frozenset())))


def enter(record, **answers):
    for field, text in answers.items():
        assert record.enter(field, text), field


def test_auld_takes_eleven_answers_on_six_screens():
    """The client's ID, six choices and four numbers."""
    assert touches("tb-hiv-auld@1") == (11, 6)


def test_a_number_is_one_box_and_the_reason_for_none_stands_under_it(opened):
    with opened(MADE_UP / "bedside.yaml", "glucose_known", "points_glucose") as record:
        assert record.is_shown("glucose")
        assert record.is_required("glucose_missing")
        for field, text, known, points in (
            ("glucose_missing", "yes", "no", ""),
            ("glucose_missing", "too_high", "no", 1),
            ("glucose_missing", "too_low", "no", 3),
            ("glucose", "5", "yes", 0),
        ):
            assert record.enter(field, text)
            assert record.read() == {"glucose_known": known, "points_glucose": points}
        assert not record.is_shown("glucose_missing")


TEMPERATURE = """
questions:
  temp:
    ask: Temperature
    unit: °C
    range: 30 to 43
    usual: 35 to 41
    too_low: 32
    other_units: {°F: (value - 32) / 1.8}
results: {cold: {if: temp < 35.5, action: Warm.}, home: {action: Go home.}}
if_undecided: Measure.
"""


@pytest.mark.parametrize(
    "changes",
    [
        [("temp", "31")],
        [("temp_unit", "f"), ("temp_in_f", "108")],
        [("temp_unit", "f"), ("temp_unit", "main")],
    ],
)
def test_an_unusual_number_is_asked_about_again_after_any_change(opened, changes):
    with opened(defined(TEMPERATURE), "temp_confirmed") as record:
        assert not record.is_shown("temp_confirmed")
        enter(record, temp="42", temp_confirmed="yes")
        assert record.read() == {"temp_confirmed": "yes"}
        for field, text in changes:
            assert record.enter(field, text)
        assert record.is_shown("temp_confirmed")
        assert record.read() == {"temp_confirmed": ""}


@pytest.mark.parametrize(
    "changes",
    [[("temp", "39"), ("temp_unit", "f")], [("temp", "39"), ("temp", "")], [("temp_unit", "f")]],
)
def test_a_withdrawn_reason_for_no_number_does_not_come_back(opened, changes):
    with opened(defined(TEMPERATURE), "temp_missing", "result") as record:
        enter(record, temp_missing="too_low")
        assert record.read() == {"temp_missing": "too_low", "result": "cold"}
        for field, text in changes:
            record.store(field, text)
        assert record.is_shown("temp_missing")
        assert record.read() == {"temp_missing": "", "result": ""}


@pytest.mark.parametrize(
    ("answers", "tick", "text"),
    [({}, "temp_missing", "too_low"), ({"temp_in_f": "108"}, "temp_confirmed", "yes")],
)
def test_a_tick_outlasts_reopening_the_draft(opened, answers, tick, text):
    with opened(defined(TEMPERATURE), tick) as record:
        enter(record, temp_unit="f", **answers, **{tick: text})
        record.reopen()
        assert record.read() == {tick: text}


def test_a_definition_keeps_its_own_names():
    form = form_of(
        defined("""
            record: {start: {ask: Start}}
            questions:
              hb: {ask: Hb, range: 2 to 22, optional: yes}
              hb_missing: {ask: Is the machine missing?}
            results: {act: {if: hb < 8 or hb_missing, action: Act.}, wait: {action: Wait.}}
            if_undecided: Measure.
        """)
    )
    assert form.nodes["hb_missing"].choices == ("yes", "no")
    assert form.nodes["hb__missing"].choices == ("yes",)
    assert form.nodes["start"].is_question


def test_a_visit_in_the_future_or_long_ago_is_refused(opened):
    with opened(defined(SMALL)) as record:
        days = (date.today() - timedelta(ago) for ago in (-1, 0, 1, 179, 182, 365))
        accepted = [record.enter("visit_date", day.isoformat()) for day in days]
    assert accepted == [False, True, True, True, False, False]


def test_the_start_is_recorded_and_the_position_only_on_request(opened):
    with opened(defined(SMALL), "record__start", "practice") as record:
        assert record.read()["record__start"]
        assert record.read()["practice"] == "no"
    assert "geopoint" not in form_of(defined(SMALL)).xml
    assert "odk:setgeopoint" in form_of(defined(f"{SMALL}record_position: yes")).xml


def test_a_client_id_is_scanned_or_typed_and_must_fit_its_pattern(opened):
    entry = "{ask: ID, barcode: yes, pattern: 'TB-[0-9]{4}', example: TB-0123}"
    with opened(defined(f"{SMALL}record: {{client_id: {entry}}}"), "client_id") as record:
        enter(record, scan__client_id="TB-0007")
        record.reopen()
        assert record.read()["client_id"] == "TB-0007"
        typed = ("TB-007", "TB-00071", "xTB-0007", "TB-0008")
        assert [record.enter("client_id", text) for text in typed] == [False, False, False, True]


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ("pattern: '[0-9]{4}', example: '12'", "needs an 'example' that fits"),
        ("pattern: '[0-9]{4}'", "needs an 'example' that fits"),
        ("pattern: '(a+)+', example: a", "cannot be a pattern"),
        ("pattern: '[9-0]', example: '1'", "bad character range"),
        ("barcode: yes, type: date", "are for text"),
    ],
)
def test_a_wrong_way_to_enter_an_id_is_refused(entry, said):
    with pytest.raises(ScoreformError, match=said):
        defined(f"{SMALL}record: {{client_id: {{ask: ID, {entry}}}}}")


def with_facilities(folder: Path, text: str) -> Path:
    (folder / "list.csv").write_text(text, "utf-8")
    record = "record: {site: {ask: Facility, choices_file: list.csv}}"
    (folder / "score.yaml").write_text(text_of(SMALL + record))
    return folder / "score.yaml"


@pytest.fixture
def attachments(tmp_path):
    """Serves a form's files to JavaRosa from `tmp_path`, as Collect does from its media folder."""

    def derive(uri, *_):
        path = str(tmp_path / str(uri).rpartition("/")[2])
        methods = {"getLocalURI": lambda: path, "getURI": lambda: uri}
        methods["doesBinaryExist"] = Path(path).exists
        methods["getStream"] = lambda: java("java.io.FileInputStream")(path)
        return JProxy(javarosa("core.reference.Reference"), dict=methods)

    methods = {"derives": lambda _: True, "derive": derive}
    factory = JProxy(javarosa("core.reference.ReferenceFactory"), dict=methods)
    manager = javarosa("core.reference.ReferenceManager").instance()
    manager.addReferenceFactory(factory)
    yield tmp_path
    manager.reset()


def test_a_district_is_one_however_its_accent_was_typed(tmp_path):
    rows = "name,label,district\na,North,Thi\u00e8s\nb,South,Thie\u0300s\n"
    (tmp_path / "list.csv").write_text(rows, "utf-8")
    _, north, south = tidy_list(tmp_path / "list.csv").decode().splitlines()
    assert north.split(",")[2:] == south.split(",")[2:]


def test_a_facility_is_chosen_by_district_and_remembered_but_practice_is_not(attachments):
    score = with_facilities(attachments, FACILITIES)
    (file,) = load(score).program.media.values()
    (attachments / file.name).write_bytes(file.content)
    (attachments / "last.xml").write_text("<stub/>")
    # Collect makes the same exchange when it loads a form.
    xml = form_of(score).xml.replace("jr://instance/last-saved", "jr://file/last.xml")
    watch = Watch(frozenset(["practice"]), frozenset())
    with closing(open_engine("javarosa")(XForm.parse(xml, "form"), watch)) as record:

        def offered(field):
            prompt = record.prompt(field, None)
            return {prompt.getSelectChoiceText(c): c.getValue() for c in prompt.getSelectChoices()}

        districts = offered("district__site")
        assert len(record.prompt("site", None).getSelectChoices()) == 3
        enter(record, district__site=districts["Côte d'Or"])
        assert offered("site") == {"Ngelehun": "b2"}
        enter(record, district__site=districts["Bo"], site="DiszpKrYNg8", practice="yes")
        assert offered("site") == {"Ngelehun": "DiszpKrYNg8", "St Mary; the old clinic": "a1"}
        (attachments / "last.xml").write_text(record.submission())
        record.start_again()
        assert "<site>DiszpKrYNg8</site>" in record.submission()
        assert record.read()["practice"] == "no"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        (";a1;", ";b2;", "line 4: The code 'b2' is used twice"),
        (";a1;", ";a 1;", "line 3: 'a 1' cannot be a code"),
        ("Côte d’Or", "Bo", "line 4: Two rows read 'Ngelehun'"),
        ("Côte d’Or", "", "line 4: 'district' is empty"),
        ("8;Ngelehun", "8", "line 2: This row has more or fewer cells"),
        ("Name", "Code", "line 1: The first line needs"),
        ("Bo;a1", "BO;a1", "line 3.*'BO' is written 'Bo'"),
        ("District;", "Districts;", "line 1.*cannot use the column 'districts'"),
    ],
)
def test_a_faulty_list_is_refused_at_its_line(tmp_path, old, new, said):
    with pytest.raises(ScoreformError, match=said):
        load(with_facilities(tmp_path, FACILITIES.replace(old, new)))


def test_a_visit_lists_its_actions_by_number_and_shows_the_age(opened):
    with opened(MADE_UP / "sick-child.yaml") as record:
        record.store("visit_date", "2026-01-15")
        enter(record, age_unit="birth_date", age_birth_date="2024-07-16")
        enter(record, convulsions="no", no_drink="no", sleepy="no", muac="140", cough="yes")
        enter(record, breaths="30", diarrhoea="yes", fever="yes", rdt="no", weight="10")
        rows = ("result__stool__diarrhoea", "result__breathing__cold", "age__age")
        assert [as_read(record.label(row, None)) for row in rows] == [
            "1. Give ORS, and zinc, 1 tablet a day for 10 days.",
            "2. Advise on fluids. Follow up in 3 days.",
            "Age: 17 months",
        ]
        assert not record.is_shown("result__malaria__other")


def test_messages_are_plain_text_because_collect_shows_them_so():
    score = defined("""
        questions: {cells: {ask: Cells, unit: 10*9/L, range: 0 to 9}}
        results: {act: {if: cells > 5, action: Act.}, wait: {action: Wait.}}
    """)
    message = form_of(score).nodes["cells"].text(Cell("constraint_message"), "English (en)")
    assert message.endswith("0 to 9 10*9/L.")


def test_each_arabic_line_starts_right_to_left():
    form = form_of("tb-hiv-auld@1", ["ar", "en"])
    arabic, english = (form.nodes["result__high"].text(Cell("label"), n) for n in form.languages)
    assert arabic.startswith("### \u200f")
    assert "\u200f" not in english


def label_in(language, shipped, folder):
    wording = (WORDING / f"{shipped}.po").read_text("utf-8")
    wording = wording.replace(f"Language: {shipped}", f"Language: {language}")
    (folder / "translations").mkdir()
    (folder / "translations" / f"{language}.po").write_text(wording, "utf-8")
    (score := folder / "made-up.yaml").write_text(text_of(f"language: {language}{SMALL}"), "utf-8")
    form = form_of(score, [language])
    return form.nodes["cough"].text(Cell("label"), *form.languages)


def test_a_language_code_may_name_a_country(tmp_path):
    assert label_in("pt-BR", "pt", tmp_path) == "Cough"


def test_a_code_that_is_no_language_is_refused(tmp_path):
    with pytest.raises(ScoreformError, match="machine-readable codes"):
        label_in("xx-BR", "pt", tmp_path)


@pytest.mark.parametrize("code", ["ar-NG", "prs", "apd"])
def test_any_language_in_arabic_script_starts_right_to_left(code, tmp_path):
    """Babel has no locale for Nigeria's Arabic, for Dari or for Sudanese Arabic."""
    assert label_in(code, "ar", tmp_path) == "\u200fCough"
