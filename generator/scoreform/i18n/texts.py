"""What there is to translate, what a translation must keep, and how it is put back."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from string import Formatter
from typing import Any

from scoreform.definition.document import Key, dotted
from scoreform.definition.scalars import InvalidValueError, Prose, single_value
from scoreform.definition.schema import Score
from scoreform.definition.validation import Part
from scoreform.i18n.localised import WORDING, fixed_wording

LANGUAGE_NAME = "language.name"
UNITS = "other_units."

RETIRED = {
    "paper.missing_any_case": (
        "If “{result}” is not among them, do at least what the mildest of them says."
    ),
}
"""Phrases that no output uses. A user's own translation of one still counts in the fingerprint."""

NEEDED_IF: Mapping[str, Callable[[Score], bool]] = {
    "paper.in_any_case": lambda score: any(r.also_if_worse for r in score.results.values()),
}
"""Phrases that only some scores use. A language that lacks them can still build the others."""


@dataclass(frozen=True)
class Text:
    place: str
    """`results.high.action` in a score, or `form.result` in the fixed wording."""
    source: str
    key: Key | None = None
    """Where the definition has it. None for fixed wording."""

    @property
    def is_fixed(self) -> bool:
        return self.key is None

    def checked(self, translation: str) -> str:
        """The translation, tidied like any text of a definition."""
        text = single_value(translation)
        if self.place == LANGUAGE_NAME and re.search(r"[:()]|[$]\{", text):
            raise InvalidValueError("A language's name cannot hold : ( or ).", "Leave them out.")
        if self.is_fixed and _placeholders(text) != (wanted := _placeholders(self.source)):
            listed = " ".join(sorted(wanted or ()))
            fix = f"Keep {listed} untranslated, and use no other braces." if wanted else ""
            cause = "The translation's placeholders differ from the text's."
            raise InvalidValueError(cause, fix or "Remove the braces.")
        if lost := _numbers(self.source) - _numbers(text):
            cause = f"The translation lacks the number {min(lost)}."
            raise InvalidValueError(cause, "Keep every number of the text, in digits.")
        return text


def _placeholders(phrase: str) -> set[str] | None:
    """None if `str.format` would fail on it, or do more than fill it in."""
    try:
        fields = [field[1:] for field in Formatter().parse(phrase) if field[1] is not None]
    except ValueError:
        return None
    if any(spec or conversion for _, spec, conversion in fields):
        return None
    return {f"{{{name}}}" for name, _, _ in fields}


def _numbers(text: str) -> set[str]:
    """In any script's digits, and with any sign for thousands and decimals."""
    text = re.sub(r"\d", lambda digit: str(unicodedata.decimal(digit[0])), text)
    text = re.sub(r"(?<=\d)[,. ٬](?=\d{3}(?!\d))", "", text)
    return {re.sub(r"\D", ".", number) for number in re.findall(r"\d+(?:[.,٫]\d+)?", text)}


def fixed_texts(score: Score) -> list[Text]:
    areas = sorted(path.stem for path in WORDING.glob("*.yaml"))
    phrases = {f"{a}.{key}": text for a in areas for key, text in fixed_wording(a).items()}
    return [
        Text(LANGUAGE_NAME, "The name of your language, in your language"),
        *(
            Text(place, text)
            for place, text in phrases.items()
            if place not in NEEDED_IF or NEEDED_IF[place](score)
        ),
    ]


def advice() -> dict[str, str]:
    """For translators: the comment on the line above a phrase of the fixed wording."""
    found = {}
    for path in WORDING.glob("*.yaml"):
        for comment, key in re.findall(r"\n# (.+)\n(\w+):", path.read_text("utf-8")):
            found[f"{path.stem}.{key}"] = comment
    return found


def score_texts(score: Score) -> list[Text]:
    found: dict[str, Text] = {}

    def note(text: Text) -> str:
        return found.setdefault(text.place, text).source

    _reworded(score, (), note)
    return list(found.values())


def translated(score: Score, translations: Mapping[str, str]) -> Score:
    """The score with the translation of each place."""
    result: Score = _reworded(score, (), lambda text: Prose(translations[text.place]))
    return result


def _reworded(value: Any, key: Key, reword: Callable[[Text], str]) -> Any:
    if isinstance(value, Prose):
        return reword(Text(dotted(key), value, key))
    if isinstance(value, Part):
        fields = type(value).model_fields
        update = {
            name: _reworded(getattr(value, name), (*key, field.alias or name), reword)
            for name, field in fields.items()
        }
        return value.model_copy(update=update)
    if isinstance(value, Mapping):
        # A key that is prose is a unit. It names a field of the form, so the score keeps it.
        for unit in (name for name in value if isinstance(name, Prose)):
            reword(Text(UNITS + unit, unit, (*key, unit)))
        return {name: _reworded(inner, (*key, name), reword) for name, inner in value.items()}
    if type(value) is tuple:
        return tuple(_reworded(inner, (*key, place), reword) for place, inner in enumerate(value))
    return value
