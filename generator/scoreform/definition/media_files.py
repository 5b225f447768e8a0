"""The pictures, sound and lists that a definition names.

Each file is renamed after a digest of its content. So the content counts in the fingerprint, two
files never clash, and a resolved definition keeps its fingerprint without them.
"""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path, PurePath

from scoreform.definition.choice_lists import tidy_list
from scoreform.definition.document import Document
from scoreform.definition.media_metadata import bare_jpeg, bare_png
from scoreform.definition.scalars import FileName
from scoreform.definition.table_files import path_within_folder
from scoreform.definition.tree import YamlNode
from scoreform.program.media import AUDIO_TYPES, IMAGE_TYPES, LIST_TYPES, Media, media_folder
from scoreform.program.nodes import Key
from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.files import read_bytes

MAX_BYTES = 5_000_000

_RESULTS = ("results.*", "classifications.*.results.*")
PLACES = {
    **{f"{owner}.image": IMAGE_TYPES for owner in ("questions.*", *_RESULTS)},
    **{f"{owner}.audio.*": AUDIO_TYPES for owner in ("questions.*", *_RESULTS)},
    "questions.*.choice_images.*": IMAGE_TYPES,
    "questions.*.choice_audio.*.*": AUDIO_TYPES,
    "record.*.choices_file": LIST_TYPES,
}
_SIGNATURES = {
    "image/png": rb"\x89PNG\r\n\x1a\n.*IEND",
    "image/jpeg": rb"\xff\xd8\xff.*\xff\xd9",
    "audio/mpeg": rb"ID3|\xff[\xe0-\xff]",
    "audio/mp4": rb"....ftyp",
    "audio/ogg": rb"OggS",
    "audio/wav": rb"RIFF....WAVE",
}
_WITHOUT_METADATA = {"image/png": bare_png, "image/jpeg": bare_jpeg}
RENAMED = re.compile(r"([a-z0-9_]+)-[0-9a-f]{16}\.\w+")


def with_media(root: YamlNode, document: Document, known: Mapping[str, Media]) -> None:
    """`known` holds the files of the scores that this one adapts or uses."""
    for place, types in PLACES.items():
        for key, node in _at(root, place.split(".")):
            name = node.text.strip()
            if PurePath(name).suffix.lower() not in types:
                cause = f"A phone cannot use '{name}' here."
                fix = f"Name a file that ends in {' or '.join(types)}."
                raise ScoreformError(document.problem(key, cause, fix))
            media = known.get(name) or _read(node, document, key)
            node.text = FileName.of(media)


def _at(node: YamlNode, steps: list[str], key: Key = ()) -> Iterator[tuple[Key, YamlNode]]:
    if not steps and node.kind is str:
        yield key, node
    for step, child in node.children.items():
        if steps and steps[0] in ("*", step):
            yield from _at(child, steps[1:], (*key, step))


def _read(node: YamlNode, document: Document, key: Key) -> Media:
    name = node.text.strip()
    if RENAMED.fullmatch(name):
        return _of_a_build(name, node, document, key)
    path = path_within_folder(node, document, key)
    if not path.is_file():
        cause = f"There is no file '{path}'."
        raise ScoreformError(document.problem(key, cause, "Check its name and its folder."))
    return _media(path)


def _of_a_build(name: str, node: YamlNode, document: Document, key: Key) -> Media:
    """A resolved definition's file lies beside it, or in the build's folder of media."""
    written_in = node.line[0] if node.line else document.file
    for folder in (".", media_folder(str(document.data.get("id")))):
        if not (isinstance(written_in, Path) and (written_in.parent / folder / name).is_file()):
            continue
        inside = YamlNode(str, f"{folder}/{name}", line=node.line)
        return _media(path_within_folder(inside, document, key))
    return Media(name)


def _media(path: Path) -> Media:
    suffix = path.suffix.lower()
    content = tidy_list(path) if suffix in LIST_TYPES else _picture_or_sound(path, suffix)
    renamed = RENAMED.fullmatch(path.name)
    stem = renamed[1] if renamed else "_".join(re.findall("[a-z0-9]+", path.stem.lower()))[:40]
    stem = stem if stem[:1].isalpha() else f"file_{stem}"
    return Media(f"{stem}-{sha256(content).hexdigest()[:16]}{suffix}", content)


def _picture_or_sound(path: Path, suffix: str) -> bytes:
    content, kind = read_bytes(path, MAX_BYTES), (IMAGE_TYPES | AUDIO_TYPES)[suffix]
    if re.match(_SIGNATURES[kind], content, re.DOTALL):
        with suppress(ValueError):
            return _WITHOUT_METADATA[kind](content) if kind in _WITHOUT_METADATA else content
    cause = f"This is not a whole {suffix} file."
    raise ScoreformError(Problem(cause, f"Open it, and save it again as {suffix}.", path))
