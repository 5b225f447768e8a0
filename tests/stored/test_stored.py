"""What users stored with an earlier release still opens. Never edit a sample: add a newer one."""

import csv
from pathlib import Path

from scoreform import api
from scoreform.releasing.release import prepare

FORMAT_1 = Path(__file__).parent / "format-1"


def scored(tmp_path, score, table, **options):
    done = api.batch(FORMAT_1 / score, FORMAT_1 / table, tmp_path / "out.csv", **options)
    assert not done.problems
    rows = csv.DictReader((tmp_path / "out.csv").read_text("utf-8").splitlines())
    return [(row["result"], row["total"] and float(row["total"])) for row in rows]


def test_a_definition_and_its_adaptation_pass_their_examples():
    assert [api.check(FORMAT_1 / name).examples for name in ("national.yaml", "province.yaml")] == [
        2,
        1,
    ]


def test_a_translation_opens_and_the_approval_still_holds():
    french = prepare(FORMAT_1 / "province.yaml").localisations[1]
    assert french.program.decision.results["refer"].action == "Référez maintenant."
    assert french.approval == ("approved", "A made-up committee", "2027-01-02")


def test_submissions_are_scored_by_the_definition_that_their_build_kept(tmp_path):
    found = scored(tmp_path, "province.yaml", "submissions.csv", builds=FORMAT_1 / "builds")
    assert found == [
        ("refer", ""),
        ("not_applicable", ""),
        ("high", 4),
        ("moderate", 2.5),
        ("undecided", ""),
    ]
    (kept,) = (FORMAT_1 / "builds").rglob("*.yaml")
    assert api.load(kept).score == api.load(FORMAT_1 / "province.yaml").score


def test_a_mapping_reads_its_table(tmp_path):
    found = scored(tmp_path, "national.yaml", "register.csv", mapping=FORMAT_1 / "mapping.yaml")
    assert found == [("high", 3), ("moderate", 2.5)]
