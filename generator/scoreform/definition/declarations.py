"""The names that a document declares, and their types."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from scoreform.definition.scalars import single_value
from scoreform.expressions.nodes import POINTS, PROBABILITY, TOTAL
from scoreform.expressions.parser import parse
from scoreform.expressions.types import YES_NO, TypeEnvironment, ValueType
from scoreform.system.errors import InvalidValueError


def declared_types(data: Mapping[str, Any]) -> TypeEnvironment:
    """Read from the unvalidated document, so that all its slips are reported together."""
    answers: dict[str, ValueType] = dict.fromkeys(_entries(data, "settings"))
    for name, keys in _entries(data, "questions").items():
        listed = keys.get("choices") if isinstance(keys, dict) else None
        choices = tuple(map(str, listed)) if isinstance(listed, dict | list) else ()
        answers[name] = {"Choice": choices, "YesNo": YES_NO}.get(question_kind(keys))
    if items := _entries(data, "points"):
        answers |= dict.fromkeys([TOTAL, *(POINTS + name for name in items)])
    if PROBABILITY in data:
        answers[PROBABILITY] = None
    formulas = {}
    for name, keys in _entries(data, "calculated").items():
        answers[name] = None
        with suppress(InvalidValueError, LookupError, TypeError):
            formulas[name] = parse(single_value(keys["formula"]))
    return TypeEnvironment(answers).with_conditions(formulas)


def question_kind(keys: object) -> str:
    """The model that a question's keys ask for."""
    if isinstance(keys, dict) and "choices" in keys:
        return "Choice"
    if isinstance(keys, dict) and keys.keys() & {"range", "unit", "decimals", "whole"}:
        return "Measurement"
    return "YesNo"


def _entries(keys: object, section: str) -> Mapping[str, Any]:
    entries = keys.get(section) if isinstance(keys, dict) else None
    return entries if isinstance(entries, dict) else {}
