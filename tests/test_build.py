import errno
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import pytest

from scoreform import ScoreformError
from scoreform.building import bundle
from scoreform.system.files import install
from scoreform.system.resources import SCORES
from tests.files.system import a_build

WHO = (SCORES / "tb-symptoms-who.yaml").read_text("utf-8")


def contents(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


@pytest.mark.slow
def test_a_build_writes_the_form_and_the_paper_with_one_fingerprint_and_the_same_bytes(
    cli, tmp_path
):
    assert cli("build", "tb-hiv-auld").status == 0
    other = tmp_path / "un autre dossier é"
    subprocess.run(
        [sys.executable, "-m", "scoreform", "build", "tb-hiv-auld", "--out", other], check=True
    )
    files = contents(tmp_path / "build" / "tb-hiv-auld")
    assert files == contents(other / "tb-hiv-auld")
    assert files.keys() >= {
        "tb-hiv-auld.xlsx",
        "card-en.pdf",
        "wall-chart-en.pdf",
        "definition.yaml",
    }
    fingerprint = json.loads(files["manifest.json"])["fingerprint"]
    for name in "tb-hiv-auld.xml", "card-en.html", "wall-chart-en.html", "crosstest.html":
        assert fingerprint.encode() in files[name]


def test_a_new_build_keeps_the_definitions_of_the_earlier_ones(tmp_path):
    path = tmp_path / "score.yaml"
    fingerprints = set()
    for text in WHO, WHO.replace("Screen positive", "Positive"):
        path.write_text(text, "utf-8")
        (built,) = bundle.build(path, out=tmp_path)
        fingerprints.add(built.fingerprint)
    assert {kept.stem for kept in (built.folder / "definitions").iterdir()} == fingerprints
    assert len(fingerprints) == 2


def test_a_failing_example_writes_nothing(cli, tmp_path):
    (tmp_path / "score.yaml").write_text(WHO.replace("total: 2,", "total: 3,"), "utf-8")
    run = cli("build", "score.yaml")
    assert (run.status, "total is 2, not 3" in run.err) == (1, True)
    assert not (tmp_path / "build").exists()


def test_a_wrongly_compiled_form_writes_nothing(tmp_path, monkeypatch):
    def faulty(localisations, compile_form=bundle.score_form):
        form = compile_form(localisations)
        return replace(form, xml=form.xml.replace("&gt;= 1", "&gt; 1"))

    monkeypatch.setattr(bundle, "score_form", faulty)
    with pytest.raises(
        ScoreformError, match="the definition gives 'positive', the form 'negative'"
    ):
        bundle.build("tb-symptoms-who", out=tmp_path)
    assert contents(tmp_path) == {}


@pytest.fixture
def folder(tmp_path):
    install(tmp_path / "score", a_build(form="1", card="1", french="1"), {})
    return tmp_path / "score"


def test_only_its_own_untouched_files_are_removed(folder):
    (folder / "notes").write_text("mine")
    (folder / "card").write_text("edited")
    install(folder, a_build(form="2"), {})
    assert contents(folder) == {**a_build(form="2"), "notes": b"mine", "card": b"edited"}


@pytest.mark.parametrize("name", ["form", "chart"])
def test_an_edited_or_foreign_file_is_never_overwritten(folder, name):
    (folder / name).write_text("mine")
    before = contents(folder)
    with pytest.raises(ScoreformError, match=f"{name}: This file was edited"):
        install(folder, a_build(form="2", card="2", chart="2"), {})
    assert contents(folder) == before


def test_a_manifest_cannot_have_a_file_elsewhere_removed(folder):
    (folder.parent / "precious").write_text("1")
    (folder / "manifest.json").write_bytes(a_build(**{"../precious": "1"})["manifest.json"])
    install(folder, a_build(new="2"), {})
    assert (folder.parent / "precious").exists()


@pytest.mark.parametrize(
    ("method", "error"),
    [
        ("write_bytes", OSError(errno.ENOSPC, "No space left on device")),
        ("replace", PermissionError(errno.EACCES, "In use by another program")),
    ],
    ids=["full disk", "open in Excel"],
)
def test_a_failure_half_way_leaves_the_earlier_build_whole(folder, monkeypatch, method, error):
    before, real = contents(folder), getattr(Path, method)

    def failing(path, argument):
        if path.name == "card":
            raise error
        return real(path, argument)

    monkeypatch.setattr(Path, method, failing)
    with pytest.raises(ScoreformError, match=error.strerror):
        install(folder, a_build(form="2", extra="2", card="2"), {})
    assert contents(folder) == before


def test_a_build_killed_between_two_renames_is_finished_by_the_next(folder):
    code = f"""
import os, pathlib
from scoreform.system.files import install
real = pathlib.Path.replace
pathlib.Path.replace = lambda path, to: os._exit(9) if path.name == "card" else real(path, to)
install(pathlib.Path({str(folder)!r}), {a_build(form="2", card="2")}, {{}})
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 9
    install(folder, a_build(form="3", card="3"), {})
    assert contents(folder) == a_build(form="3", card="3")


def test_builds_at_once_leave_one_of_them_whole(folder):
    builds = [a_build(form=str(n), card=str(n)) for n in range(6)]
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda files: install(folder, files, {}), builds))
    assert contents(folder) in builds
