"""Format 1 of an adaptation: a base score, and what a ministry changes in it."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import model_validator

from scoreform.definition.scalars import ONE_OR_MORE, Id, Language, Text, Verbatim, Version
from scoreform.definition.schema import MAX_ENTRIES, Confirmation, Example, Format, Marks, key
from scoreform.definition.validation import Part
from scoreform.program.nodes import Key

Operation = Literal["set", "add", "drop"]

SCORING_SECTIONS = ("points", "rules", "results")
"""The sections that a classification has too."""
SECTIONS = ("settings", "questions", "checks", "tables", "calculated", *SCORING_SECTIONS)
"""The sections whose entries hold the logic, each with its own `source`."""
LISTS = ("rules", "notes", "accuracy", "uses")
OWN_KEYS = ("id", "version", "title", "issued_by", "languages", "examples")
"""An adaptation's keys that take the place of the base's."""
MAX_CHANGES = 200

_INNER_LISTS = (("prorate", "items"), ("follow_up", "for"), ("follow_up", "carry"))
_OTHER_LOGIC = ("applies_if", "probability", "prorate", "classifications", "questionnaires", "use")
_PRESENTATION = frozenset(
    {"ask", "label", "hint", "action", "source"}
    | {"colour", "decimals", "percent", "show", "from_birth_date"}
    | {"first_unit", "usual", "say", "if_no", "message"}
)


class Change(Part):
    set: Verbatim | None = key("The key that gets a new value, as in results.high.from.", None)
    add: Verbatim | None = key("The key of a new entry, as in points.diabetes or rules.1.", None)
    drop: Verbatim | None = key("The key to remove.", None)
    was: Any = key("What the base says. The build stops if it no longer does.", None)
    to: Any = key("The new value or entry.", None)
    before: Verbatim | None = key("The entry that a new one goes before.", None)
    after: Verbatim | None = key("The entry that a new one goes after.", None)
    why: Verbatim = key("The reason, for the committee.")

    @model_validator(mode="after")
    def _does_one_thing(self) -> Self:
        self.require(
            [self.set, self.add, self.drop].count(None) == 2,
            "A change needs exactly one of 'set', 'add' and 'drop'.",
            "Start each change on a new line with '- '.",
        )
        self.require(self.drop or self.to is not None, "'to' is missing.", "Give the new value.")
        self.require(not self.drop or self.to is None, "'drop' takes no 'to'.", "Use 'set'.")
        self.require(not self.add or self.was is None, "'add' takes no 'was'.", "Use 'set'.")
        return self.require(
            [self.before, self.after].count(None) >= (1 if self.add else 2),
            "Only 'add' takes a place, and only one.",
            "Keep either 'before' or 'after', beside 'add'.",
        )

    @property
    def target(self) -> str:
        return self.set or self.add or self.drop or ""


class Adaptation(Part):
    format: Format = key("The version of this file format: 1.")
    id: Id = key("Names the form and the output folder. It differs from the base's.")
    version: Version = key("Raise it with every change that goes into use.")
    adapts: Verbatim = key("A library id, or a path from this file's folder.")
    title: Text | None = key("The name that people see. By default, the base's.", None)
    issued_by: Text | None = key("The ministry or programme, printed on paper.", None)
    languages: Annotated[tuple[Language, ...], ONE_OR_MORE] = key("The languages to build.", ())
    changes: tuple[Change, ...] = key("What differs from the base.", (), max_length=MAX_CHANGES)
    confirmed: tuple[Confirmation, ...] = key(
        "Texts that are still true after a change.", (), max_length=MAX_ENTRIES
    )
    depends_on: Marks = key("More marks, for adaptations that build on this one.", {})
    examples: tuple[Example, ...] = key(
        "Cases worked by hand. 'like' may name a case of the base.", (), max_length=MAX_ENTRIES
    )


def parse_key(text: str) -> Key:
    """The reverse of `dotted`. Only a list has numbered entries: a choice may be called 1."""
    steps: list[str | int] = []
    for step in map(str.strip, text.split(".")):
        in_list = _is_list(tuple(steps))
        steps.append(int(step) - 1 if in_list and re.fullmatch("[1-9][0-9]{0,5}", step) else step)
    return tuple(steps)


def _is_list(outer: Key) -> bool:
    _, own = split_key(outer)
    if len(own) == 1:
        return own[0] in LISTS
    return own[2:] in (("cases",), ("questions",), ("rows",)) or own in _INNER_LISTS


def split_key(whole: Key) -> tuple[Key, Key]:
    """The classification that a key lies inside, if any, and the rest: a key like a score's own."""
    is_inside = len(whole) > 2 and whole[0] == "classifications"
    return (whole[:2], whole[2:]) if is_inside else ((), whole)


def is_table_file(changed: Key) -> bool:
    return changed[0] == "tables" and changed[2:] == ("file",)


def one_line(value: Any) -> str:
    """A value as a message or a table can quote it."""
    if isinstance(value, dict):
        return f"{{{', '.join(f'{name}: {one_line(inner)}' for name, inner in value.items())}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(one_line, value))}]"
    return " ".join(value.split())


def entry_of(inner: Key) -> Key:
    """The question, item, case, rule or the like that a key of `SECTIONS` belongs to."""
    outer, own = split_key(inner)
    return outer + (own[:4] if own[2:3] == ("cases",) and len(own) > 3 else own[:2])


def is_logic(changed: Key, is_replaced: bool = True) -> bool:
    """Whether replacing this key, or else adding or dropping it, can change points or results."""
    _, changed = split_key(changed)
    if changed[0] not in SECTIONS:
        return changed[0] in _OTHER_LOGIC
    match changed[len(entry_of(changed)) :]:
        case ("choices", _):  # Its value is only a label.
            return not is_replaced
        case ("other_units", *_):  # One more unit changes nothing, but another conversion does.
            return is_replaced
        case ("columns", _, "label" | "decimals"):
            return False
        case within:
            return _PRESENTATION.isdisjoint(within[:1])
