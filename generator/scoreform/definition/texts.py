"""The texts of a definition that people read, each with its place."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from scoreform.definition.document import dotted
from scoreform.definition.scalars import Prose
from scoreform.definition.schema import Score
from scoreform.definition.validation import Part
from scoreform.program.nodes import Key

UNITS = "other_units."


@dataclass(frozen=True)
class SourceText:
    place: str
    """`results.high.action` in a score, or `form.result` in the fixed wording."""
    source: str
    key: Key | None = None
    """Where the definition has it. None for fixed wording."""

    @property
    def is_fixed(self) -> bool:
        return self.key is None


def score_texts(score: Score) -> list[SourceText]:
    found: dict[str, SourceText] = {}

    def note(text: SourceText) -> str:
        return found.setdefault(text.place, text).source

    _reworded(score, (), note)
    return list(found.values())


def translated(score: Score, translations: Mapping[str, str]) -> Score:
    """The score with the translation of each place."""
    result: Score = _reworded(score, (), lambda text: Prose(translations[text.place]))
    return result


def _reworded(value: Any, key: Key, reword: Callable[[SourceText], str]) -> Any:
    if isinstance(value, Prose):
        return reword(SourceText(dotted(key), value, key))
    if isinstance(value, Part):
        update = {
            name: _reworded(inner, (*key, written), reword)
            for name, written, inner in value.filled()
            if inner and name != "rows"  # A table's rows hold no text, and may be thousands.
        }
        return value.model_copy(update=update)
    if isinstance(value, Mapping):
        # A key that is prose is a unit. It names a field of the form, so the score keeps it.
        for unit in (name for name in value if isinstance(name, Prose)):
            reword(SourceText(UNITS + unit, unit, (*key, unit)))
        return {name: _reworded(inner, (*key, name), reword) for name, inner in value.items()}
    if type(value) is tuple:
        return tuple(_reworded(inner, (*key, place), reword) for place, inner in enumerate(value))
    return value
