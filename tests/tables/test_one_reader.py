"""What is read from tables as they really come, and which of their rows count."""

import csv
from datetime import date, datetime, timedelta
from pathlib import Path
from zipfile import ZipFile

import polars as pl
import pyreadstat
import pytest
from openpyxl import Workbook, load_workbook

from scoreform import api
from scoreform.accuracy.assessment import review
from scoreform.derive.options import Options
from scoreform.derive.reading import read_study
from scoreform.releasing.release import prepare
from scoreform.system.errors import ScoreformError
from scoreform.tables import delimited
from scoreform.tables.columns import Register
from scoreform.tables.records import set_aside
from tests.support import text_of

BODY = """
    questions:
      cough: {ask: Do you cough?}
      hb:
        ask: Haemoglobin
        unit: g/dL
        range: 2 to 22
        optional: yes
        other_units: {g/L: value / 10}
    screens:
      signs: {questions: [cough]}
    points:
      cough: {if: cough, add: 2}
      anaemia: {if: hb < 7.6, add: 3}
    results:
      high: {from: 2, action: Test.}
      low: {action: Reassure.}
    if_undecided: Measure it.
"""


@pytest.fixture(autouse=True)
def score(cli):
    Path("score.yaml").write_text(text_of(BODY), "utf-8")


def table(*lines, name="data.csv", encoding="utf-8"):
    Path(name).write_bytes("\n".join(lines).encode(encoding))
    return name


def scored(data, *columns, score="score.yaml", mapping=None, **options):
    if mapping:
        mapping = table("format: 1", mapping, name="map.yaml")
    api.batch(score, data, "out.csv", mapping, **options)
    with Path("out.csv").open(newline="", encoding="utf-8-sig") as file:
        rows = [tuple(row[name] for name in columns) for row in csv.DictReader(file)]
    return rows if len(columns) > 1 else [cell for row in rows for cell in row]


def asides(*lines):
    register = Register(table(*lines))
    rows = register.frame.with_columns(why=set_aside(register))
    return register.collect(rows)["why"].to_list()


def test_every_command_counts_the_same_rows():
    header = "client_id,visit_date,practice,cough,hb,lab_result,ReviewState"
    real = [f"{n},2025-01-02,no,{n % 2},{9 + n % 5},{int(n % 3 == 0)}," for n in range(36)]
    others = [real[1], header, "p,2025-01-02,yes,1,9,1,", "r,2025-01-02,no,1,9,1,rejected"]
    data = table(header, *real, *others, "Total,,,22,,14,")
    left_out = dict.fromkeys(["header", "totals", "repeated", "practice", "rejected"], 1)
    words = "1 header, 1 totals, 1 repeated, 1 practice, 1 rejected"

    done = api.batch("score.yaml", data, "out.csv")
    assert (done.rows, done.results, done.problems) == (41, {"high": 18, "low": 18}, {})
    assert done.left_out == left_out
    assert scored(data, "result", "left_out")[-3:] == [
        ("high", "practice"),
        ("high", "rejected"),
        ("", "totals"),
    ]
    counted = api.report("score.yaml", data)
    assert (counted.total.screened, counted.left_out) == (36, left_out)
    overall = review("score.yaml", data).overall
    assert (overall.n, overall.positive) == (36, 12)
    compared = api.diff("score.yaml", "score.yaml", api.Patients(data)).data
    assert compared.people.patterns == 36
    assert f"Rows that do not count: {words}." in compared.cautions
    reading = read_study(Path(data), None, Options(outcome="lab_result"))
    assert (len(reading.study.outcome), reading.study.outcome.sum()) == (36, 12)
    assert reading.study.predictors[0].kind == "yes/no"
    assert any(words in warning for warning in reading.warnings)


@pytest.mark.parametrize(
    "last", ["TOTAL:,3,2", "Hill total,3,2", "Sous-total,3,", "Tổng cộng,3,2", "Jumla,3,2", ",3,2"]
)
def test_totals_are_known_by_their_label_or_by_their_sums(last):
    rows = "a,1,yes", "b,1,no", "c,1,yes"
    assert asides("name,cough,fever", *rows, last) == [None, None, None, "totals"]


@pytest.mark.parametrize(
    "rows",
    [
        ["total,1,0", "partial,0,0", "total,1,1"],
        ["Total Health,yes,1", "Hill,no,0"],
        ["a,1,1", "b,1,1", "c,1,0", "Jumla,3,1"],
    ],
)
def test_a_person_is_not_taken_for_totals(rows):
    assert asides("kind,cough,fever", *rows) == [None] * len(rows)


def test_only_a_full_copy_with_an_id_is_a_repeated_record():
    assert asides("cough,hb", "no,9", "no,9") == [None, None]
    rows = "1,no", "1,yes", ",no", ",no", "1,no"
    assert asides("Patient ID,cough", *rows) == [None, None, None, None, "repeated"]


@pytest.mark.parametrize("shared", ["nil", "--", "000", "lost card", "??", "9999", "-1"])
def test_people_with_a_placeholder_for_an_id_all_count(shared):
    data = table("id,cough,hb", "K7,no,9", *[f"{shared},yes,9"] * 2, "K7,no,9")
    done = api.batch("score.yaml", data, "out.csv")
    assert (done.results, done.left_out) == ({"high": 2, "low": 1}, {"repeated": 1})
    assert "the same as an earlier row: data row 3." in done.notes[0]


def test_copies_are_told_from_further_visits():
    rows = "1,8", "2,8", "3,8", "1,9", "2,9", "3,8", "2,10", "2,8", "4,8", "3,9", "3,8"
    found = asides("id,hb", *rows)
    assert [place for place, why in enumerate(found) if why] == [5, 10]


def test_an_id_that_many_different_rows_share_is_no_ones_own():
    rows = (f"TB/25/,{hb}" for hb in (8, 9, 10, 9))
    assert asides("id,hb", *rows) == [None] * 4


@pytest.mark.parametrize("person", ["Total Akello,0,71", "Total,1,30", "Ann Total,2,30"])
def test_a_person_called_total_counts_with_a_caution(person):
    lines = "name,cough,age", "a,1,30", person, "b,1,40", "Ward total,3,140", "c,0,20"
    assert asides(*lines) == [None, None, None, "totals", None]
    (note,) = Register("data.csv").notes
    assert "labelled like a total: data row 2." in note


@pytest.mark.parametrize("again", ["ID,LONG COUGH,HB", "\ufeffId,Long_Cough, hb "])
def test_a_second_header_is_known_in_any_spelling(again):
    assert asides("id,long cough,hb", "1,no,9", again, "2,no,9") == [None, "header", None]


@pytest.mark.parametrize(
    "again",
    ["id,cough,hb,tb,age", "HB,ID,COUGH,AGE,TB", "serial,hb,cough,age,tb", "id,rash,hb,age,tb"],
)
def test_a_second_header_with_other_columns_stops_the_run(again):
    data = table("id,cough,hb,age,tb", "1,no,9,30,no", again, "2,no,9,30,no")
    with pytest.raises(ScoreformError, match="data row 2: This is a second header"):
        scored(data)
    assert not Path("out.csv").exists()


def test_ticks_that_spell_their_headings_are_no_header():
    rows = "cough,fever,rash,30", "cough,,,40"
    assert asides("cough,fever,rash,age", *rows) == [None, None]


def test_a_label_in_place_of_a_number_is_named_with_its_fix():
    rows = pl.DataFrame({"cough": [0.0, 1, 0], "hb": [7.0, 9, 10]})
    pyreadstat.write_dta(rows, "data.dta", variable_value_labels={"hb": {7: "Pale"}})
    (note,) = api.batch("score.yaml", "data.dta", "first.csv").notes
    assert 'codes: {"Pale": 7}' in note
    with pytest.raises(ScoreformError, match="labels 7 as 'Pale'"):
        read_study(Path("data.dta"), None, Options(outcome="cough"))
    mapping = 'columns: {hb: {codes: {"Pale": 7}}}'
    assert scored("data.dta", "total", mapping=mapping) == ["3", "2", "0"]


def test_of_two_exports_pasted_together_the_later_state_counts():
    rows = "a,no,0,", "b,no,0,", "a,yes,1,edited", "b,no,0,rejected"
    found = asides("KEY,cough,Edits,ReviewState,FormVersion", *rows)
    assert found == ["repeated", "repeated", None, "rejected"]


def test_a_doubtful_practice_mark_is_the_rows_problem_and_stops_a_count():
    data = table("practice,cough,hb,tb", "maybe,no,9,no", "no,yes,9,yes")
    assert scored(data, "result", "problem") == [("low", "practice: not yes or no"), ("high", "")]
    with pytest.raises(ScoreformError, match="It marks practice records"):
        review("score.yaml", data, "tb")


@pytest.mark.parametrize("block", [5_000_000, 64])
@pytest.mark.parametrize("notes", [('"tall', 'thin"'), ('5" tall', '6" tall')])
def test_no_row_vanishes_between_two_stray_quotes(monkeypatch, block, notes):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", block)
    rows = [*["no,9,"] * 20, f"no,9,{notes[0]}", "yes,9,", f"no,9,{notes[1]}"]
    with pytest.raises(ScoreformError, match=r"line 22: A double quote"):
        scored(table("cough,hb,note", *rows))


def test_a_note_of_several_lines_is_one_cell():
    data = table("cough,hb,note", 'no,9,"thin, pale', 'seen again"', "yes,9,")
    assert scored(data, "note") == ["thin, pale\nseen again", ""]


def test_sheets_and_rows_that_were_not_read_are_named():
    book = Workbook()
    book.active.append(["a", "yes", 8])
    book.active.append(["id", "cough", "hb"])
    book.active.append(["b", "no", 9])
    book.create_sheet("More").append(["c", "yes", 9])
    book.create_sheet("Old").append(["id", "cough", "hb"])
    book["Old"].sheet_state = "hidden"
    book.save("data.xlsx")
    above, more, old = api.batch("score.yaml", "data.xlsx", "out.csv").notes
    assert "above it, not read: 1" in above
    assert "'More' was not read" in more
    assert "'Old' was not read" in old


@pytest.mark.parametrize("heading", ["mother/cough", "night-cough", "past.cough"])
def test_a_field_in_somebody_elses_group_is_not_the_question(heading):
    data = table(f"{heading},hb,_uuid", "yes,9,u")
    with pytest.raises(ScoreformError, match=f"write 'cough: {heading}' in a mapping"):
        scored(data)
    with pytest.raises(ScoreformError, match="has no column 'cough'"):
        scored(data, mapping="columns: {cough: {codes: {oui: yes}}}")
    assert scored(data, "result", mapping=f"columns: {{cough: {heading}}}") == ["high"]


def test_our_own_path_wins_over_another_field_of_that_name():
    data = table("mother/cough,signs/cough,screen__hb/hb,_uuid", "yes,no,9,u")
    assert scored(data, "result") == ["low"]


def test_the_forms_labels_are_headings():
    header = "Do you cough?;Haemoglobin (g/dL);Haemoglobin (g/L);Client ID;_uuid"
    assert scored(table(header, "Yes;9;;1;a", "No;;70;2;b"), "total") == ["2", "3"]
    with pytest.raises(ScoreformError, match="no column 'hb'"):
        scored(table("Do you cough?,Haemoglobin", "Yes,9"))


def test_labels_and_their_answers_are_read_in_any_language():
    (french,) = prepare("tb-hiv-auld", ["fr"]).localisations
    names = "cough", "fever", "weight_loss", "night_sweats", "ever_smoked"
    header = [french.say("form.practice"), *(french.program.questions[n].ask for n in names)]
    header += "sex", "temperature", "weight", "height", "haemoglobin"
    rows = (f"{said};Non;Non;Non;Non;female;37;60;160;13" for said in ("Non;Oui", "Oui;Non"))
    found = scored(table(";".join(header), *rows), "total", "left_out", score="tb-hiv-auld")
    # Any symptom gives 7 points.
    assert found == [("7", ""), ("0", "practice")]


def test_is_makes_no_answer_of_a_word_that_it_does_not_know():
    data = table("sign,hb", "Cough,9", "not ill,9", "coughing,9")
    formula = "cough: {formula: sign is cough}"
    assert scored(data, "result", mapping=f"columns: {{{formula}}}") == ["high", "", ""]
    listed = f"columns: {{sign: {{codes: {{not ill: well}}}}, {formula}}}"
    high, low, unknown = scored(data, "result", "problem", mapping=listed)
    assert (high, low) == (("high", ""), ("low", ""))
    assert "sign: a word that the mapping does not list" in unknown[1]


def test_is_on_a_multiple_choice_shows_how_to_read_it():
    both = "columns: {cough: {formula: signs is cough or signs is wheeze}}"
    with pytest.raises(ScoreformError, match="from: signs, ticked: cough"):
        scored(table("signs,hb", "wheeze cough,9"), mapping=both)


TICKS = """columns:
  cough: {from: Signs, ticked: long_cough}
  rash: {from: signs, ticked: rash, options: [none, very long cough, chest, pain, chest_pain]}
"""


def test_a_ticked_option_is_found_among_known_options():
    yes = "rash long_cough", "Long cough; rash", "rash/long-cough", "rash + long cough."
    no = "rash", "None", "very long cough|rash", "chest_pain", "pain chest"
    data = table("signs,hb", *(f"{cell},9" for cell in (*yes, *no)))
    assert scored(data, "result", mapping=TICKS) == ["high"] * 4 + ["low"] * 5


def test_a_cell_with_any_other_word_is_the_rows_problem():
    cells = "no long cough", "refused", "rash itch", "rash & long cough", "/", "rashrash"
    data = table("signs,hb", *(f"{cell},9" for cell in (*cells, "chest pain")))
    found = scored(data, "result", "problem", mapping=TICKS)
    assert len(found) == 7
    assert all(not result and "the mapping's 'options'" in why for result, why in found)


def test_a_whole_cell_of_a_multiple_choice_can_have_a_code():
    mapping = "columns: {cough: {from: s, ticked: 1, options: [11], codes: {Well: no, blank: no}}}"
    data = table("s,hb", "well,9", ",9", "11,9", "11 1,9", "12,9")
    assert scored(data, "result", mapping=mapping) == ["low", "low", "low", "high", ""]


def test_two_questions_from_one_bad_cell_count_as_one_problem():
    mapping = "columns: {cough: {from: s, ticked: c}, hb: {from: s, ticked: h, codes: {no: 9}}}"
    mapping = table("format: 1", mapping, name="map.yaml")
    done = api.batch("score.yaml", table("s,x", "c,1", "other,1"), "out.csv", mapping)
    assert list(done.problems.values()) == [1]


def test_options_need_a_ticked():
    with pytest.raises(ScoreformError, match="'options' goes with 'ticked'"):
        scored(table("s,hb", "a,9"), mapping="columns: {cough: {from: s, options: [a]}}")


def test_two_entries_for_one_answer_must_agree():
    rows = "no,7.2,72,", "no,7,74,", "no,12,72,", "no,72 g/L,,g/dL", "no,72,,g/L"
    assert scored(table("cough,hb,hb_in_g_l,hb_unit", *rows), "total", "problem") == [
        ("3", ""),
        ("3", ""),
        ("", "hb, hb_in_g_l: they disagree"),
        ("", "hb: its unit is not that in hb_unit"),
        ("3", ""),
    ]
    moved = table("cough,signs-cough,hb,FormVersion", "yes,no,9,1", "yes,yes,9,1", ",no,9,1")
    assert scored(moved, "result", "problem") == [
        ("", "cough, signs-cough: they hold different answers"),
        ("high", ""),
        ("low", ""),
    ]


def test_an_age_must_agree_with_a_possible_date_of_birth():
    body = """
        questions:
          age: {ask: Age, unit: years, range: 0 to 110, from_birth_date: years}
        points:
          old: {if: age >= 40, add: 1}
        results:
          high: {from: 1, action: Test.}
          low: {action: Reassure.}
    """
    Path("score.yaml").write_text(text_of(body))
    rows = ["44,1980-06-01,2025-01-02", "24,1980-06-01,2025-01-02"]
    rows += [",2523-06-01,2568-01-02", ",1359-03-11,1403-10-13"]
    found = scored(table("age,age_birth_date,visit_date", *rows), "total", "problem")
    assert found[:2] == [("1", ""), ("", "age, age_birth_date: they disagree")]
    assert all(not total and "not a possible date" in problem for total, problem in found[2:])


def test_other_programs_blanks_ticks_and_digits():
    rows = "Checked,.", "Unchecked,#NULL!", "१,७.५", "٠,٧٫٦", "ｎｏ,７．５", "Yes.,៩"
    totals = ["2 5", "0 3", "5 5", "0 0", "3 3", "2 2"]
    assert list(map(" ".join, scored(table("cough,hb", *rows), "total_min", "total_max"))) == totals
    with pytest.raises(ScoreformError, match="coded 1 and 2"):
        scored(table("cough,hb", "१,9", "२,9"))


@pytest.mark.parametrize("blank", ["N/A", "n/a", "Not measured", "MISSING", ".", '""', " nUll"])
def test_a_word_for_unknown_is_no_problem_in_any_letter_case(blank):
    data = table("cough;hb", "yes;7,5", f"yes;{blank}", "yes;7.6")
    assert scored(data, "total_min", "total_max") == [("5", "5"), ("2", "5"), ("2", "2")]


def test_all_bad_columns_are_named_in_one_run():
    data = table("cough,site", "1,a", "2,a")
    with pytest.raises(ScoreformError, match=r"(?s)'hb'.*'tb'.*column cough: The table is coded"):
        review("score.yaml", data, "tb")
    with pytest.raises(ScoreformError, match=r"(?s)'hb'.*column cough: The table is coded"):
        scored(data)
    rows = [f"{n % 2},{30 + n % 7},{20 + n % 5}" for n in range(30)]
    study = Path(table("tb,a,b", *rows, "perhaps,999,999"))
    with pytest.raises(ScoreformError, match=r"(?s)column tb.*column a.*column b"):
        read_study(study, None, Options(outcome="tb"))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_text_opens_with_the_option_that_the_refusal_names(cli, encoding):
    data = table("site,cough,hb", "Thiès,yes,9", encoding=encoding)
    command = "batch", "score.yaml", data, "--out", "out.csv"
    assert "--encoding" in cli(*command).err
    assert "not the name of an encoding" in cli(*command, "--encoding", "french").err
    assert cli(*command, "--encoding", encoding).status == 0
    assert "Thiès,yes,9,2" in Path("out.csv").read_text("utf-8")


def test_a_lab_file_has_its_own_encoding(cli):
    data = table("client_id,visit_date,cough,hb", "è1,2025-01-02,yes,9")
    lab = table("client_id,lab_result", "è1,positive", name="lab.csv", encoding="cp1252")
    for command in "report", "accuracy":
        assert "--lab-encoding" in cli(command, "score.yaml", data, "--lab", lab).err
    assert api.report("score.yaml", data, lab=lab, lab_encoding="cp1252").total.positive == 1


@pytest.mark.parametrize("write", [pyreadstat.write_dta, pyreadstat.write_sav])
def test_stata_and_spss_codes_are_read_as_their_labels(write):
    rows = pl.DataFrame({"id": [7.0, 8, 9], "cough": [1.0, 2, 2], "hb": [7.5, 99, None]})
    labels = {"cough": {1: "Yes", 2: "No"}, "hb": {99: "Not measured"}}
    write(rows, "data", variable_value_labels=labels)
    assert scored("data", "id", "cough", "hb", "total_max") == [
        ("7", "Yes", "7.5", "5"),
        ("8", "No", "Not measured", "3"),
        ("9", "No", "", "3"),
    ]
    Path("data").write_bytes(Path("data").read_bytes()[:150])
    with pytest.raises(ScoreformError, match="not a readable Stata or SPSS file"):
        scored("data")


def test_statas_single_precision_does_not_cross_a_limit():
    pandas = pytest.importorskip("pandas")
    pandas.DataFrame({"cough": [0], "hb": [7.6]}).astype("float32").to_stata("data.dta")
    assert scored("data.dta", "hb", "total") == [("7.6", "0")]


def open_document(path):
    def text(cell):
        words = f"<text:p>{cell}</text:p>"
        return f'<table:table-cell office:value-type="string">{words}</table:table-cell>'

    def row(id, day, cough, hb):
        seen = f'<table:table-cell office:value-type="date" office:date-value="{day}"/>'
        number = f'<table:table-cell office:value-type="float" office:value="{hb}"/>'
        return text(id) + seen + text(cough) + number

    header = "".join(map(text, ["id", "seen", "cough", "hb"]))
    rows = header, row("007", "2025-04-03", "yes", 7.5), row("008", "2025-04-04", "no", 12)
    body = "".join(f"<table:table-row>{cells}</table:table-row>" for cells in rows)
    with ZipFile(path, "w") as packed:
        packed.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        packed.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        packed.writestr("content.xml", f'<table:table table:name="May">{body}</table:table>')
    return path


def test_xls_and_ods_files_are_read():
    for data in Path(__file__).with_name("register.xls"), open_document("data.ods"):
        assert scored(data, "id", "seen", "hb", "total") == [
            ("007", "2025-04-03", "7.5", "5"),
            ("008", "2025-04-04", "12", "0"),
        ]
        api.batch("score.yaml", data, "out.xlsx")
        first = [cell.value for cell in load_workbook("out.xlsx").active[2]]
        assert first[:4] == ["007", datetime(2025, 4, 3), "yes", 7.5]


def test_an_xls_file_that_was_cut_short_is_refused():
    Path("data.xls").write_bytes(Path(__file__).with_name("register.xls").read_bytes()[:4200])
    with pytest.raises(ScoreformError, match="not a readable spreadsheet"):
        scored("data.xls")


def test_a_spreadsheets_cells_keep_their_values_and_formats():
    cells = {
        "id": (7, "00000"),
        "card": (12, '"TB-"0000'),
        "seen": (date(2025, 4, 3), "dd/mm/yyyy"),
        "waited": (timedelta(hours=26, minutes=30), "[h]:mm"),
        "cough": (True, "General"),
        "hb": (7.5, "0.00"),
    }
    book = Workbook()
    for column, (name, (value, number_format)) in enumerate(cells.items(), 2):
        book.active.cell(2, column, name)
        book.active.cell(4, column, value).number_format = number_format
    book.save("data.xlsx")
    shown = "00007", "TB-0012", "2025-04-03", "26:30:00", "5"
    assert scored("data.xlsx", "id", "card", "seen", "waited", "total") == [shown]
    api.batch("score.yaml", "data.xlsx", "out.xlsx")
    before, after = load_workbook("data.xlsx").active[4][1:], load_workbook("out.xlsx").active[2]
    assert [(c.value, c.number_format) for c in after[:6]] == [
        (c.value, c.number_format) for c in before
    ]
