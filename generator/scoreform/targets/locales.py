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
    from babel.numbers import get_decimal_symbol

    for code in language, language.partition("-")[0]:
        try:
            locale = Locale.parse(code, sep="-")
        except (UnknownLocaleError, ValueError):
            continue
        return Writing(get_decimal_symbol(locale), locale.text_direction == "rtl")
    return Writing()
