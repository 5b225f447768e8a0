"""What a form's fields mean in the definition's terms, as a mapping file says."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property, partial

from scoreform.crosstest.formulas import Branch, Operands, is_number
from scoreform.expressions.nodes import Constant, Expression, names, walk
from scoreform.expressions.numbers import parse_number, plain
from scoreform.expressions.types import NO, UNKNOWN, YES, parse_yes_no
from scoreform.reference.evaluator import number, rounded
from scoreform.system.errors import InvalidValueError

Entries = Mapping[str, str]
"""What each of a form's fields holds. A note holds `yes` while it is shown."""


@dataclass(frozen=True)
class FormSource:
    """Where the form holds one answer, total or result."""

    row: str = ""
    ticked: str = ""
    always: str = ""
    shown: Mapping[str, str] = field(default_factory=dict)
    """The result that each note stands for."""
    branches: tuple[Branch, ...] = ()
    operands: Mapping[str, "FormSource"] = field(default_factory=dict)
    """What `branches` read."""
    codes: Mapping[str, str] = field(default_factory=dict)
    """In small letters. An empty field has the code `""`."""

    def parts(self) -> Iterator["FormSource"]:
        yield self
        for operand in self.operands.values():
            yield from operand.parts()

    @cached_property
    def rows(self) -> tuple[str, ...]:
        named = (row for part in self.parts() for row in (part.row, *part.shown) if row)
        return tuple(dict.fromkeys(named))

    @property
    def constants(self) -> set[Decimal]:
        formulas = (f for part in self.parts() for branch in part.branches for f in branch)
        return {node.value for node in walk(*formulas) if isinstance(node, Constant)}

    def meaning(self, entries: Entries) -> str:
        """Empty for a blank. Raises `InvalidValueError` if a formula cannot read a field."""
        text = self._undecoded(entries)
        return self.codes.get(text.lower(), text)

    def _undecoded(self, entries: Entries) -> str:
        if self.shown:
            shown = (result for note, result in self.shown.items() if entries.get(note))
            return " and ".join(dict.fromkeys(shown))
        if self.branches:
            read = {name: operand.meaning(entries) for name, operand in self.operands.items()}
            return _first_match(self.branches, {n: t for n, t in read.items() if t != UNKNOWN})
        text = self.always or entries.get(self.row, "")
        if self.ticked and text:
            return YES if self.ticked in text.split() else NO
        return text


def _first_match(branches: tuple[Branch, ...], read: Entries) -> str:
    def is_yes(name: str) -> bool | None:
        text = read.get(name, "")
        return parse_yes_no({"1": YES, "0": NO}.get(text, text)) if text else None

    def is_choice(name: str, choice: str) -> bool | None:
        return read[name].lower() == choice if read.get(name) else None

    value = Operands(partial(_number, read=read), is_yes, is_choice).first_match(branches)
    return plain(value) if isinstance(value, Decimal) else value


def _number(formula: Expression, read: Entries) -> Decimal | None:
    if not all(map(is_number, walk(formula))):
        raise InvalidValueError("A condition is used as a number.", "Use 'cases'.")
    values = {name: parse_number(read[name]) if read.get(name) else None for name in names(formula)}
    try:
        value = number(formula, values)
        return None if value is None else rounded(value)
    except ArithmeticError:
        raise InvalidValueError("The formula has no value.") from None
