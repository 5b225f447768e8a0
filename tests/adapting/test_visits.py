"""Adapting, comparing and reviewing classifications, tables and questionnaires."""

import shutil
from io import BytesIO
from itertools import product

import pytest
from openpyxl import load_workbook
from pypdf import PdfReader, PdfWriter

from scoreform.adapting.diff import diff
from scoreform.adapting.drafting import Edit, adapt
from scoreform.adapting.pack import _actions, _numbers, pack
from scoreform.adapting.people import Patients
from scoreform.adapting.upgrading import upgrade
from scoreform.authoring.checking import check
from scoreform.authoring.describing import show
from scoreform.authoring.scoring import evaluate
from scoreform.building.bundle import Bundle
from scoreform.crosstest.run import Run
from scoreform.definition.library import load
from scoreform.i18n.localised import LocalisedScore
from scoreform.i18n.words import Words
from scoreform.program.answers import parse_answer
from scoreform.releasing.release import prepare
from scoreform.system.errors import ScoreformError
from scoreform.system.progress import silently
from scoreform.targets.xlsform.forms import score_form
from scoreform.translating.command import translations
from tests.support import MADE_UP, defined, text_of

CHILD, BEDSIDE = MADE_UP / "sick-child.yaml", MADE_UP / "bedside.yaml"
COUGHING = {"age": 18, "muac": 140, "cough": True, "breaths": 44, "weight": 10} | dict.fromkeys(
    ["convulsions", "no_drink", "sleepy", "diarrhoea", "fever"], False
)
VISIT = """
    questions:
      fits: {ask: Fits, if_no: No fits}
      pulse: {ask: Pulse, range: 20 to 250, whole: yes}
      cough: {ask: Cough}
      weight: {ask: Weight, unit: kg, range: 2 to 20}
    tables:
      syrup:
        by: weight
        columns: {ml: {unit: mL}}
        rows: [{weight: under 10, ml: 5}, {weight: 10 or more, ml: 8}]
    classifications:
      danger:
        rules: [{if: fits, result: refer}]
        results:
          refer: {if: pulse > 180, say: A racing pulse, action: Refer.}
          none: {}
      chest:
        applies_if: result.danger is none
        points: {cough: {if: cough, add: 1}, fast: {if: pulse > 150, add: 1}}
        results:
          worse: {from: 2, action: "Give {syrup.ml} mL, or 125 mg as a tablet."}
          mild: {if: total >= 1, action: Give fluids., also_if_worse: yes}
          well: {}
"""


def changed(base, *edits, **options):
    return adapt(
        base, [Edit(key, to, "A test.", *more) for key, to, *more in edits], id="ours", **options
    )


def written(folder, name, body):
    (path := folder / name).write_text(text_of(body), "utf-8")
    return path


def test_show_lists_each_classification_and_summarises_a_long_table():
    tables = show(CHILD).tables
    assert [t.title for t in tables if t.title] == ["Danger signs", "Cough", "Diarrhoea", "Fever"]
    assert ("", "Weight 10 to under 14 kg", "Amoxicillin tablets: 2") in tables[1].rows
    assert show(MADE_UP / "z-score.yaml").tables[1].rows[0][1].startswith("1,100 rows")


def test_a_terminal_asks_again_after_a_failed_check():
    typed, hints = iter(["10", "30", "100", "30"]), []

    def ask(name, question):
        hints.append(question.hint)
        return parse_answer(question, next(typed))

    assert (
        evaluate(BEDSIDE, {"age": 9, "temperature": 37, "glucose": "too_low"}, ask=ask).total == 4
    )
    assert hints == [None, None, "Lymphocytes cannot exceed white cells.", None]


@pytest.mark.parametrize(
    ("key", "to", "is_logic"),
    [
        ("classifications.danger.rules.1.if", "fits or cough", True),
        ("classifications.chest.points.cough.add", "2", True),
        ("tables.syrup.rows.2.ml", "9", True),
        ("questions.fits.if_no", "Calm", True),
        ("tables.syrup.rows.2.ml", "8.0", False),
        ("classifications.chest.title", "Lungs", False),
        ("questions.pulse.usual", "60 to 200", False),
    ],
)
def test_what_counts_as_adapted(key, to, is_logic):
    assert changed(defined(VISIT), (key, to)).definition.score.standing.is_adapted is is_logic


def test_a_file_of_the_same_name_replaces_the_rows(tmp_path):
    (tmp_path / "amoxicillin.csv").write_text(
        "weight,tablets\n4 to under 9,1\n9 to under 14,2\n14 to 19,4\n"
    )
    ours = tmp_path / "ours.yaml"
    changed(CHILD, ("tables.amoxicillin.file", "amoxicillin.csv"), out=ours)
    assert "4 tablets" in evaluate(ours, COUGHING | {"weight": 15}).actions[0]
    assert load(ours).score.tables["amoxicillin"].source == "Adapted in ours"
    found = diff(CHILD, ours)
    assert [(c.what, c.before, c.after, c.why) for c in found.changes if c.is_logic] == [
        ("Amoxicillin tablets (Weight 9 to under 10 kg)", "1", "2", "A test."),
        ("Amoxicillin tablets (Weight 14 to 19 kg)", "3", "4", "A test."),
    ]
    assert ["Cough: Pneumonia" in warning for warning in found.warnings] == [True]


@pytest.mark.parametrize(
    ("base", "edits", "reader"),
    [
        (
            VISIT,
            [("questions.weight.unit", "lb"), ("questions.weight.range", "4 to 44")],
            "tables.syrup.rows",
        ),
        (VISIT, [("tables.syrup.columns.ml.unit", "mg")], "tables.syrup.rows"),
    ],
)
def test_a_changed_unit_under_a_table_is_refused(base, edits, reader):
    with pytest.raises(ScoreformError, match=f"still assume .*{reader}"):
        changed(defined(base), *edits)


def test_a_changed_unit_under_a_check_is_refused():
    base = defined("""
        questions:
          now: {ask: Weight, unit: kg, range: 1 to 30}
          born: {ask: Birth weight, unit: kg, range: 1 to 6}
        checks: {grown: {require: now >= born / 2, message: Weigh again.}}
        results: {low: {if: now < 2, action: Refer.}, fine: {action: Praise.}}
    """)
    with pytest.raises(ScoreformError, match=r"still assume .*checks\.grown\.require"):
        changed(base, ("questions.born.unit", "g"), ("questions.born.range", "1000 to 6000"))


@pytest.mark.parametrize(
    ("base", "key", "to", "stale"),
    [
        (
            None,
            "classifications.danger.results.refer.if",
            "pulse > 200",
            ["classifications.danger.results.refer.say"],
        ),
        (None, "questions.fits.ask", "Rash", ["questions.fits.if_no"]),
        (None, "tables.syrup.rows.1.ml", "6", ["classifications.chest.results.worse.action"]),
        (
            None,
            "classifications.chest.results.worse.action",
            "Give nothing by mouth.",
            ["classifications.chest.results.mild.also_if_worse"],
        ),
        (BEDSIDE, "checks.cells.require", "lymphocytes >= white_cells", ["checks.cells.message"]),
        (CHILD, "tables.amoxicillin.rows.3.tablets", "4", []),
    ],
)
def test_texts_put_in_doubt(base, key, to, stale):
    base = base or defined(VISIT)
    assert [s.confirmation.text for s in changed(base, (key, to)).stale] == stale
    assert changed(base, (key, to), confirm=stale).stale == []


def test_a_classification_moves_because_it_reads_another(tmp_path):
    base = defined(VISIT)
    ours = changed(base, ("classifications.danger.results.refer.if", "pulse > 200")).definition
    (data := tmp_path / "r.csv").write_text(
        "fits,pulse,cough,weight\nno,190,yes,9\nno,90,no,9\nyes,190,no,9\n"
    )
    found = diff(base, ours, Patients(data))
    danger, chest = found.classifications.values()
    # Fits or not, by three bands of pulse. Only "no fits, 181 to 200" moves.
    counts = danger.reclassification.fully_answered
    assert (counts.less_urgent, counts.patterns) == (1, 6)
    moves = {(m.before, m.after, m.count) for m in chest.reclassification.fully_answered.moves}
    assert moves == {("Does not apply", "Worse", 1), ("Does not apply", "Mild", 1)}
    assert [(own.people.reclassified, own.people.patterns) for own in (danger, chest)] == [
        (1, 3)
    ] * 2


def test_a_changed_limit_in_a_table_moves_only_those_who_read_it():
    found = diff(
        CHILD, changed(CHILD, ("tables.fast.rows.2.limit", "45")).definition
    ).classifications
    assert [own.state for own in found.values()] == ["same", "changed", "same", "same"]
    (move,) = found["breathing"].reclassification.fully_answered.moves
    assert (move.before, move.after, move.count) == ("Pneumonia", "Cold", 1)


def test_a_danger_classification_leaves_the_counts_of_the_own_result():
    base = changed(
        "tb-hiv-auld@2",
        ("questions.collapsed", {"ask": "Collapsed"}, "add"),
        (
            "classifications.alarm",
            {"results": {"refer": {"if": "collapsed", "action": "Refer."}, "none": {}}},
            "add",
        ),
    ).definition
    ours = adapt(base, [Edit("results.moderate.from", "3", "A test.")], id="theirs").definition
    found = diff(base, ours).reclassification
    tallies = found.fully_answered, found.with_unknowns
    assert [(t.reclassified, t.patterns) for t in tallies] == [(2, 64), (10, 216)]


def test_prorated_totals_are_counted_as_trying_every_patient_counts_them():
    base = defined("""
        questionnaires:
          mood:
            ask: How often?
            choices: {never: Never, some: Sometimes, always: Always}
            points: {never: 0, some: 1, always: 2}
            prorate: 1
            items: {sad: Sad, tired: Tired, slow: Slow}
        results: {high: {from: 3, action: Refer.}, low: {action: Wait.}}
        if_undecided: Ask again.
    """)
    ours = changed(base, ("results.high.from", "4")).definition
    answers = product(["never", "some", "always", None], repeat=3)
    patients = [dict(zip(("sad", "tired", "slow"), own, strict=True)) for own in answers]
    moved = sum(evaluate(base, p).result != evaluate(ours, p).result for p in patients)
    tally = diff(base, ours).reclassification.with_unknowns
    assert (tally.reclassified, tally.patterns) == (moved, 64)


def test_a_changed_limit_of_reading_and_a_check_are_compared():
    found = diff(BEDSIDE, changed(BEDSIDE, ("questions.glucose.too_low", "3")).definition)
    moves = found.reclassification.with_unknowns.moves
    assert {(m.before, m.after) for m in moves} == {("High", "Undecided")}


def test_a_visit_does_not_hide_the_standing_of_what_it_uses(tmp_path):
    (tmp_path / "far").mkdir()
    key, action = "results.low.action", "Go home."
    changed(
        "tb-hiv-auld@2",
        ("results.moderate.from", "3"),
        (key, action),
        out=tmp_path / "far/ours.yaml",
    )
    (tmp_path / "far/translations").mkdir()
    (tmp_path / "far/translations/ours.fr.po").write_text(
        f'msgctxt "{key}"\nmsgid "{action}"\nmsgstr "Rentrez."\n'
    )
    visit = written(tmp_path, "visit.yaml", "classifications: {tb: {use: far/ours.yaml}}")
    visit.write_text(visit.read_text().replace("status: local", "status: published"))
    described = show(visit)
    assert described.status == "local"
    assert "Adapted from" in dict(described.about)["Includes"]
    (french,) = translations(visit, ["fr"]).languages
    assert french.texts - french.translated == 2  # The visit's own title and use_for.


def test_a_new_classification_may_use_a_score_and_check_says_when_it_is_corrected(tmp_path):
    base = written(
        tmp_path,
        "base.yaml",
        """
        questions: {rash: {ask: Rash}}
        tables: {spare: {by: rash, rows: [{rash: yes, ml: 1}, {rash: no, ml: 2}]}}
        results: {ill: {if: rash, action: Refer.}, well: {action: Praise.}}
    """,
    )
    ours = tmp_path / "ours.yaml"
    changed(base, ("classifications.tb", {"use": "tb-hiv-auld@1"}, "add"), out=ours)
    remarks = " ".join(check(ours).remarks)
    assert "Nothing uses the table 'spare'" in remarks
    assert "write 'use: tb-hiv-auld@" in remarks
    assert diff(base, ours).classifications["tb"].state == "new"


def test_the_pack_lists_each_classification():
    definition = load(CHILD)
    numbers = {row.name: row.words for row in _numbers(definition)}
    assert "MUAC below 115 mm" in numbers["Danger signs: Result “Danger sign”"]
    assert (
        "Cough: Pneumonia",
        "Give amoxicillin, [Amoxicillin tablets] tablets twice a day for 5 days.",
    ) in _actions(Words(LocalisedScore(definition.program)))


@pytest.mark.slow
def test_the_pack_has_every_row_of_a_table_and_the_changed_dose():
    """The cards are the paper's own to test, so a blank page stands for them."""
    (card := PdfWriter()).add_blank_page(100, 100)
    card.write(blank := BytesIO())
    release = prepare(changed(CHILD, ("tables.amoxicillin.rows.3.tablets", "4")).definition)
    form = score_form(release.localisations)
    with Run.begun(release, form) as run:
        bundle = Bundle(
            release, form, run.passed(silently), None, {"card-en.pdf": blank.getvalue()}
        )
    pages = PdfReader(BytesIO(pack(bundle).pdf)).pages
    text = " ".join(" ".join(page.extract_text() for page in pages).split())
    assert "may get another dose" in text
    assert "Weight 4 to under 10 kg Amoxicillin tablets: 1" in text
    assert "Weight 14 to 19 kg Amoxicillin tablets: 4" in text
    assert "Refer for a malaria test." in text


def test_one_changed_row_of_a_long_table_is_found():
    base = MADE_UP / "z-score.yaml"
    found = diff(base, changed(base, ("tables.growth.rows.500.m", "30")).definition)
    assert found.reclassification.is_sample
    assert found.reclassification.fully_answered.more_urgent > 0
    assert {e.answers["sex"] for e in found.reclassification.examples} == {"male"}


def test_a_spreadsheet_that_translates_the_name_of_a_dose_is_refused(tmp_path):
    visit, sheet = written(tmp_path, "visit.yaml", VISIT), tmp_path / "fr.xlsx"
    translations(visit, ["fr"], export_to=sheet)
    book = load_workbook(sheet)
    rows = (row for page in book for row in page.iter_rows())
    row = next(row for row in rows if row[0].value == "classifications.chest.results.worse.action")
    row[2].value = "Donnez {sirop.ml} mL, ou 125 mg."
    book.save(sheet)
    with pytest.raises(ScoreformError, match=r"lacks \{syrup.ml\}"):
        translations(visit, import_from=sheet)


def test_an_upgrade_keeps_a_new_classification_and_its_table(tmp_path):
    shutil.copy(MADE_UP / "amoxicillin.csv", tmp_path)
    results = {"low": {"if": "weight < 45", "action": "Give {doses.tablets}."}, "other": {}}
    changed(
        "tb-hiv-auld@1",
        ("tables.doses", {"file": "amoxicillin.csv", "by": "weight"}, "add"),
        ("classifications.small", {"results": results, "if_undecided": "Weigh."}, "add"),
        out=tmp_path / "ours.yaml",
    )
    assert "small" in upgrade(tmp_path / "ours.yaml").diff.classifications
    assert len(load(tmp_path / "ours.yaml").score.tables["doses"].rows) == 3
