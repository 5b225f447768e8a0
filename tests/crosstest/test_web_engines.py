"""ODK Web Forms and Enketo themselves. They need `scoreform install-engines` and a browser."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack
from xml.dom import minidom

import pytest
from pyxform.xls2xform import convert

from scoreform.api import crosstest
from scoreform.crosstest.session import open_engine
from scoreform.definition.library import library_ids
from scoreform.engines.protocol import Watch
from scoreform.engines.web import tools
from scoreform.engines.xform import XForm
from scoreform.releasing.release import prepare
from scoreform.system.errors import ScoreformError
from scoreform.targets.xlsform.forms import score_form
from tests.files.system import running
from tests.support import MADE_UP, defined

pytestmark = pytest.mark.slow

VERSIONS = {"web-forms": "ODK Web Forms 0.22.0", "enketo": "Enketo 9.0.1"}

SMALL = """
| survey  |
|         | type          | name  | label::English (en) | label::Français (fr) | required | relevant       | constraint | calculation |
|         | select_one yn | done  | Measured?           | Mesurée ?            | yes      |                |            |             |
|         | begin_group   | blood | Blood               | Sang                 |          | ${done}='yes'  |            |             |
|         | decimal       | hb    | Hb                  | Hb                   |          |                | . < 22     |             |
|         | end_group     |       |                     |                      |          |                |            |             |
|         | integer       | age   | Age                 | Âge                  |          |                |            |             |
|         | calculate     | twice |                     |                      |          |                |            | 2 * ${age}  |
|         | note          | said  | **Twice**: ${twice} | Le double : ${twice} |          |                |            |             |
| choices |
|         | list_name     | name  | label::English (en) | label::Français (fr) |
|         | yn            | yes   | Yes                 | Oui                  |
|         | yn            | no    | No                  | Non                  |
"""  # noqa: E501

ANAEMIA = """
questions:
  pale: {ask: "Pale?"}
  hb: {ask: Haemoglobin, unit: g/dL, range: 2 to 22, decimals: 1, optional: yes,
       ask_if: pale, if_not_asked: unknown}
points:
  pale: {label: Pale, if: pale, add: 1}
  anaemia: {label: Anaemia, if: hb < 8, add: 3}
results:
  high: {from: 3, label: High, colour: red, action: Refer today.}
  low: {label: Low, colour: green, action: Go home.}
if_undecided: Measure it.
"""


def require(*finders):
    try:
        for find in tools.find_node, tools.find_packages, *finders:
            find()
    except ScoreformError as missing:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(missing))


@pytest.fixture(params=VERSIONS)
def engine(request):
    require(*[tools.find_browser] if request.param == "enketo" else [])
    return request.param


@pytest.fixture
def opened(engine):
    with ExitStack() as records:

        def open_form(xml, values=()):
            watch = Watch(frozenset(values), frozenset())
            record = open_engine(engine)(XForm.parse(xml, "form.xml"), watch)
            records.callback(record.close)
            return record

        yield open_form


def small_form():
    return convert(SMALL, file_type=".md").xform


def edited(tmp_path, field, column, expression):
    """The form of ANAEMIA, with one expression replaced."""
    xml = score_form(prepare(defined(ANAEMIA)).localisations).xml
    paths = {name: node.path for name, node in XForm.parse(xml, "").nodes.items()}
    form = minidom.parseString(xml)
    binds = {bind.getAttribute("nodeset"): bind for bind in form.getElementsByTagName("bind")}
    binds[paths[field]].setAttribute(column, expression.format(**paths))
    path = tmp_path / "edited.xml"
    path.write_text(form.toxml(), "utf-8")
    return path


@pytest.mark.parametrize(
    "score", [*library_ids(), *sorted(MADE_UP.glob("*.yaml"))], ids=os.path.basename
)
def test_every_score_agrees_with_the_evaluator(engine, score):
    test = crosstest(score, engine=engine, sample=20)
    assert (test.engine, test.mismatches) == (VERSIONS[engine], 0), test.diagnoses
    assert {"sample", "unanswered", "screens", "drafts"} <= test.cases_by_purpose.keys()


def test_a_change_reaches_the_end_of_a_long_list_of_cases(opened):
    cases = "".join(f"    - {{if: a = {n}, add: {n}}}\n" for n in range(1, 60))
    score = defined(
        "questions:\n"
        "  a: {ask: A, range: 0 to 99, whole: yes, optional: yes}\n"
        "  pale: {ask: Pale}\n"
        f"points:\n  long:\n    label: Long\n    cases:\n{cases}"
        "    - {if: pale, add: 70}\n    - {add: 0}\n"
        "results:\n"
        "  high: {from: 3, label: High, colour: red, action: Refer today.}\n"
        "  low: {label: Low, colour: green, action: Go home.}\n"
        "if_undecided: Measure it.\n"
    )
    record = opened(score_form(prepare(score).localisations).xml, ["total"])
    record.enter("a", "0")
    for pale, total in ("no", 0), ("yes", 70), ("no", 0):
        record.enter("pale", pale)
        assert record.read() == {"total": total}


def test_the_command_reads_the_screens_in_every_language(engine, cli):
    options = "--sample", 2, "--lang", "en", "--lang", "fr", "--lang", "ar", "--json"
    run = cli("crosstest", "tb-empiric-baik", "--engine", engine, *options)
    assert (run.status, run.json["engine"], len(run.json["languages"])) == (0, VERSIONS[engine], 3)


@pytest.mark.parametrize(
    ("field", "column", "expression"),
    [
        ("points_pale", "calculate", "if({pale} = 'yes', 2, 0)"),
        ("hb", "constraint", ". >= 2 and . <= 220"),
        ("pale", "required", "false()"),
        ("result__high", "relevant", "false()"),
    ],
)
def test_a_planted_fault_is_caught(engine, tmp_path, field, column, expression):
    form = edited(tmp_path, field, column, expression)
    test = crosstest(defined(ANAEMIA), form, engine=engine, sample=20)
    assert test.mismatches
    assert field in {diagnosis.field for diagnosis in test.diagnoses}


def test_enketo_alone_goes_on_scoring_a_hidden_answer(tmp_path):
    require(tools.find_browser)
    form = edited(tmp_path, "value__hb", "calculate", "{hb}")
    tests = {e: crosstest(defined(ANAEMIA), form, engine=e) for e in ("javarosa", *VERSIONS)}
    assert [engine for engine, test in tests.items() if test.mismatches] == ["enketo"]
    assert any(d.field == "value__hb" and d.before for d in tests["enketo"].diagnoses)


def test_an_answer_is_accepted_or_refused_as_on_the_screen(opened):
    record = opened(small_form(), ["done", "hb", "age"])
    assert (record.is_required("done"), record.is_required("age")) == (True, False)
    assert not record.enter("done", "maybe")
    assert not record.enter("said", "a note takes no answer")
    assert not record.is_shown("hb")
    assert record.enter("done", "yes")
    assert record.enter("hb", "0.0000000000000886239333518")
    assert record.enter("hb", "7.5")
    assert not record.enter("hb", "80")
    assert not record.enter("age", "2.5")
    assert record.read() == {"done": "yes", "hb": 7.5, "age": ""}
    record.store("hb", "80")
    assert record.read()["hb"] == 80


def test_a_draft_keeps_its_answers_and_two_records_stay_apart(opened):
    first, second = opened(small_form(), ["twice"]), opened(small_form(), ["twice"])
    first.enter("age", "4")
    second.enter("age", "5")
    first.reopen()
    assert first.label("said", "Français (fr)") == "Le double : 8"
    assert second.label("said", "English (en)") == "Twice: 10"
    first.start_again()
    assert first.read()["twice"] != 8


def test_a_hidden_answer_comes_back_however_long_the_record_is_used(opened):
    record = opened(small_form(), ["hb"])
    for field, text in ("done", "yes"), ("hb", "7.5"), ("done", "no"):
        record.enter(field, text)
    for age in range(700):
        record.enter("age", str(age))
    assert record.read() == {"hb": ""}
    record.enter("done", "yes")
    assert record.read() == {"hb": 7.5}


@pytest.mark.parametrize("formula", ["2 * ) ", "if( /data/age = 3, nonsense(1), 0) + 0 * "])
def test_a_form_that_cannot_run_is_named_and_the_next_one_works(opened, formula):
    with pytest.raises(ScoreformError, match=r"form\.xml: .* cannot run this form"):
        opened(small_form().replace("2 * ", formula)).enter("age", "3")
    record = opened(small_form(), ["twice"])
    record.enter("age", "3")
    assert record.read() == {"twice": 6}


@pytest.mark.parametrize(
    "text",
    [
        *("> 10 points", "2*3*4", "_a_", "<b>x</b>", "[a](b)", "[a]: b", "a\\b \\* c\\"),
        *("${x}", "# 1", "- a", "1. a", "a & b &lt; c", "<18.5 or <LLN>"),
    ],
)
def test_text_that_looks_like_markup_is_shown_as_written(opened, text):
    quoted = json.dumps(text)
    score = defined(f"""
        questions:
          cough: {{ask: {quoted}}}
        points:
          cough: {{label: {quoted}, if: cough, add: 1}}
        results:
          high: {{from: 1, label: {quoted}, colour: red, action: {quoted}}}
          low: {{label: Low, colour: green, action: Go home.}}
    """)
    record = opened(score_form(prepare(score).localisations).xml)
    record.enter("cough", "yes")
    rows = "cough", "result__high", "verdict__high", "sources__of_points"
    read = [" ".join(record.label(row, None).replace("\u200b", "").split()) for row in rows]
    within_a_line = text.translate(str.maketrans("*_#", "∗＿＃"))
    assert read == [text, f"⬣ {text}", f"Result: {text}", f"Points for: {within_a_line}"]


def test_whole_points_are_shown_without_decimals(opened):
    record = opened(score_form(prepare(defined(ANAEMIA)).localisations).xml)
    for field, text in ("pale", "yes"), ("hb", "7"), ("show__the__details", "yes"):
        record.enter(field, text)
    labels = (record.label(note, None) for note in ("note__total", "earned__pale"))
    assert [re.findall(r"\d[\d.]*", label) for label in labels] == [["4"], ["1"]]


def test_a_browser_that_does_not_start_gets_a_plain_message(monkeypatch):
    require()
    monkeypatch.setenv("SCOREFORM_CHROMIUM", sys.executable)
    with pytest.raises(ScoreformError, match=r"(?s)Enketo stopped.*SCOREFORM_CHROMIUM"):
        open_engine("enketo")(XForm.parse(small_form(), ""), Watch(frozenset(), frozenset()))


@pytest.mark.skipif(not shutil.which("ps"), reason="It lists processes with ps")
def test_no_process_outlives_a_worker_that_is_killed(engine):
    script = f"""if True:
        from scoreform.crosstest.session import Watch, XForm, open_engine
        open_engine({engine!r})(XForm.parse({small_form()!a}, ""), Watch(set(), set()))
        input("open\\n")
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as worker:
        assert worker.stdout.readline() == b"open\n"
        family = {worker.pid}
        while children := {pid for pid, parent in running().items() if parent in family} - family:
            family |= children
        worker.kill()
    assert len(family) > 1
    deadline = time.monotonic() + 30
    while family & running().keys():
        assert time.monotonic() < deadline
        time.sleep(0.2)
