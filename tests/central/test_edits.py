"""A download has what the phone sent, also after someone has edited it on Central."""

import csv
import io
import zipfile
from pathlib import Path

import pytest

from scoreform.formats.xlsx import workbook
from scoreform.targets.xlsform.rows import to_xform
from tests.central.conftest import NEW_CUT_OFF
from tests.central.office import XML

SURVEY = """\
type name label
text name Head
begin_group house House
begin_repeat member Member
text person Person
begin_group tb TB
text result Result
end_group
begin_repeat sample Sample
text tube Tube
end_repeat
end_repeat
text name Street
end_group"""
ANN, BEN, CY = (
    {"person": "Ann", "result": "high", "sample": [{"tube": "1"}, {"tube": "2"}]},
    {"person": "Ben", "result": "low", "sample": [{"tube": "3"}]},
    {"person": "Cy", "result": "moderate", "sample": []},
)


def cells(text, *headings):
    return [tuple(row[h] for h in headings) for row in csv.DictReader(io.StringIO(text))]


def test_the_result_at_the_visit_stands_beside_the_edited_one(publish, office, cli):
    old = publish("--release", "--json").json["fingerprint"]
    phone, answers = office.phone("A"), {"cough": "yes", "age": "30.0", "village": "no"}
    sent = {**answers, "total": "2", "result": "high", "fingerprint": old}
    key = office.send(phone, "made-up", site='Kisumo, "A" <1>', **sent)
    office.send(phone, "made-up", site="Siaya", **sent)
    moved = NEW_CUT_OFF | {"first:": "second:"}
    new = publish("--release", "--json", "--accept-losses", edits=moved).json["fingerprint"]
    for site in "Kisimu", "Kisumu":
        office.edit("made-up", key, site=site, **sent | {"result": "low", "fingerprint": new})

    done = cli("download", "score.yaml", "--out", "visits.csv", "--json").json

    assert (done["submissions"], done["edited"]) == (2, 1)
    text = Path("visits.csv").read_text()
    assert cells(text, "visit__screen-site", "result", "Edits") == [
        ("Siaya", "high", "0"),
        ("Kisumu", "low", "2"),
    ]
    assert cells(text, "sent__site", "sent__cough", "sent__result", "sent__fingerprint") == [
        ("", "", "", ""),
        ('Kisumo, "A" <1>', "yes", "high", old),
    ]


@pytest.fixture
def edited(office, cli):
    """The tables of a household whose members were edited to these."""
    survey = [[*line.split(), "", ""][:3] for line in SURVEY.splitlines()]
    xlsx = workbook({"survey": survey, "settings": [["form_id"], ["home"]]})
    office.do("POST", "forms", data=to_xform(xlsx, "home")[0].encode(), headers=XML)
    office.do("POST", "forms/home/draft/publish")
    key = office.send(office.phone("A"), "home", name="Otieno", member=[ANN, BEN])

    def tables(*members):
        office.edit("home", key, name="Atieno", member=members)
        assert cli("download", "sepsis-qsofa", "--form", "home", "--out", "home.zip").status == 0
        with zipfile.ZipFile("home.zip") as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}

    return tables


def test_each_entry_of_a_repeat_has_its_own_first_version(edited):
    tables = edited(ANN | {"result": "low"}, BEN | {"person": "Benn", "sample": [{"tube": "4"}]})

    headings = "name", "house-name", "sent__name", "sent__house__name"
    assert cells(tables["home.csv"], *headings) == [("Atieno", "", "Otieno", "")]
    assert cells(tables["home-member.csv"], "person", "tb-result", "sent__result") == [
        ("Ann", "low", "high"),
        ("Benn", "low", "low"),
    ]
    tubes = [("1", "1"), ("2", "2"), ("4", "3")]
    assert cells(tables["home-sample.csv"], "tube", "sent__tube") == tubes


@pytest.mark.parametrize("members", [[BEN], [BEN, CY], [BEN, ANN], [ANN, BEN, CY]])
def test_nobody_gets_another_persons_first_result(edited, members):
    tables = edited(*members)

    assert cells(tables["home-member.csv"], "sent__result") == [("",)] * len(members)
    assert set(cells(tables["home-sample.csv"], "sent__tube")) == {("",)}


def test_repeats_are_not_left_out_of_a_csv_file_unnoticed(edited, cli):
    run = cli("download", "sepsis-qsofa", "--form", "home", "--out", "home.csv")

    assert "ends in .zip" in run.err
    assert not Path("home.csv").exists()
