"""The names that a document declares, and their types."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from scoreform.definition.scalars import single_value
from scoreform.expressions.nodes import POINTS, PROBABILITY, RESULT, TOTAL
from scoreform.expressions.parser import parse
from scoreform.expressions.types import YES_NO, TypeEnvironment, ValueType, parse_yes_no
from scoreform.program.nodes import NOT_APPLICABLE, Key
from scoreform.system.errors import InvalidValueError


def declared_types(data: Mapping[str, Any]) -> TypeEnvironment:
    """Read from the unvalidated document, so that all its slips are reported together."""
    answers: dict[str, ValueType] = dict.fromkeys(_entries(data, "settings"))
    for name, keys in _entries(data, "questions").items():
        listed = keys.get("choices") if isinstance(keys, dict) else None
        choices = tuple(map(str, listed)) if isinstance(listed, dict | list) else ()
        answers[name] = {"Choice": choices, "YesNo": YES_NO}.get(question_kind(keys))
    for table, keys in _entries(data, "tables").items():
        answers |= dict.fromkeys(f"{table}.{column}" for column in _entries(keys, "columns"))
    for own, keys in ("", data), *_entries(data, "classifications").items():
        answers |= dict.fromkeys(qualified(name, own) for name in scoring_names(keys))
        if results := _entries(keys, "results"):
            inherits = "applies_if" in data and not _is_yes(keys.get("for_everyone"))
            others = [NOT_APPLICABLE] * ("applies_if" in keys or inherits)
            answers[qualified(RESULT, own)] = (*results, *others)
    formulas = {}
    for name, keys in _entries(data, "calculated").items():
        answers[name] = None
        with suppress(InvalidValueError, LookupError, TypeError):
            formulas[name] = parse(single_value(keys["formula"]))
    return TypeEnvironment(answers).with_conditions(formulas)


def scoring_names(keys: object) -> list[str]:
    """The total, the items and the probability that a score or a classification declares."""
    items = [POINTS + name for name in _entries(keys, "points")]
    has_probability = isinstance(keys, dict) and PROBABILITY in keys
    return [TOTAL] * bool(items) + items + [PROBABILITY] * has_probability


def qualified(name: str, classification: str) -> str:
    """What the rest of the file calls a name of a classification: `total.tb`, `points.tb.cough`."""
    first, _, item = name.partition(".")
    is_own = (first in (RESULT, TOTAL, PROBABILITY) and not item) or first == POINTS[:-1]
    return ".".join(filter(None, [first, classification, item])) if is_own else name


def scoring_key(name: str) -> Key:
    """Where one of `Score.scorings` is written."""
    return ("classifications", name) if name else ()


def question_kind(keys: object) -> str:
    """The model that a question's keys ask for."""
    if isinstance(keys, dict) and "choices" in keys:
        return "Choice"
    if isinstance(keys, dict) and keys.keys() & {"range", "unit", "decimals", "whole"}:
        return "Measurement"
    return "YesNo"


def _is_yes(written: object) -> bool:
    with suppress(InvalidValueError):
        return parse_yes_no(single_value(written))
    return False


def _entries(keys: object, section: str) -> Mapping[str, Any]:
    entries = keys.get(section) if isinstance(keys, dict) else None
    return entries if isinstance(entries, dict) else {}
