import json
import os
import subprocess
import sys
from importlib.metadata import version

import pytest

WELL_MAN = [
    f"{name}=no" for name in ("ever_smoked", "cough", "fever", "night_sweats", "weight_loss")
]
WELL_MAN += ["sex=male", "temperature=37", "weight=60", "height=160"]


def test_list_gives_each_score_with_its_honest_labels(cli):
    baik = next(score for score in cli("list", "--json").json if score["id"] == "tb-empiric-baik")
    assert baik["status"] == "published"
    assert "Never skip the sputum test" in baik["not_for"]
    assert "Not for: Ruling out TB meningitis" in cli("list").out


def test_show_words_the_thresholds(cli):
    tables = cli("show", "tb-empiric-baik", "--json").json["tables"]
    assert ["Age", "Age 25 to under 45 years", "1"] in tables[2]["rows"]
    assert "Published accuracy: The c-statistic was 0.82" in cli("show", "tb-empiric-baik").out


def test_a_new_definition_passes_its_check_and_is_never_overwritten(cli, tmp_path):
    assert cli("new", "my-score").status == 0
    assert cli("check", "my-score.yaml", "--json").json["scores"][0]["examples"] == 3
    (tmp_path / "my-score.yaml").write_text("mine")
    assert cli("new", "my-score").status == 1
    assert (tmp_path / "my-score.yaml").read_text() == "mine"


@pytest.mark.parametrize("name", ["../up", "con", "Has Space", "tb-hiv-auld"])
def test_new_refuses_an_id_that_cannot_name_a_file_of_its_own(cli, tmp_path, name):
    assert cli("new", name).status == 1
    assert list(tmp_path.iterdir()) == []


def test_evaluate_gives_one_json_document(cli):
    found = cli("evaluate", "tb-hiv-auld", *WELL_MAN, "haemoglobin=unknown", "--json").json
    wanted = {
        "total": None,
        "total_min": 1,
        "total_max": 4,
        "probability": None,
        "result": "undecided",
    }
    assert wanted.items() <= found.items()


def test_evaluate_asks_again_at_a_terminal(cli, monkeypatch):
    typed = iter(["80", "7.9"])
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr("typer.prompt", lambda _: next(typed))
    run = cli("evaluate", "tb-hiv-auld@1", *WELL_MAN)
    assert "80 g/dL is outside the range" in run.out
    assert "Total: 4" in run.out


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["evaluate", "tb-hiv-auld", "sex=male"], 1, "no answer to: ever_smoked"),
        (["evaluate", "tb-hiv-auld", "male"], 2, "name=value"),
        (["evaluate", "tb-hiv-auld", "sex=male", "sex=female"], 2, "twice"),
        (["check", "tb-hiv-aud"], 1, "Did you mean 'tb-hiv-auld'?"),
        (["check", "absent.yaml"], 1, "absent.yaml: Cannot read it"),
        (["check"], 2, "Missing argument"),
        (["crosstest", "tb-hiv-auld", "--engine", "other"], 2, "javarosa"),
    ],
)
def test_the_exit_status_tells_a_problem_from_wrong_usage(cli, arguments, status, message):
    run = cli(*arguments)
    assert (run.status, message in run.err) == (status, True)


def test_a_long_key_stays_whole_so_that_it_can_be_copied(cli):
    lines = cli("adapt", "child-imci-who", "--keys").out.splitlines()
    assert "classifications.danger.results.very_severe.if = danger_sign" in lines


def test_a_problem_is_one_json_document_too(cli):
    run = cli("check", "tb-hiv-auld", "absent.yaml", "--json")
    assert (run.status, run.json["problems"][0]["file"]) == (1, "absent.yaml")


def test_crosstest_counts_its_cases(cli):
    found = cli("crosstest", "tb-hiv-auld@1", "--json").json
    assert (found["mismatches"], found["cases_by_purpose"]["patterns"]) == (0, 216)
    assert found["cases"] == sum(found["cases_by_purpose"].values())


def test_a_console_that_is_not_utf_8_still_gets_its_answer():
    command = [sys.executable, "-m", "scoreform", "show", "hcv-hiv-buyze"]
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    assert b"Platelets" in subprocess.check_output(command, env=environment)


def test_evaluate_imports_nothing_heavy():
    code = f"""
import atexit, json, sys
from scoreform.cli import main
atexit.register(lambda: print(json.dumps(list(sys.modules)), file=sys.stderr))
main(["evaluate", "tb-hiv-auld", *{WELL_MAN}])
"""
    loaded = json.loads(subprocess.run([sys.executable, "-c", code], capture_output=True).stderr)
    assert not {"numpy", "polars", "openpyxl", "jpype", "jinja2", "babel", "flask"} & set(loaded)


def test_the_version_is_the_packages(cli):
    assert cli("--version").out == f"scoreform {version('scoreform')}\n"


def test_a_correction_that_matches_no_text_is_pointed_out(cli, tmp_path):
    cli("adapt", "tb-hiv-auld", "--id", "ours", "--lang", "fr")
    (tmp_path / "translations").mkdir()
    correction = 'msgctxt "questions.sex.ask"\nmsgid "Sexx"\nmsgstr "Genre"\n'
    (tmp_path / "translations" / "ours.fr.po").write_text(correction)
    assert (
        "ours.fr.po, line 2, questions.sex.ask: This translation is not"
        in cli("check", "ours.yaml").out
    )
