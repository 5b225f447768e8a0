"""The bundled fonts, so that a page looks the same on every machine."""

import json
import unicodedata
from functools import cache
from pathlib import Path

from scoreform.system.errors import Problem, ScoreformError
from scoreform.system.resources import TEMPLATES

FONTS = TEMPLATES / "fonts"
COVERAGE = FONTS / "coverage.json"
"""Each family's characters. Reading them from the fonts would take longer than a page does."""

_MAIN, _SYMBOLS = "NotoSans", "NotoSansMath"
_CONDENSED = "NotoSansCondensed"
"""It has every character of the main family."""


@cache
def _coverage() -> dict[str, list[range]]:
    listed = json.loads(COVERAGE.read_bytes())
    # The symbols come last: they include Arabic letters that do not join.
    families = sorted(listed, key=lambda family: (family == _SYMBOLS, family))
    runs = {family: [run.split("-") for run in listed[family].split()] for family in families}
    return {family: [range(int(a, 16), int(b, 16) + 1) for a, b in runs[family]] for family in runs}


def families_for(text: str, condensed: bool = False) -> list[str]:
    """The families that print the text. Raises `ScoreformError` if none can."""
    needed = {_MAIN}
    for character in sorted(set(text)):
        if character.isascii() or unicodedata.category(character) == "Cf":
            continue
        code = ord(character)
        holders = [name for name, runs in _coverage().items() if any(code in run for run in runs)]
        if not holders:
            raise ScoreformError(_no_glyph(character, text))
        if _MAIN not in holders:
            needed.add(holders[-1 if unicodedata.category(character) == "Sm" else 0])
    families = [family for family in _coverage() if family in needed]
    return [_CONDENSED if condensed and family == _MAIN else family for family in families]


def _no_glyph(character: str, text: str) -> Problem:
    place = text.index(character)
    around = text[max(place - 30, 0) : place + 30].split("\n")
    passage = next(line for line in around if character in line).strip()
    name = f"U+{ord(character):04X} {unicodedata.name(character, '')}".strip()
    scripts = ", ".join(filter(None, (family.removeprefix(_MAIN) for family in _coverage())))
    return Problem(
        f"The fonts cannot print '{character}' ({name}) in '{passage}'.",
        f"Write it another way. The fonts hold Latin, Greek, Cyrillic, {scripts}.",
    )


def font_files(families: list[str]) -> list[Path]:
    return [path for family in families for path in sorted(FONTS.rglob(f"{family}-*.ttf"))]
