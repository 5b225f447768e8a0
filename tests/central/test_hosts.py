"""A programme's own form with a score in its repeat: to Central, and back into `batch`."""

import csv
from pathlib import Path

import pytest

from tests.central.office import XML
from tests.embedding.hosts import HOUSEHOLD, MAPPING, SCORE, Phone, embedded

pytestmark = pytest.mark.slow

WITH_LIST = HOUSEHOLD.replace(
    "text                  | village", "select_one_from_file v.csv | village"
)


@pytest.fixture
def publish(cli, office):
    return lambda *options: cli("publish", "score.yaml", "--form", "out.xlsx", *options)


def test_each_member_is_scored_by_what_the_worker_was_told(publish, office, cli, tmp_path):
    embedded(tmp_path, mapping=MAPPING)
    done = publish("--release", "--json").json
    assert done["cases"] > 0
    assert office.released()["household"]["version"] == f"7-{done['fingerprint']}.1"
    assert "is already released" in publish("--release").out

    def visit():
        phone = Phone(tmp_path / "out.xlsx")
        for place, (card, signs) in enumerate([("A", "c f"), ("B", "c")]):
            phone.go_to({"/data/member": place})
            phone.answer(card=card, gender="2", signs=signs, tested="1", hb="120")
        version = office.released()["household"]["version"]
        return phone.submission().replace('version="7"', f'version="{version}"')

    key = office.do("POST", "forms/household/submissions", data=visit(), headers=XML).json()
    embedded(tmp_path, mapping=MAPPING, score=SCORE.replace("from: 6", "from: 7"), overwrite=True)
    assert "was released" in publish("--release").out
    old = f"</instanceID><deprecatedID>{key['instanceId']}</deprecatedID>"
    place = f"forms/household/submissions/{key['instanceId']}"
    office.do("PUT", place, data=visit().replace("</instanceID>", old), headers=XML)

    cli("download", "score.yaml", "--form", "out.xlsx", "--out", "homes.zip")
    cli("batch", "score.yaml", "homes.zip", "--out", "scored.csv")

    with Path("scored.csv").open(encoding="utf-8-sig") as file:
        scored = [(row["card"], float(row["total"]), row["result"]) for row in csv.DictReader(file)]
    assert scored == [("A", 6, "high"), ("B", 2, "low")]


def test_a_host_with_an_earlier_score_never_leaves(publish, office, tmp_path):
    embedded(tmp_path, mapping=MAPPING)
    (tmp_path / "score.yaml").write_text(SCORE.replace("from: 6", "from: 7"))

    assert "Run scoreform embed" in publish("--release").err
    assert office.do("GET", "forms").json() == []


def test_the_hosts_own_list_goes_with_it_and_is_kept_in_step(publish, office, tmp_path):
    embedded(tmp_path, WITH_LIST, MAPPING)
    assert "needs the file 'v.csv'" in publish("--dry-run").err

    for villages in b"name,label\na,Ahero\n", b"name,label\nb,Bondo\n":
        (tmp_path / "v.csv").write_bytes(villages)
        assert "was released" in publish("--release").out
        assert office.file(office.phone("A"), "household", "v.csv") == villages

    (tmp_path / "v.csv").unlink()
    embedded(tmp_path, WITH_LIST, MAPPING, SCORE.replace("from: 6", "from: 7"), overwrite=True)
    assert "was released" in publish("--release", "--follow-up").out
    assert office.file(office.phone("B"), "household", "v.csv") == villages
    assert office.released().keys() == {"household", "made-up-follow-up"}


def test_what_is_not_tested_and_what_would_be_lost_are_named(publish, tmp_path):
    other = SCORE.replace("id: made-up", "id: other")
    embedded(tmp_path, mapping=MAPPING, score=other, out=tmp_path / "first.xlsx")
    embedded(tmp_path, tmp_path / "first.xlsx", MAPPING)
    assert "the score 'other', also in this form" in publish("--release").out

    embedded(tmp_path, mapping=MAPPING, overwrite=True)
    assert "'made_up__result' is no longer in the form" in publish().err
