"""The fixed wording that there is to translate, and what any translation must keep."""

import re
import unicodedata
from functools import lru_cache
from string import Formatter

from scoreform.definition.scalars import single_value
from scoreform.definition.texts import SourceText
from scoreform.i18n.localised import WORDING, fixed_wording
from scoreform.system.errors import InvalidValueError

LANGUAGE_NAME = "language.name"
_LANGUAGE = SourceText(LANGUAGE_NAME, "The name of your language, in your language")


@lru_cache(maxsize=8_192)
def checked(original: SourceText, translation: str) -> str:
    """The translation, tidied like any text of a definition."""
    text = single_value(translation)
    if original.place == LANGUAGE_NAME and re.search(r"[:()]|[$]\{", text):
        raise InvalidValueError("A language's name cannot hold : ( or ).", "Leave them out.")
    if original.is_fixed and _placeholders(text) != (wanted := _placeholders(original.source)):
        listed = " ".join(sorted(wanted or ()))
        fix = f"Keep {listed} untranslated, and use no other braces." if wanted else ""
        cause = "The translation's placeholders differ from the text's."
        raise InvalidValueError(cause, fix or "Remove the braces.")
    if lost := _numbers(original.source) - _numbers(text):
        cause = f"The translation lacks the number {min(lost)}."
        raise InvalidValueError(cause, "Keep every number of the text, in digits.")
    return text


def _placeholders(phrase: str) -> set[str] | None:
    """Its placeholders, or None if `str.format` would fail on it or do more than fill it in."""
    try:
        fields = [field[1:] for field in Formatter().parse(phrase) if field[1] is not None]
    except ValueError:
        return None
    if any(spec or conversion for _, spec, conversion in fields):
        return None
    return {f"{{{name}}}" for name, _, _ in fields}


def _numbers(text: str) -> set[str]:
    """The numbers in a text, whatever its digits and its signs for thousands and decimals."""
    text = re.sub(r"\d", lambda digit: str(unicodedata.decimal(digit[0])), text)
    text = re.sub(r"(?<=\d)[,. ٬](?=\d{3}(?!\d))", "", text)
    return {re.sub(r"\D", ".", number) for number in re.findall(r"\d+(?:[.,٫]\d+)?", text)}


def fixed_texts(is_linked: bool = True) -> list[SourceText]:
    """Only a score with linked follow-up needs that wording translated and reviewed."""
    areas = sorted(p.stem for p in WORDING.glob("*.yaml") if is_linked or p.stem != "follow_up")
    phrases = (SourceText(f"{a}.{k}", text) for a in areas for k, text in fixed_wording(a).items())
    return [_LANGUAGE, *phrases]


def counted_texts() -> list[SourceText]:
    """Those whose translation by a user counts in the fingerprint. A release cannot change them."""
    return [
        _LANGUAGE,
        *(SourceText(*phrase) for phrase in fixed_wording("counted/phrases").items()),
    ]


def advice() -> dict[str, str]:
    """For translators: the comment on the line above a phrase of the fixed wording."""
    found = {}
    for path in WORDING.glob("*.yaml"):
        for comment, key in re.findall(r"\n# (.+)\n(\w+):", path.read_text("utf-8")):
            found[f"{path.stem}.{key}"] = comment
    return found
