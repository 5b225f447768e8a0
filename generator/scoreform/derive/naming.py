"""Legal names for columns and answers of any spelling."""

import re
import unicodedata
from collections.abc import Iterable

from scoreform.definition.checks import RESERVED_NAMES
from scoreform.expressions.types import UNKNOWN
from scoreform.program.fields import known_field

LONGEST_NAME = 30

_SIGNS = {"<=": "up_to", "≤": "up_to", ">=": "from", "≥": "from", "<": "under", ">": "over"}


def label(text: str, longest: int = 200) -> str:
    """The text on one line, without control characters."""
    shown = "".join(" " if unicodedata.category(c) in ("Cc", "Cs", "Cn") else c for c in text)
    return " ".join(shown.split())[:longest] or "?"


def slug(text: str, longest: int = LONGEST_NAME) -> str:
    for sign, word in _SIGNS.items():
        text = text.replace(sign, f" {word} ")
    letters = "".join(
        c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)
    )
    words = re.findall("[a-z0-9]+", letters.lower())
    return "_".join(words)[:longest].rstrip("_")


def question_names(columns: Iterable[str]) -> list[str]:
    stems = []
    for stem in map(slug, columns):
        # The form makes fields of these shapes for other questions.
        if not stem[:1].isalpha() or stem.startswith("points_"):
            stem = f"question_{stem}"[:LONGEST_NAME].rstrip("_")
        stems.append(f"{stem}_1" if stem.endswith(known_field("")) else stem)
    return distinct(stems, RESERVED_NAMES)


def choice_names(choices: Iterable[str]) -> list[str]:
    return distinct((slug(choice) or "choice" for choice in choices), (UNKNOWN,))


def distinct(stems: Iterable[str], taken: Iterable[str] = ()) -> list[str]:
    names, used = [], set(taken)
    for stem in stems:
        name, number = stem, 1
        while name in used:
            number += 1
            name = f"{stem}_{number}"
        names.append(name)
        used.add(name)
    return names
