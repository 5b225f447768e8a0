"""JavaRosa with attached lists, several ticks and repeats."""

from pathlib import Path

from pyxform.xls2xform import convert

from scoreform.engines.attachments import with_attachments
from scoreform.engines.javarosa import JavaRosaRecord
from scoreform.engines.protocol import Watch
from scoreform.engines.xform import XForm

LISTS = """
| survey |                                |       |       |                                    |
|        | type                           | name  | label | calculation                        |
|        | select_one_from_file drugs.csv | drug  | Drug  |                                    |
|        | calculate | dose   | | instance('drugs')/root/item[name = ${drug}]/dose           |
|        | text      | who    | Who |                                                        |
|        | calculate | pulled | | pulldata('people', 'Age', 'id', ${who})                    |
"""

HOUSES = """
| survey  |                       |        |       |                             |
|         | type                  | name   | label | calculation                 |
|         | begin_repeat          | house  | House |                             |
|         | integer               | rooms  | Rooms |                             |
|         | begin_repeat          | person | Who   |                             |
|         | select_multiple signs | signs  | Signs |                             |
|         | calculate             | sum    |       | ${rooms} + count-selected(${signs}) |
|         | end_repeat            |        |       |                             |
|         | end_repeat            |        |       |                             |
| choices |                       |        |       |                             |
|         | list_name             | name   | label |                             |
|         | signs                 | cough  | Cough |                             |
|         | signs                 | fever  | Fever |                             |
"""


def parsed(markdown: str) -> XForm:
    return XForm.parse(convert(markdown, file_type=".md").xform, "form.xlsx")


def opened(form: XForm, *values: str) -> JavaRosaRecord:
    return JavaRosaRecord(form, Watch(frozenset(values), frozenset()))


def test_attached_lists_are_read(tmp_path: Path):
    (tmp_path / "form-media").mkdir()
    (tmp_path / "form-media/drugs.csv").write_text("name,label,dose\na,A,250\nb,B,500\n")
    (tmp_path / "people.csv").write_text("\ufeffid,age\nK1,34\nk1,99\nK2,7\n", "utf-8")
    form = with_attachments(parsed(LISTS), tmp_path / "form.xlsx")
    record = opened(form, "dose", "pulled")

    assert form.missing_files == []
    assert record.choices("drug") == ["a", "b"]
    assert record.enter("drug", "b")
    assert record.enter("who", "k1")
    assert record.read() == {"dose": 500, "pulled": 34}
    record.reopen()
    assert record.enter("who", "K3")
    assert record.read() == {"dose": 500, "pulled": ""}


def test_a_missing_list_is_named_and_empty(tmp_path: Path):
    form = with_attachments(parsed(LISTS), tmp_path / "form.xlsx")

    assert sorted(form.missing_files) == ["drugs.csv", "people.csv"]
    assert not opened(form).enter("drug", "a")


def test_each_entry_of_a_nested_repeat_has_its_own_answers():
    record = opened(parsed(HOUSES), "sum")
    ticked = {(0, 0): "cough", (1, 0): "cough fever", (1, 2): "fever", (0, 1): "fever cough"}
    for (house, person), signs in ticked.items():
        record.go_to({"/data/house": house, "/data/house/person": person})
        assert record.enter("rooms", str(10 * (house + 1)))
        assert record.enter("signs", signs)
    assert not record.enter("signs", "cough rash")
    record.reopen()

    sums = []
    for house, person in ticked:
        record.go_to({"/data/house": house, "/data/house/person": person})
        sums.append(record.read()["sum"])
    assert sums == [11, 22, 21, 12]


def test_a_new_record_has_no_earlier_answer_or_entry():
    record = opened(parsed(HOUSES), "sum")
    record.go_to({"/data/house": 2})
    assert record.enter("rooms", "7")
    assert record.submission().count("<house>") == 3

    record.start_again()

    assert record.submission().count("<house>") == 1
    assert ">7<" not in record.submission()
