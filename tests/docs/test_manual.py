"""The manual says what the product does."""

import re
import shlex
import shutil
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft202012Validator
from typer.main import get_command

from docs.generate import pages
from scoreform import api
from scoreform.cli import application
from scoreform.definition.document import parse_document
from scoreform.definition.versions import library_ids
from scoreform.tables.mapping import read_mapping

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)
HEAD = {
    **dict.fromkeys(("id", "title", "source", "use_for"), "example"),
    "format": 1,
    "version": 1,
    "status": "local",
}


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


@pytest.mark.parametrize("page", pages_with("`--"))
def test_each_option_that_stands_alone_belongs_to_some_command(page):
    commands = get_command(application()).commands.values()
    offered = {option for command in commands for p in command.params for option in p.opts}
    assert set(re.findall("`(--[a-z-]+)", page.read_text("utf-8"))) <= offered


def anchors(page):
    headings = re.findall("^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_link_leads_to_a_file_and_a_heading(page):
    prose = re.sub("`.*?`", "", BLOCK.sub("", page.read_text("utf-8")))
    for path, anchor in re.findall(r'(?:\]\(|src=")(?!https?:)([^)#"]*)#?([^)"]*)', prose):
        target = page.parent / path if path else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_readme_links_to_every_page():
    linked = re.findall(r"\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text("utf-8"))
    assert set(linked) == {page.name for page in (ROOT / "docs").glob("*.md")}


def test_the_readmes_definition_gives_the_result_in_its_picture(tmp_path):
    _, title, text = BLOCK.findall((ROOT / "README.md").read_text("utf-8"))[0]
    assert len(text.splitlines()) == 10
    (tmp_path / title).write_text(text, "utf-8")
    person = api.evaluate(tmp_path / title, {"cough": "yes", "temp": "38.4"})
    assert (person.result, person.total, list(person.actions)) == ("high", 3, ["Test for TB."])


@pytest.mark.parametrize("page", pages_with("```yaml\n"))
def test_each_mapping_and_each_part_of_a_definition_fits_its_schema(page):
    """Blocks with a title, and adaptations, are whole files that other tests run."""
    for language, title, block in BLOCK.findall(page.read_text("utf-8")):
        if language != "yaml" or title or "adapts:" in block:
            continue
        if "\ncolumns:" in block:
            read_mapping(parse_document(block, page))
        else:
            Draft202012Validator(api.json_schema()).validate(HEAD | yaml.safe_load(block))


@pytest.mark.parametrize("page", pages_with("```python"))
def test_each_python_example_runs(tmp_path, monkeypatch, page):
    shutil.copytree(ROOT / "docs" / "examples", tmp_path / "docs" / "examples")
    monkeypatch.chdir(tmp_path)
    blocks = BLOCK.findall(page.read_text("utf-8"))
    for code in [code for language, _, code in blocks if language == "python"]:
        exec(code, {})
    assert {path.name for path in tmp_path.iterdir()} > {"docs"}


@pytest.mark.parametrize("id", library_ids())
def test_show_prints_what_the_library_page_leaves_to_it(cli, id):
    printed = "".join(cli("show", id).out.split())
    score = api.load(id).score
    assert all("".join(note.split()) in printed for note in score.notes)
    assert all(name in printed for name in score.questions)
