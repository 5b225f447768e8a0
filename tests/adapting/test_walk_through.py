"""The manual's page on adapting, run as it is written."""

import json
import re
import shlex
from pathlib import Path

import pytest

from scoreform.definition.library import load
from scoreform.system.resources import SCORES
from tests.central.stand_in import StandIn

PAGE = (Path(__file__).parents[2] / "docs" / "adapting.md").read_text("utf-8")
OURS = "tb-hiv-example-ministry"


def blocks(language):
    return re.findall(rf"```{language}\n(.*?)```", PAGE, re.DOTALL)


@pytest.mark.slow
def test_a_ministry_goes_from_the_library_to_an_approved_draft(cli, tmp_path, monkeypatch):
    said = ""
    with StandIn() as central:
        monkeypatch.setenv("PYODK_CONFIG_FILE", str(central.write_config(tmp_path)))
        monkeypatch.setenv("PYODK_CACHE_FILE", str(tmp_path / "token.toml"))
        for command in "".join(blocks("sh")).splitlines():
            on_pack = [path.stem.rpartition("-")[2] for path in tmp_path.glob("*.pdf")]
            run = cli(*shlex.split(command.replace("FINGERPRINT", "".join(on_pack)))[1:])
            assert run.status == 0, f"{command}\n{run.err}"
            said += run.out
        form = central.forms[OURS]

    written = (tmp_path / f"{OURS}.yaml").read_text("utf-8")
    assert written == blocks("yaml")[0]
    assert len(written.splitlines()) < 15
    assert set(blocks("text")[0].splitlines()) <= set(said.splitlines())

    manifest = json.loads((tmp_path / "build" / OURS / "manifest.json").read_text("utf-8"))
    assert [manifest["fingerprint"]] == on_pack
    assert (manifest["approval"]["state"], manifest["languages"]) == ("approved", ["en", "fr"])
    assert not form.published
    assert manifest["fingerprint"] in form.draft.version
    for text in "Approved by National TB committee", "Français (fr)", "Adapted from":
        assert text in form.draft.xml
    resolved = tmp_path / "build" / OURS / "definition.yaml"
    assert load(resolved).score.results["moderate"].from_ == 3
    assert manifest["fingerprint"] in cli("check", resolved, "--json").out


def test_the_shipped_example_is_the_walk_throughs(tmp_path):
    (tmp_path / "ours.yaml").write_text(blocks("yaml")[0], "utf-8")
    assert load(tmp_path / "ours.yaml").score == load(SCORES / "examples" / f"{OURS}.yaml").score


def test_the_pages_longer_adaptation_passes_its_check(cli, tmp_path):
    (tmp_path / "province.yaml").write_text(blocks("yaml")[1], "utf-8")
    run = cli("check", "province.yaml")
    assert run.status == 0, run.err
