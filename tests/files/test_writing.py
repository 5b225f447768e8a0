import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from scoreform.system.errors import ScoreformError
from scoreform.system.files import Output, check_folder, editing, install, write_file
from tests.files.system import a_build, mode, posix_only

OUT = Path("out.csv")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = os.umask(0o022)
    yield
    os.umask(before)


def refused(words="not an earlier output"):
    return pytest.raises(ScoreformError, match=words)


def test_a_plain_write_replaces_other_content_only_when_told_to():
    write_file(OUT, "one")
    write_file(OUT, "one")
    with refused():
        write_file(OUT, "two")
    assert (OUT.read_text(), list(Path().iterdir())) == ("one", [OUT])
    write_file(OUT, "two", overwrite=True)
    assert OUT.read_text() == "two"


def test_an_edit_is_seen_though_the_size_and_the_time_are_the_same():
    Output(OUT, "batch").write("low")
    was = OUT.stat()
    OUT.write_text("LOW")
    os.utime(OUT, ns=(was.st_atime_ns, was.st_mtime_ns))
    with refused("move this file away"):
        Output(OUT, "batch")
    with refused("add --overwrite"):
        Output(OUT, "batch", overwrite=False)


def test_an_output_is_still_ours_in_a_copied_folder_and_with_crlf():
    Output("first" / OUT, "batch").write("a\nb\n")
    shutil.copytree("first", "second", copy_function=shutil.copyfile)
    ("second" / OUT).write_bytes(b"a\r\nb\r\n")
    Output("second" / OUT, "batch").write("c")
    assert ("second" / OUT).read_text() == "c"


def test_a_users_copy_and_another_commands_output_are_kept():
    Output(OUT, "download").write("rows")
    with refused():
        Output(OUT, "batch")
    with refused():
        Output(shutil.copy2(OUT, Path("january.csv")), "download")


def test_a_file_that_is_saved_during_the_work_is_kept():
    with refused(), Output(OUT, "batch").open():
        OUT.write_text("mine")
    assert (OUT.read_text(), list(Path().iterdir())) == ("mine", [OUT])


@pytest.mark.parametrize("damage", ["", "[]", '{"files": {"out.csv": 1}}', "\xff"])
def test_a_damaged_manifest_gives_no_leave_to_replace(damage):
    Output(OUT, "batch").write("one")
    Path(".scoreform.json").write_text(damage, "latin-1")
    with refused():
        Output(OUT, "batch")
    Output(OUT, "batch", overwrite=True).write("two")
    Output(OUT, "batch").write("three")
    assert OUT.read_text() == "three"


def test_outputs_written_at_once_are_all_recorded_and_deleted_ones_are_forgotten():
    Output(OUT, "batch").write("gone")
    OUT.unlink()
    names = {f"{n}.csv" for n in range(40)}
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: Output(Path(name), "batch").write(name), names))
    assert json.loads(Path(".scoreform.json").read_text())["files"].keys() == names
    assert {path.name for path in Path().iterdir()} == {*names, ".scoreform.json"}


@posix_only
@pytest.mark.parametrize("link", [os.link, os.symlink])
def test_an_input_is_never_replaced_under_another_name(link):
    Path("data.csv").write_text("rows")
    link("data.csv", OUT)
    with refused("is being read"):
        Output(OUT, "batch", overwrite=True, inputs=["data.csv", None])


@posix_only
def test_a_link_stays_and_its_file_follows_the_same_rule():
    Output(real := "elsewhere" / OUT, "batch").write("one")
    OUT.symlink_to(real)
    Output(OUT, "batch").write("two")
    assert real.read_text() == "two"
    with editing(Path()) as save:
        save(OUT, "edited")
    assert (OUT.is_symlink(), real.read_text()) == (True, "edited")
    with refused():
        Output(OUT, "batch")


@posix_only
@pytest.mark.parametrize("kind", ["folder", "pipe", "broken link", "loop"])
def test_what_is_not_a_file_is_never_replaced(kind):
    {
        "folder": OUT.mkdir,
        "pipe": lambda: os.mkfifo(OUT),
        "broken link": lambda: OUT.symlink_to("absent"),
        "loop": lambda: OUT.symlink_to(OUT),
    }[kind]()
    with refused("not a file"):
        Output(OUT, "batch", overwrite=True)


@posix_only
def test_patient_rows_are_private_from_the_start_and_keep_the_mode_that_they_are_given():
    path = "new" / OUT
    with Output(path, "batch", private=True).open():
        assert [mode(each) for each in ("new", *Path("new").iterdir())] == [0o700, 0o600]
    assert mode(path) == mode("new/.scoreform.json") == 0o600
    path.chmod(0o640)
    Output(path, "batch", private=True).write("rows")
    assert mode(path) == 0o640
    write_file(OUT, "no patients")
    assert mode(OUT) == 0o644


def test_a_folder_checked_out_with_crlf_is_rebuilt_but_an_edit_in_it_is_kept():
    install(folder := Path("score"), a_build(card="a\nb\n", old="c\n"), {})
    for path in folder.iterdir():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    install(folder, a_build(card="d\n"), {})
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == a_build(card="d\n")
    assert list(Path().iterdir()) == [folder]
    (folder / "card").write_bytes(b"D\r\n")
    with refused("card: This file was edited"):
        check_folder(folder, ["card"], "score")


def test_a_build_does_not_take_the_place_of_a_review():
    install(folder := Path("score"), a_build(id=None, review="1"), {})
    with refused("not written by this command"):
        install(folder, a_build(card="1"), {})
    assert (folder / "review").exists()


def test_another_programs_manifest_is_kept():
    Path("manifest.json").write_text('{"id": "score", "files": {"main.js": "/static/main.js"}}')
    with refused("manifest.json: This file was edited"):
        install(Path(), a_build(card="1"), {})


@posix_only
def test_a_folder_may_be_a_link_but_a_link_in_it_is_the_users():
    Path("real").mkdir()
    (folder := Path("score")).symlink_to("real")
    install(folder, a_build(card="1"), {})
    (folder / "card").chmod(0o600)
    install(folder, a_build(card="2"), {})
    assert (Path("real/card").read_text(), mode("real/card")) == ("2", 0o600)
    (folder / "chart").symlink_to("absent")
    with refused("chart: This file was edited"):
        install(folder, a_build(chart="1"), {})
