"""Finding and installing what the web engines need. Small scripts stand in for the programs."""

import sys

import pytest

from scoreform.engines.web import tools
from scoreform.system.errors import ScoreformError

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The stand-ins are shell scripts")


@pytest.fixture
def program(tmp_path, monkeypatch):
    """Put a program on a computer that has none."""
    for setting in tools.BROWSER_SETTING, "PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA":
        monkeypatch.delenv(setting, raising=False)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv(tools.FOLDER_SETTING, str(tmp_path / "engines"))

    def add(place, script=""):
        path = tmp_path / place
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        return str(path)

    return add


@pytest.mark.parametrize(
    ("node", "cause"),
    [(None, "need Node.js"), ("echo v18.19.0", "v18.19.0"), ("echo v22.1.0", "need npm")],
)
def test_installing_says_what_is_missing_and_where_to_get_it(cli, program, node, cause):
    if node:
        program("bin/node", node)
    run = cli("install-engines")
    assert run.status == 1
    assert cause in run.err
    assert "Install Node.js 20 or later" in run.err


def test_engines_that_are_not_installed_name_the_command(program):
    with pytest.raises(ScoreformError, match="scoreform install-engines"):
        tools.find_packages()


def test_installing_keeps_to_a_folder_of_its_own(cli, program, tmp_path):
    program("bin/node", "echo v22.1.0")
    program("bin/npm", 'echo "$@" > arguments')
    theirs = tmp_path / "engines" / "package.json"
    theirs.parent.mkdir()
    theirs.write_text("their own")
    run = cli("install-engines", "--json")
    assert run.json["folder"] == str(tools.find_packages())
    assert run.json["packages"]["enketo-core"] == "9.0.1"
    assert "--ignore-scripts" in (tools.find_packages() / "arguments").read_text()
    assert sorted(theirs.parent.iterdir()) == [tools.find_packages(), theirs]
    assert theirs.read_text() == "their own"


def test_only_a_download_that_succeeds_replaces_the_engines(cli, program):
    program("bin/node", "echo v22.1.0")
    for download in "first", "second":
        program("bin/npm", f"echo {download} > engine")
        assert cli("install-engines").status == 0
    program("bin/npm", "echo half > engine; echo no connection >&2; exit 1")
    run = cli("install-engines")
    assert run.status == 1
    assert "no connection" in run.err
    assert (tools.find_packages() / "engine").read_text() == "second\n"


@pytest.mark.skipif(sys.platform == "darwin", reason="/Applications may hold a real browser")
@pytest.mark.parametrize(
    "place",
    [
        "bin/chromium-browser",
        "Program Files/Microsoft/Edge/Application/msedge.exe",
        "Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    ],
)
def test_a_browser_is_found_in_its_usual_place(program, monkeypatch, tmp_path, place):
    monkeypatch.setenv("PROGRAMFILES", str(tmp_path / "Program Files"))
    with pytest.raises(ScoreformError, match="Install Chromium, Chrome or Edge"):
        tools.find_browser()
    browser = program(place)
    assert tools.find_browser() == browser


def test_a_chosen_browser_is_never_replaced_by_another(program, monkeypatch, tmp_path):
    program("bin/chromium")
    monkeypatch.setenv("SCOREFORM_CHROMIUM", str(tmp_path / "mine"))
    with pytest.raises(ScoreformError, match="not a program"):
        tools.find_browser()
    mine = program("mine")
    assert tools.find_browser() == mine
