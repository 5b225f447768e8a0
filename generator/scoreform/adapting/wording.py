"""A definition's parts in words, for people who do not read YAML."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from scoreform.definition.adaptations.schema import SECTIONS, is_logic, one_line
from scoreform.definition.schema import (
    NOT_FINGERPRINTED,
    Asked,
    PointsCase,
    RuleSpec,
    Score,
    ValueCase,
)
from scoreform.definition.validation import Part
from scoreform.expressions.nodes import Constant, to_text
from scoreform.i18n.words import Words
from scoreform.program.nodes import Key

_KINDS = {
    "settings": "Setting",
    "questions": "Question",
    "calculated": "Calculated",
    "points": "Item",
    "rules": "Rule",
    "results": "Result",
    "record": "Recorded",
    "screens": "Screen",
}
_TITLES = {
    "if": "when",
    "add": "points",
    "from": "cut-off",
    "ask": "wording",
    "ask_if": "asked when",
    "optional": "may be unknown",
    "whole": "whole numbers only",
    "stop": "ends the form",
    "by": "scores",
    "table": "points",
    "use_for": "for",
    "applies_if": "applies when",
}


@dataclass(frozen=True)
class Said:
    data: object
    """As it is written. Two values are the same if this is."""
    words: str


@dataclass(frozen=True)
class Entry:
    """A question, an item, a result or the like."""

    key: Key
    name: str
    keys: Mapping[str, Said]

    def source(self, otherwise: str) -> str:
        """A case with a source of its own names it in its words."""
        return self.keys["source"].words if "source" in self.keys else otherwise

    def summary(self, logic_only: bool = False) -> str:
        wanted = (
            (key, said)
            for key, said in self.keys.items()
            if key not in ("label", "source") and (is_logic((*self.key, key)) or not logic_only)
        )
        return sentence(
            "; ".join(f"{title(key)}: {said.words.rstrip('.')}" for key, said in wanted)
        )


def title(key: str) -> str:
    return _TITLES.get(key, key.replace("_", " "))


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def section_names() -> list[str]:
    return [*SECTIONS, "record", "screens"]


def entries(words: Words, score: Score, section: str) -> Iterator[Entry]:
    parts = getattr(score, section)
    for step, part in parts.items() if isinstance(parts, Mapping) else enumerate(parts):
        if isinstance(part, RuleSpec):
            name = f"Rule {step + 1}"
        else:
            label = (
                part.name_for_people if isinstance(part, Asked) else getattr(part, "label", step)
            )
            name = f"{_KINDS[section]} “{label}”"
        yield Entry((section, step), name, said_of(words, part))


def said_of(words: Words, part: Part) -> dict[str, Said]:
    """Each key that the part has, short of a score's sections."""
    attributes = {field.alias or name: name for name, field in type(part).model_fields.items()}
    return {
        key: Said(data, _worded(words, key, getattr(part, attributes[key]), data))
        for key, data in part.data().items()
        if not (
            isinstance(part, Score)
            and key in (*_KINDS, "examples", "adapted_from", *NOT_FINGERPRINTED)
        )
    }


def _worded(words: Words, key: str, value: Any, data: Any) -> str:
    match key:
        case "if" | "ask_if" | "applies_if":
            return words.condition(value)
        case "from":
            return f"a total of {data} or more"
        case "result":
            return words.program.decision.results[value].label
        case "by":
            return words.name(value)
        case "cases":
            return "; ".join(_case(words, case) for case in value)
        case "choices":
            return ", ".join(value.values())
        case "table" | "other_units":
            return ", ".join(f"{name} = {text}" for name, text in data.items())
    if isinstance(data, list):
        return (" " if key in ("notes", "accuracy") else ", ").join(data)
    return one_line(data)


def _case(words: Words, case: PointsCase | ValueCase) -> str:
    formula = case.add if isinstance(case, PointsCase) else case.value
    value = to_text(formula) if isinstance(formula, Constant) else f"({to_text(formula)})"
    said = f"{value} if {words.condition(case.if_)}" if case.if_ else f"otherwise {value}"
    return f"{said} [{case.source}]" if case.source else said
