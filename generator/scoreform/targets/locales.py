"""How a language is written, on the phone and on paper alike."""

from functools import cache
from typing import NamedTuple


class Writing(NamedTuple):
    decimal_mark: str = "."
    right_to_left: bool = False


@cache
def writing_of(language: str) -> Writing:
    if language == "en":  # Spares most builds the import.
        return Writing()
    from babel import Locale, UnknownLocaleError
    from babel.core import get_global
    from babel.numbers import get_decimal_symbol

    bare = language.partition("-")[0]
    for code in language, bare, get_global("language_aliases").get(bare, bare).replace("_", "-"):
        try:
            locale = Locale.parse(code, sep="-")
        except (UnknownLocaleError, ValueError):
            continue
        return Writing(get_decimal_symbol(locale), locale.text_direction == "rtl")
    return Writing(right_to_left="_Arab_" in get_global("likely_subtags").get(bare, ""))
