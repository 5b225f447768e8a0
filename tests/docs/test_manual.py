"""The manual says what the product does."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
from typer.main import get_command

from docs.generate import pages
from scoreform.cli import application

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)


def pages_with(text):
    return [pytest.param(p, id=p.name) for p in PAGES if text in p.read_text("utf-8")]


@pytest.mark.parametrize("name", ["library.md", "keys.md", "definition.schema.json"])
def test_a_generated_page_is_current(name):
    assert (ROOT / "docs" / name).read_text("utf-8") == pages()[name], "python -m docs.generate"


@pytest.mark.parametrize("page", pages_with("```console"))
def test_each_session_prints_what_the_page_shows(cli, tmp_path, page):
    """A block with a title is saved as that file. In what is printed, `...` stands for anything."""
    shutil.copytree(ROOT / "docs" / "examples", tmp_path / "docs" / "examples")
    for language, title, block in BLOCK.findall(page.read_text("utf-8")):
        if title:
            (tmp_path / title).write_text(block, "utf-8")
        for session in block.split("$ scoreform ")[1:] if language == "console" else ():
            command, _, shown = session.partition("\n")
            run = cli(*shlex.split(command))
            assert run.err == ""
            parts = (re.escape(" ".join(part.split())) for part in shown.split("..."))
            assert re.match(".*".join(parts), " ".join(run.out.split())), run.out


@pytest.mark.parametrize("page", pages_with("scoreform "))
def test_each_command_and_option_that_a_page_names_exists(page):
    commands = get_command(application()).commands
    for line in re.findall(r"(?:^|`|\$ )scoreform ([a-z][^`\n]*)", page.read_text("utf-8"), re.M):
        name, *words = line.split()
        if name in commands:
            offered = {
                option for p in commands[name].params for option in p.opts + p.secondary_opts
            }
            assert {word for word in words if re.fullmatch("--[a-z-]+", word)} <= offered | {
                "--help"
            }
        else:
            assert not re.search(r" --\w", line), f"There is no command '{name}'."


@pytest.mark.parametrize("page", pages_with("]("))
def test_each_link_leads_to_a_file(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", re.sub("`.*?`", "", prose))
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("page", ["python.md", "registers.md", "reporting.md", "cut-off-review.md"])
def test_each_python_example_runs(tmp_path, monkeypatch, page):
    shutil.copytree(ROOT / "docs" / "examples", tmp_path / "docs" / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = BLOCK.findall((ROOT / "docs" / page).read_text("utf-8"))
    for code in [code for language, _, code in blocks if language == "python"]:
        exec(code, {})
    assert {path.name for path in tmp_path.iterdir()} > {"docs"}
