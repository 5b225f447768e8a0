"""Pictures, sound and lists: from the definition's folder to the form and the build."""

import struct
import zlib
from io import BytesIO
from pathlib import Path

import pytest
from PIL import ExifTags, Image

from scoreform.building.bundle import build
from scoreform.definition.library import load
from scoreform.engines.xform import Cell, XForm
from scoreform.releasing.release import prepare
from scoreform.system.errors import ScoreformError

SOUND = b"ID3 made up"
DEFINITION = """
format: 1
id: pictured
version: 1
title: Pictured
source: Made up
status: local
use_for: Anyone.
laboratory: no
questions:
  rash: {ask: Rash, image: pictures/Rash.PNG, audio: {en: rash.mp3}}
  tape:
    ask: Colour of the tape
    choices: {red: Red, green: Green}
    choice_images: {red: red.png}
    choice_audio: {red: {en: rash.mp3}}
results:
  refer: {if: rash or tape is red, colour: red, action: Refer now., image: red.png}
  home: {colour: green, action: Go home.}
examples:
  - {case: Rash, given: {rash: yes, tape: green}, expect: {result: refer}}
  - {case: Well, given: {rash: no, tape: green}, expect: {result: home}}
"""


def png(red: int) -> bytes:
    """One pixel."""
    chunks = (
        b"IHDR" + struct.pack(">IIBBBBB", 1, 1, 8, 2, 0, 0, 0),
        b"IDAT" + zlib.compress(bytes([0, red, 0, 0])),
        b"IEND",
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk))
        for chunk in chunks
    )


def pictured(folder: Path, text: str = DEFINITION) -> Path:
    (folder / "pictures").mkdir(parents=True)
    (folder / "pictures/Rash.PNG").write_bytes(png(1))
    (folder / "red.png").write_bytes(png(255))
    (folder / "rash.mp3").write_bytes(SOUND)
    (folder / "pictured.yaml").write_text(text)
    return folder / "pictured.yaml"


def test_the_program_holds_each_file(tmp_path: Path) -> None:
    program = prepare(pictured(tmp_path)).localisations[0].program
    assert program.questions["rash"].image.content == png(1)
    assert program.questions["rash"].audio["en"].content == SOUND
    assert program.questions["tape"].images["red"].content == png(255)
    assert program.decision.results["refer"].image.media_type == "image/png"
    assert not program.has_laboratory


def test_content_counts_in_the_fingerprint_and_is_not_needed_to_score(tmp_path: Path) -> None:
    path = pictured(tmp_path / "own")
    before = prepare(path)
    (tmp_path / "resolved.yaml").write_text(before.definition.resolved())
    assert prepare(tmp_path / "resolved.yaml").fingerprint == before.fingerprint
    (path.parent / "red.png").write_bytes(png(254))
    assert prepare(path).fingerprint != before.fingerprint


@pytest.mark.parametrize(
    "text",
    [
        "adapts: own/pictured.yaml\nchanges: [{set: laboratory, was: no, to: yes, why: Ours}]",
        "source: Made up\nstatus: local\nuse_for: Anyone.\n"
        "classifications: {skin: {use: own/pictured.yaml}}",
    ],
)
def test_files_follow_a_score_into_another_folder(tmp_path: Path, text: str) -> None:
    pictured(tmp_path / "own")
    (tmp_path / "other.yaml").write_text(f"format: 1\nid: other\nversion: 1\ntitle: Other\n{text}")
    files = load(tmp_path / "other.yaml").program.media.values()
    assert {file.content for file in files} == {png(1), png(255), SOUND}


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("{red: red.png}", "{red: ../red.png}", "outside this file's folder"),
        ("{red: red.png}", "{red: blue.png}", "There is no file"),
        ("{red: red.png}", "{red: rash.mp3}", "ends in .png"),
        ("{red: red.png}", "{red: cut.png}", "not a whole .png file"),
        ("{red: red.png}", "{blue: red.png}", "no choice 'blue'"),
    ],
)
def test_a_wrong_file_is_refused(tmp_path: Path, old: str, new: str, said: str) -> None:
    path = pictured(tmp_path / "own", DEFINITION.replace(old, new))
    (tmp_path / "red.png").write_bytes(png(255))
    (path.parent / "cut.png").write_bytes(png(255)[:30])
    with pytest.raises(ScoreformError, match=said):
        load(path)


@pytest.mark.slow
def test_a_build_holds_the_files_and_can_be_built_again_from_its_own_definition(
    tmp_path: Path,
) -> None:
    (built,) = build(pictured(tmp_path / "own"), out=tmp_path, languages=["en"])
    files = {path.name: path.read_bytes() for path in (built.folder / "pictured-media").iterdir()}
    assert sorted(files.values()) == sorted([png(1), png(255), SOUND])
    form = XForm.parse((built.folder / "pictured.xml").read_text("utf-8"), "form")
    places = (
        ("rash", Cell("image"), png(1)),
        ("rash", Cell("audio"), SOUND),
        ("tape", Cell("image", "red"), png(255)),
        ("tape", Cell("audio", "red"), SOUND),
        ("result__refer", Cell("image"), png(255)),
    )
    for row, cell, content in places:
        assert files[form.nodes[row].text(cell, "English (en)").rpartition("/")[2]] == content
    assert not list(built.folder.glob("*follow-up*"))
    assert build(built.folder / "definition.yaml", out=tmp_path)[0].fingerprint == built.fingerprint
    with pytest.raises(ScoreformError, match="There is no file 'rash-"):
        build(built.folder / f"definitions/{built.fingerprint}.yaml", out=tmp_path)


def photo(kind: str, author: str, **options: object) -> bytes:
    """Taken with the camera on its side."""
    exif, saved = Image.Exif(), BytesIO()
    exif[ExifTags.Base.Artist], exif[ExifTags.Base.Orientation] = author, 6
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitudeRef: "N"}
    picture = Image.effect_mandelbrot((64, 48), (-2, -1, 1, 1), 50).convert("RGB")
    picture.save(saved, kind, exif=exif, comment=author, xmp=author.encode(), **options)
    return saved.getvalue() + author.encode()


@pytest.mark.parametrize(
    ("kind", "options"), [("jpeg", {}), ("jpeg", {"progressive": True}), ("png", {})]
)
def test_a_picture_loses_its_author_and_place_and_nothing_else(
    tmp_path: Path, kind: str, options: dict[str, object]
) -> None:
    path = pictured(tmp_path, DEFINITION.replace("pictures/Rash.PNG", f"rash.{kind}"))

    def read(content: bytes) -> tuple[str, bytes]:
        (tmp_path / f"rash.{kind}").write_bytes(content)
        release = prepare(path)
        return release.fingerprint, release.definition.program.questions["rash"].image.content

    own = photo(kind, "Amina Kamara", **options)
    fingerprint, sent = read(own)
    assert b"Amina" not in sent
    assert dict(Image.open(BytesIO(sent)).getexif()) == {ExifTags.Base.Orientation: 6}
    assert Image.open(BytesIO(sent)).tobytes() == Image.open(BytesIO(own)).tobytes()
    assert read(sent) == read(photo(kind, "Someone else", **options)) == (fingerprint, sent)
    with pytest.raises(ScoreformError, match="not a whole"):
        read(own[:-40])


def test_a_rebuild_removes_the_pictures_that_it_replaces_and_no_others(tmp_path: Path) -> None:
    path = pictured(tmp_path / "own")
    media = build(path, out=tmp_path, languages=["en"])[0].folder / "pictured-media"
    (media / "mine.png").write_bytes(png(7))
    (path.parent / "red.png").write_bytes(png(254))
    build(path, out=tmp_path, languages=["en"])
    assert {file.read_bytes() for file in media.iterdir()} == {png(1), png(254), png(7), SOUND}
