"""Shared by the tests: definitions written inline, small files, and the optional study data."""

from pathlib import Path
from textwrap import dedent

import pytest

from scoreform.definition.document import parse_document
from scoreform.definition.library import load

MADE_UP = Path(__file__).parent / "made_up"
"""Scores that stretch the language. They are not for clinical use."""

HEADER = """\
format: 1
id: made-up
version: 1
title: A made-up score
source: Made up for a test
status: local
use_for: Nobody.
"""


def text_of(body):
    """A whole definition. The body starts on line 8."""
    return HEADER + dedent(body).lstrip("\n")


def defined(body):
    return load(parse_document(text_of(body), "made-up.yaml"))


def write(name, *lines):
    Path(name).write_text("\n".join(lines), encoding="utf-8")


def replace_in(path, old, new):
    assert old in path.read_text("utf-8")
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


def study_data(name):
    """A public data set that is not shipped. The test is skipped without it."""
    path = Path(__file__).parents[2] / "shared" / "data" / name
    if not path.exists():
        pytest.skip(f"The study data set {name} is not shipped, and is not in {path.parent}.")
    return path
