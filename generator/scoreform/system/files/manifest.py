"""How scoreform knows its own untouched output: a manifest beside the file has its SHA-256."""

import json
import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from hashlib import file_digest, sha256
from pathlib import Path

MANIFEST = "manifest.json"
"""In a folder that one command fills."""
HIDDEN_MANIFEST = ".scoreform.json"
"""In any other folder, for the single outputs there."""


@dataclass(frozen=True)
class Manifest:
    files: Mapping[str, str] = field(default_factory=dict)
    """The digest of each file, by name."""
    commands: Mapping[str, str] = field(default_factory=dict)
    """In a hidden manifest, the command that wrote each file."""
    id: str | None = None
    """In a build's manifest, the score."""

    @classmethod
    def parse(cls, content: bytes) -> "Manifest":
        """Anything that is not a manifest of ours lists no files."""
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            keys = json.loads(content)
            if all(re.fullmatch("[0-9a-f]{64}", each) for each in keys["files"].values()):
                return cls(keys["files"], dict(keys.get("commands", {})), keys.get("id"))
        return cls()


def digest(content: bytes) -> str:
    return sha256(content).hexdigest()


def with_manifest(files: Mapping[str, bytes], **about: str) -> dict[str, bytes]:
    """The files of a folder, and the manifest that lists them."""
    manifest = {"format": 1, **about, "files": {name: digest(c) for name, c in files.items()}}
    return {**files, MANIFEST: json.dumps(manifest, indent=2).encode()}


def digest_of_file(path: Path) -> str:
    with path.open("rb") as file:
        return file_digest(file, sha256).hexdigest()


def matches(path: Path, digests: Collection[str]) -> bool:
    """Whether the file has one of these digests. CRLF line ends, which git adds, are no edit."""
    if not digests:
        return False
    if digest_of_file(path) in digests:
        return True
    with_lf = sha256()
    with path.open("rb") as file:
        for line in file:
            with_lf.update(line.replace(b"\r\n", b"\n"))
    return with_lf.hexdigest() in digests
