"""The kinds of single value in a YAML file, each read from text and written back as text."""

import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, PlainSerializer, PlainValidator, WithJsonSchema

from scoreform.expressions.numbers import Span, parse_number, parse_span, plain
from scoreform.expressions.types import parse_yes_no
from scoreform.program.media import Media
from scoreform.system.errors import InvalidValueError, did_you_mean

MAX_TEXT = 2_000


def _range(text: str) -> Span:
    if " to " not in text.lower() or (span := parse_span(text)).exact is not None:
        fix = "Write the lowest and the highest value, as in '2 to 22'."
        raise InvalidValueError(f"'{text}' is not a range.", fix)
    return span


def _places(text: str) -> int:
    if not re.fullmatch("[0-6]", text):
        raise InvalidValueError(f"'{text}' is not a number of places.", "Write 0 to 6.")
    return int(text)


def single_value(value: object) -> str:
    """One scalar, with its white space tidied."""
    if not isinstance(value, str):
        fix = "Write one value, and put text that holds ': ' or starts with a bracket in quotes."
        raise InvalidValueError("This must be a single value, not a list or more keys.", fix)
    if len(value) > MAX_TEXT:
        raise InvalidValueError(f"This is longer than {MAX_TEXT:,} characters.", "Shorten it.")
    text = " ".join(value.split())
    if not text:
        raise InvalidValueError("This is empty.", "Give it a value, or remove the key.")
    if not text.isprintable():
        for character in text:
            if unicodedata.category(character) in ("Cc", "Cs") or character in "\ufffe\uffff":
                cause = f"This holds the control character U+{ord(character):04X}."
                raise InvalidValueError(cause, "Type the text again without it.")
    return text


def reads(parse: Callable[[str], object]) -> PlainValidator:
    return PlainValidator(lambda value: parse(single_value(value)))


def matching(pattern: str, kind: str, fix: str) -> PlainValidator:
    def parse(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise InvalidValueError(f"'{text}' cannot be {kind}.", fix)
        return text

    return reads(parse)


def one_of(*words: str) -> BeforeValidator:
    """For a `Literal`: any letter case, and a suggestion for a slip."""

    def parse(value: object) -> str:
        word = single_value(value).lower()
        if word not in words:
            raise InvalidValueError(f"'{word}' is not allowed here.", did_you_mean(word, words))
        return word

    return BeforeValidator(parse)


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


ONE_OR_MORE = BeforeValidator(_listed, json_schema_input_type=list[str] | str)
AS_TEXT = PlainSerializer(str)
# Editors type YAML's scalars before they apply the schema.
ANY_SCALAR = WithJsonSchema({"type": ["string", "number", "boolean"]})
_NUMERIC = WithJsonSchema({"type": "number"})
_YES_OR_NO = WithJsonSchema({"enum": ["yes", "no", True, False]})


class Prose(str):
    """Text that people read, and that is therefore translated."""

    __slots__ = ()


class FileName(str):
    """The name of a file that has been read, which carries its content into the schema."""

    content = b""

    @classmethod
    def of(cls, media: Media) -> Self:
        name = cls(media.name)
        name.content = media.content
        return name


def _media(value: object) -> Media:
    return Media(single_value(value), value.content if isinstance(value, FileName) else b"")


File = Annotated[
    Media,
    PlainValidator(_media),
    PlainSerializer(lambda media: media.name),
    WithJsonSchema({"type": "string"}),
]
Text = Annotated[str, reads(Prose), AS_TEXT, ANY_SCALAR]
Verbatim = Annotated[str, reads(str), ANY_SCALAR]
Number = Annotated[Decimal, reads(parse_number), PlainSerializer(plain), _NUMERIC]
Places = Annotated[int, reads(_places), AS_TEXT, _NUMERIC]
Range = Annotated[Span, reads(_range), AS_TEXT, WithJsonSchema({"type": "string"})]
Flag = Annotated[
    bool, reads(parse_yes_no), PlainSerializer(lambda flag: "yes" if flag else "no"), _YES_OR_NO
]

_NAME_FIX = (
    "Use up to 40 small letters and digits, with single _ between words, as in night_sweats."
)
_WORDS = r"(?=.{1,40}$)[a-z0-9]+(_[a-z0-9]+)*"
Name = Annotated[str, matching(f"(?=[a-z]){_WORDS}", "a name", _NAME_FIX), ANY_SCALAR]
ChoiceName = Annotated[str, matching(_WORDS, "the name of a choice", _NAME_FIX), ANY_SCALAR]

# An id names a folder, and Windows allows no folder called con, nul and so on.
ID_PATTERN = r"(?!(con|prn|aux|nul|com\d|lpt\d)$)(?=.{1,50}$)[a-z][a-z0-9]*([-_][a-z0-9]+)*"
ID_FIX = "Use up to 50 small letters and digits, with - between words, as in tb-screen-2."
Id = Annotated[str, matching(ID_PATTERN, "an id", ID_FIX), ANY_SCALAR]
Version = Annotated[
    str, matching(r"[0-9A-Za-z.-]{1,20}", "a version", "Write a number such as 1."), ANY_SCALAR
]
LANGUAGE_PATTERN = r"[a-z]{2,3}(-[A-Za-z0-9]{2,8})*"
Language = Annotated[
    str,
    matching(LANGUAGE_PATTERN, "a language", "Use a code such as en or pt-BR."),
    ANY_SCALAR,
]
