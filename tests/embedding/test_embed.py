"""`embed`, with the result filled in by hand. Points: male 1, cough 2, fever 4, anaemia 8."""

from contextlib import closing
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import pytest
from openpyxl import load_workbook

from scoreform.api import crosstest
from scoreform.central import hosts
from scoreform.crosstest.session import open_engine
from scoreform.embedding import draft
from scoreform.embedding.command import checked
from scoreform.engines.protocol import Watch
from scoreform.releasing.release import prepare
from scoreform.system.errors import ScoreformError
from scoreform.system.progress import silently
from tests.embedding.hosts import HOUSEHOLD, MAPPING, SCORE, Phone, embedded, records, workbook
from tests.form.test_media import pictured

MADE_UP = Path(__file__).parents[1] / "made_up"
TOTAL = "made_up__total"


@pytest.fixture(scope="module")
def household(tmp_path_factory):
    return embedded(tmp_path_factory.mktemp("household"), mapping=MAPPING)


def test_each_member_is_scored_from_the_hosts_answers(household):
    phone = Phone(household.file)
    members = [
        {"card": "007", "gender": "1", "signs": "c f", "tested": "1", "hb": "79"},
        {"card": "008", "gender": "2", "signs": "none", "tested": "1", "hb": "80"},
        {"card": "009", "gender": "1", "signs": "c", "tested": "0"},
    ]
    for place, answers in enumerate(members):
        phone.go_to({"/data/member": place})
        phone.answer(**answers)
        assert phone.asked() == []
    phone.reopen()

    found = []
    for place in range(3):
        phone.go_to({"/data/member": place})
        found.append(phone.texts("client_id", "sex", "haemoglobin", TOTAL, "result"))
    assert found == [
        ["007", "male", "7.9", "15", "high"],
        ["008", "female", "8", "0", "low"],
        ["009", "male", "", "", "undecided"],
    ]
    assert phone.text("total") == "3"
    assert phone.text("embedded__made_up") == f"made-up 1 {household.fingerprint}"


def test_what_the_host_cannot_say_is_asked(household):
    phone = Phone(household.file)
    phone.answer(tested="1")
    assert phone.asked() == ["ask__cough", "ask__fever"]
    phone.answer(gender="2", hb="12", ask__cough="yes", ask__fever="no")  # 1.2 g/dL: a slip.
    assert phone.text("result") == ""
    phone.answer(ask__haemoglobin="12")
    assert phone.texts(TOTAL, "result") == ["2", "low"]

    phone.answer(signs="f", hb="70")
    assert phone.asked() == []
    assert phone.texts(TOTAL, "result") == ["12", "high"]


def test_a_hidden_answer_does_not_count_and_an_awaited_one_is_not_blank(household):
    phone = Phone(household.file)
    phone.answer(gender="2", signs="none", tested="1")
    assert phone.text("result") == ""
    phone.answer(hb="70")
    assert phone.text("result") == "high"
    phone.answer(tested="0")
    assert phone.texts("haemoglobin_known", "result") == ["no", "undecided"]


def test_a_confirmation_goes_when_the_hosts_number_changes(household):
    phone = Phone(household.file)
    phone.answer(gender="2", signs="none", tested="1", hb="30", haemoglobin_confirmed="yes")
    phone.answer(hb="25")
    assert phone.asked() == ["haemoglobin_confirmed"]
    assert phone.text("haemoglobin_confirmed") == ""


def test_the_hosts_rows_stay_and_a_sure_answer_has_no_second_question(household):
    host = household.file.with_name("host.xlsx")
    for sheet in "survey", "choices", "settings":
        theirs = [row for row in records(household.file, sheet) if "scoreform" not in row]
        assert theirs == records(host, sheet)
    assert "Sex" not in [row.get("label") for row in records(household.file)]
    assert household.renamed == {"total": TOTAL}
    assert household.crosstest.caveats == ()
    assert household.crosstest.cases_by_purpose["entries"] > 300


@pytest.mark.slow
def test_running_again_changes_nothing(household, tmp_path):
    again = embedded(tmp_path, household.file)
    assert again.file.read_bytes() == household.file.read_bytes()
    assert again.replaced
    assert again.remarks == ("The mapping of the earlier run was used again.",)


def edited(household, folder: Path, edit) -> Path:
    book = load_workbook(household.file)
    rows = {row[1].value: row for row in book["survey"].iter_rows()}
    edit(book["survey"], rows)
    book.save(folder / "edited.xlsx")
    return folder / "edited.xlsx"


@pytest.mark.slow
def test_a_changed_score_replaces_its_rows_and_keeps_those_that_read_it(household, tmp_path):
    def add_a_sum(sheet, rows):
        sheet.append(["calculate", "all_points", None, None, None, f"sum(${{{TOTAL}}})"])
        rows["points_cough"][5].value = "9"

    changed = SCORE.replace("cough, add: 2", "cough, add: 3")
    done = embedded(tmp_path, edited(household, tmp_path, add_a_sum), score=changed)

    phone = Phone(done.file)
    phone.answer(gender="1", signs="c", tested="1", hb="120")
    assert phone.texts(TOTAL, "all_points") == ["4", "4"]
    assert len(records(done.file)) == len(records(household.file)) + 1
    assert records(done.file, "choices") == records(household.file, "choices")
    assert [remark for remark in done.remarks if "by hand" in remark and "survey row" in remark]


def test_a_row_added_among_the_scores_is_not_lost(household, tmp_path):
    def add_a_row(sheet, _):
        sheet.insert_rows(12)
        sheet["A12"], sheet["B12"], sheet["C12"] = "text", "mine", "Mine"

    with pytest.raises(ScoreformError, match="row 12: This row stands among the score's rows"):
        embedded(tmp_path, edited(household, tmp_path, add_a_row))


def test_a_score_is_not_taken_for_another_in_its_own_form(tmp_path):
    done = embedded(tmp_path, score=SCORE.replace("id: made-up", "id: made_up"))
    assert hosts.tested_host(tmp_path / "score.yaml", done.file, silently)[2].caveats == ()


@pytest.mark.slow
def test_only_an_unchanged_form_may_be_published(household, tmp_path):
    score = household.file.with_name("score.yaml")
    form = checked(score, household.file)
    assert (form.xlsx, form.crosstest.mismatches) == (household.file.read_bytes(), 0)

    def change_points(_, rows):
        rows["points_cough"][5].value = "9"

    with pytest.raises(ScoreformError, match="changed by hand"):
        checked(score, edited(household, tmp_path, change_points))
    (tmp_path / "new.yaml").write_text(SCORE.replace("from: 6", "from: 7"))
    with pytest.raises(ScoreformError, match="has changed since"):
        checked(tmp_path / "new.yaml", household.file)
    with pytest.raises(ScoreformError, match="is not in this form"):
        checked(score, household.file.with_name("host.xlsx"))


def plant(monkeypatch, row, right, wrong):
    original = draft.embedded_rows

    def faulty(*arguments):
        return [
            replace(r, calculation=r.calculation.replace(right, wrong)) if r.name == row else r
            for r in original(*arguments)
        ]

    monkeypatch.setattr(draft, "embedded_rows", faulty)


@pytest.mark.slow_except("host__value__sex")
@pytest.mark.parametrize(
    ("row", "right", "wrong"),
    [
        ("points_fever", "4", "5"),
        ("host__value__sex", "'male'", "'female'"),
        ("host__part__haemoglobin__1", "div 10", "div 11"),
        ("host__answer__haemoglobin", ">= 2", "> 2"),
        ("host__lacks__cough", "1, 0", "1, 1"),
        ("host__ticked__fever", "selected(${host:signs}", "selected(/data/member[1]/signs"),
    ],
)
def test_a_fault_in_the_rows_stops_the_writing(tmp_path, monkeypatch, row, right, wrong):
    plant(monkeypatch, row, right, wrong)
    with pytest.raises(ScoreformError, match="The form and the definition disagree"):
        embedded(tmp_path, mapping=MAPPING)
    assert not (tmp_path / "out.xlsx").exists()


@pytest.mark.slow
def test_a_fault_is_caught_behind_a_long_chain_of_questions(tmp_path, monkeypatch):
    chain = ["select_one yes_no | q0 | Consent"]
    chain += (f"integer | q{n} | Count | | ${{q{n - 1}}} != 999" for n in range(1, 60))
    start = "begin repeat          | member  | Member"
    gate = " | | ${q0} = '1' and ${q59} != 999"
    host = HOUSEHOLD.replace(start, "\n".join([*chain, start + gate]))
    assert embedded(tmp_path, host, MAPPING).crosstest.caveats == ()

    plant(monkeypatch, "host__value__sex", "'male'", "'female'")
    with pytest.raises(ScoreformError, match="The form and the definition disagree"):
        embedded(tmp_path, host, MAPPING)


@pytest.mark.slow
def test_the_command_prints_json_and_never_replaces_its_input(cli, tmp_path):
    workbook(HOUSEHOLD).save(tmp_path / "host.xlsx")
    (tmp_path / "score.yaml").write_text(SCORE)
    before = (tmp_path / "host.xlsx").read_bytes()
    arguments = "embed", "score.yaml", "host.xlsx", "--into", "member", "--out"

    refused = cli(*arguments, "host.xlsx", "--overwrite")
    assert (refused.status, (tmp_path / "host.xlsx").read_bytes()) == (1, before)
    done = cli(*arguments, "new.xlsx", "--json")
    assert (done.status, done.json["mismatches"]) == (0, 0)
    assert done.json["cases"] > 500
    assert "the score's total is made_up__total" in cli(*arguments, "new.xlsx").out


def test_crosstest_finds_a_change_made_by_hand(household, tmp_path):
    def change_points(_, rows):
        rows["points_cough"][5].value = rows["points_cough"][5].value.replace("2", "3")

    form = edited(household, tmp_path, change_points)
    test = crosstest(household.file.with_name("score.yaml"), form, sample=20)
    row = [row.get("name") for row in records(form)].index("points_cough") + 2
    assert test.mismatches
    assert (test.diagnoses[0].field, test.diagnoses[0].row) == ("points_cough", row)


@pytest.mark.slow
def test_two_scores_share_a_form(household, tmp_path):
    other = SCORE.replace("id: made-up", "id: other").replace("male, add: 1", "male, add: 3")
    done = embedded(tmp_path, household.file, MAPPING, other)

    phone = Phone(done.file)
    phone.answer(gender="1", signs="f", tested="1", hb="120")
    assert phone.texts("result", "other__result", "other__total") == ["low", "high", "7"]


NEWBORNS = """
survey
type           | name     | label    | required | relevant         | calculation
today          | day
text           | code     | Code
begin group    | consented| Visit    |          | ${code} = concat('a', 'b')
begin_repeat   | house    | House
begin_repeat   | baby     | Baby
date           | born     | Born
integer        | age      | Days     | yes      | ${born} = ''
decimal        | temp_f   | °F
decimal        | sugar    | Sugar
calculate      | cells    |          |          |                  | 2 * 25
end_repeat
end_repeat
end group
"""
NEWBORN_MAPPING = """
format: 1
columns:
  visit_date: day
  age_birth_date: born
  age: age
  temperature_in_f: temp_f
  glucose: {from: sugar, codes: {0: too_low, 99: unknown}}
  white_cells: cells
"""


@pytest.mark.slow
def test_dates_units_and_calculations_are_reused_in_nested_repeats(tmp_path):
    done = embedded(tmp_path, NEWBORNS, NEWBORN_MAPPING, MADE_UP / "bedside.yaml", "baby")
    assert "hid the score for every answer" in done.crosstest.caveats[0]

    phone = Phone(done.file)
    phone.answer(code="ab")
    phone.go_to({"/data/consented/house": 1, "/data/consented/house/baby": 1})
    born = (date.today() - timedelta(6)).isoformat()
    phone.answer(born=born, temp_f="95", sugar="0", lymphocytes="21")
    assert phone.text("total") == "6"  # Young 1, 35 °C 1, glucose 3, lymphocytes 1.
    phone.go_to({"/data/consented/house": 1, "/data/consented/house/baby": 0})
    phone.answer(age="7", temp_f="98.6", sugar="5", lymphocytes="20")
    assert phone.text("total") == "0"


@pytest.mark.slow
def test_a_given_answer_opens_the_way_to_a_visit_with_tables(tmp_path):
    score = MADE_UP / "sick-child.yaml"
    done = embedded(tmp_path, NEWBORNS, None, score, "baby", answers={"code": "ab"})
    assert not [caveat for caveat in done.crosstest.caveats if "hid the score" in caveat]
    assert done.fingerprint == prepare(score).fingerprint


def test_cases_and_conditions_of_the_mapping(tmp_path):
    mapping = """
    format: 1
    columns:
      was_tested: {from: tested, codes: {1: yes, 0: no}}
      who: {from: gender, codes: {1: man, 2: woman}}
      sex: {formula: who is man, codes: {yes: male, no: female}}
      cough: {always: no}
      fever: {formula: was_tested and 700 / hb > 10}
      haemoglobin:
        cases: [{if: not was_tested, value: 0}, {if: hb > 25, value: hb / 10}, {value: hb}]
        codes: {0: unknown}
    """
    phone = Phone(embedded(tmp_path, mapping=mapping).file)
    phone.answer(gender="1", tested="1", hb="69")
    assert phone.text(TOTAL) == "13"
    phone.answer(gender="2", hb="9")
    assert phone.texts("haemoglobin", TOTAL) == ["9", "4"]
    phone.answer(hb="0")
    assert phone.asked() == ["ask__fever"]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("sex: gendr", "has no field 'gendr'.\n  Fix: Did you mean 'gender'"),
        ("sex: gender", r"never female or male.\n.*1 \(Man\), 2 \(Woman\)"),
        ("cough: tested", "never yes or no"),
        ("sex: {from: gender, codes: {1: man}}", "'man' is not an answer to 'sex'"),
        ("sex: {from: gender, codes: {1: male, 3: female}}", "The code '3' never occurs"),
        ("cough: {from: tested, codes: {1: no, 0: yes}}", "labelled 'Yes', but is read as 'no'"),
        ("cough: {from: signs, ticked: f}", "labelled 'Fever', but is read as 'cough'"),
        ("cough: signs", "is a multiple choice"),
        ("cough: {from: signs, ticked: cough}", "has no option 'cough'"),
        ("cough: {from: gender, ticked: c}", "is not a multiple choice"),
        ("haemoglobin: card", "'card' is not a number in the form"),
        ("haemoglobin: {formula: hb > 3}", "gives no number"),
        ("cough: {formula: hb}", "never yes or no"),
        ("haemoglobine: hb", "Did you mean 'haemoglobin'"),
        ("haemoglobin_known: tested", "works this field out itself"),
        ("visit_date: card", "needs a date"),
        ('site: {always: "St Mary\'s"}', "cannot hold the code"),
    ],
)
def test_a_faulty_mapping_is_refused(tmp_path, entry, message):
    with pytest.raises(ScoreformError, match=rf"(?s)map.yaml, line 3, columns\.\w+: .*{message}"):
        embedded(tmp_path, mapping=f"format: 1\ncolumns:\n  {entry}\n")


@pytest.mark.parametrize(
    "entries",
    [
        "sex: {from: gender, codes: {1: male, 2: female}}",
        "sex: {formula: gender < 2, codes: {yes: male, no: female}}",
    ],
)
def test_codes_that_are_labelled_the_other_way_round_are_refused(tmp_path, entries):
    host = HOUSEHOLD.replace("| Man", "| Female").replace("| Woman", "| Male")
    with pytest.raises(ScoreformError, match="'1' of 'gender' is labelled 'Female', but is read"):
        embedded(tmp_path, host, f"format: 1\ncolumns:\n  {entries}\n")
    assert not (tmp_path / "out.xlsx").exists()


def test_crosstest_refuses_labels_that_were_swapped_later(household, tmp_path):
    def swap(sheet, _):
        sheet.parent["choices"]["C6"], sheet.parent["choices"]["C7"] = "Fever", "Cough"

    with pytest.raises(ScoreformError, match="'c' of 'signs' is labelled 'Fever'"):
        crosstest(household.file.with_name("score.yaml"), edited(household, tmp_path, swap))


@pytest.mark.slow
def test_a_name_that_the_host_takes_later_is_given_up_like_any_other(household, tmp_path):
    form = edited(household, tmp_path, lambda sheet, _: sheet.append(["text", "sex", "Of head"]))
    with pytest.raises(ScoreformError, match=r"(?s)The score has a row 'sex' too.*embed"):
        checked(household.file.with_name("score.yaml"), form)

    done = embedded(tmp_path, form)
    assert done.renamed == {"sex": "made_up__sex", "total": TOTAL}
    assert not [remark for remark in done.remarks if "by hand" in remark]
    phone = Phone(done.file)
    phone.answer(sex="female", gender="1", signs="c", tested="1", hb="120")
    assert phone.texts("sex", "made_up__sex", TOTAL) == ["female", "male", "3"]


def test_a_row_that_reads_such_a_name_must_say_which_it_means(household, tmp_path):
    def add_rows(sheet, _):
        sheet.append(["text", "result", "Result of the visit"])
        sheet.append(["note", "told", "It was ${result}"])

    with pytest.raises(ScoreformError, match=r"(?s)It reads 'result'.*\$\{made_up__result\}"):
        embedded(tmp_path, edited(household, tmp_path, add_rows))


ITEMS = """
survey
type            | name | label | required
begin_group     | main | Main
select_one days | own1 | One   | yes
integer         | own2 | Two
end_group
choices
list_name | name | label
days      | 1    | Never
days      | 2    | Some days
days      | 3    | Most days
days      | 4    | Every day
"""


@pytest.mark.slow
def test_a_questionnaires_numbered_answers_are_never_taken_for_granted(tmp_path):
    def embed(first):
        mapping = f"format: 1\ncolumns: {{q1: {first}, q2: own2}}\n"
        return embedded(tmp_path, ITEMS, mapping, MADE_UP / "questionnaire.yaml", "main")

    with pytest.raises(ScoreformError, match="'own1' is not numbered as the answers"):
        embed("own1")
    phone = Phone(embed("{from: own1, codes: {1: 0, 2: 1, 3: 2, 4: 3}}").file)
    phone.answer(own1="1", own2="3")
    assert phone.texts("q1", "q2") == ["0", "3"]
    phone.answer(own2="4")
    assert "ask__q2" in phone.asked()


@pytest.mark.slow
def test_each_entry_has_its_own_draw_and_the_definitions_record(tmp_path):
    score = SCORE.replace("Reassure.}", "Reassure., test_anyway: 0.1}")
    score += "record:\n  site: {ask: Clinic, choices: {a: A, b: B}}\n  phone: {ask: Phone}\n"
    mapping = "format: 1\ncolumns: {site: village}\n"
    phone = Phone(embedded(tmp_path, mapping=mapping, score=score).file)
    phone.answer(village="b")
    draws = set()
    for place in range(4):
        phone.go_to({"/data/member": place})
        draws.add(int(phone.text("draw")))
        assert (phone.text("site"), phone.asked()[0]) == ("b", "phone")
    assert len(draws) > 1


TWO_PLACES = """
survey
type         | name   | label | calculation
begin_repeat | visits | Visits
decimal      | hb     | Hb
end_repeat
begin_group  | main   | Main
text         | who    | Who
end_group
decimal      | late   | Late
calculate    | double |      | ${late} * 2
"""


@pytest.mark.parametrize(
    ("host", "into", "source", "message"),
    [
        (TWO_PLACES, "mian", "hb", "no group or repeat 'mian'.\n  Fix: Did you mean 'main'"),
        (TWO_PLACES, "main", "hb", "in a repeat that the score is not in"),
        (TWO_PLACES, "main", "late", "asked after the score's result"),
        (TWO_PLACES, "main", "double", "'late', on which 'double' depends, is asked after"),
        (TWO_PLACES.replace("text ", "caseid"), "main", "hb", "row 6: .* the type 'caseid'"),
    ],
)
def test_a_place_that_cannot_work_is_refused(tmp_path, host, into, source, message):
    with pytest.raises(ScoreformError, match=message):
        embedded(tmp_path, host, f"format: 1\ncolumns: {{haemoglobin: {source}}}\n", into=into)


@pytest.mark.slow
def test_each_of_the_hosts_languages_gets_a_text(tmp_path):
    host = """
survey
type        | name | Caption:French | Caption:Hausa | Caption:English (en)
begin_group | main | A              | B             | C
text        | who  | Qui            | Wa            | Who
end_group
"""
    done = embedded(tmp_path, host, score="tb-hiv-auld-no-hb", into="main")
    assert done.languages == {"French": "fr", "Hausa": "en", "English (en)": "en"}
    assert "no complete translation for 'Hausa'" in done.remarks[0]
    phone = Phone(done.file)
    assert [phone.label("sex", name) for name in done.languages] == ["Sexe", "Sex", "Sex"]
    assert phone.label("who", "Hausa") == "Wa"


@pytest.mark.slow
def test_a_language_with_no_name_stands_beside_named_ones(tmp_path):
    host = """
survey
type        | name | label::English | hint
begin_group | main | Main
text        | who  | Who            | Help
end_group
choices
list_name | name | label | image
unused    | a    | A     | a.png
"""
    phone = Phone(embedded(tmp_path, host, into="main").file)
    assert [phone.label("cough", language) for language in phone.form.languages] == ["Cough"] * 2


def test_pictures_and_sound_go_beside_the_form(tmp_path):
    done = embedded(tmp_path, score=pictured(tmp_path / "score"))
    xml = Phone(done.file).form.xml
    assert sorted(path.suffix for path in done.attachments) == [".mp3", ".png", ".png"]
    assert all(path.is_file() and f"/{path.name}<" in xml for path in done.attachments)


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["enketo", "web-forms"])
def test_a_browser_does_not_count_a_hidden_answer(tmp_path, engine):
    host = HOUSEHOLD.replace(" repeat", " group ")
    form = Phone(embedded(tmp_path, host, MAPPING).file).form
    watch = Watch(frozenset([TOTAL, "result"]), frozenset())
    with closing(open_engine(engine)(form, watch)) as record:
        answers = {
            "gender": "1",
            "ask__cough": "yes",
            "ask__fever": "no",
            "tested": "1",
            "hb": "79",
        }
        assert all(record.enter(*answer) for answer in answers.items())
        assert record.read() == {TOTAL: 11, "result": "high"}
        assert record.enter("tested", "0")
        assert record.read() == {TOTAL: "", "result": "undecided"}


@pytest.mark.slow
def test_attached_lists_are_read_and_carried(tmp_path):
    host = """
survey
type        | name | label | calculation
begin_group | main | Main
select_one_from_file people.csv | who | Who
calculate   | hb   |       | pulldata('people', 'hb', 'name', ${who})
calculate   | more |       | pulldata('absent', 'a', 'b', ${who})
end_group
"""
    (tmp_path / "host-media").mkdir()
    (tmp_path / "host-media/people.csv").write_text("name,label,hb\na,A,7.5\nb,B,\n")
    done = embedded(tmp_path, host, "format: 1\ncolumns: {haemoglobin: hb}\n", into="main")

    assert done.attachments == (tmp_path / "out-media/people.csv",)
    assert "imitation" in done.crosstest.caveats[0]
    assert "absent.csv" in done.crosstest.caveats[1]
    phone = Phone(done.file)
    phone.answer(who="a", sex="female", cough="no", fever="no")
    assert phone.text("total") == "8"
    phone.answer(who="b")
    assert "ask__haemoglobin" in phone.asked()
