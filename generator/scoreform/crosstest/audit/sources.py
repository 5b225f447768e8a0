"""What a form's fields mean in the definition's terms, as a mapping file says."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from scoreform.expressions.nodes import (
    And,
    Arithmetic,
    Comparison,
    Constant,
    Expression,
    Is,
    Not,
    Or,
    Variable,
    names,
    walk,
)
from scoreform.expressions.numbers import Span, parse_number, plain
from scoreform.expressions.types import NO, UNKNOWN, YES, parse_yes_no
from scoreform.reference.evaluator import compare, number, rounded
from scoreform.system.errors import InvalidValueError

Entries = Mapping[str, str]
"""What each of a form's fields holds. A note holds `yes` while it is shown."""


@dataclass(frozen=True)
class Source:
    """Where the form holds one answer, total or result."""

    row: str = ""
    ticked: str = ""
    always: str = ""
    shown: Mapping[str, str] = field(default_factory=dict)
    """The result that each note stands for."""
    branches: tuple[tuple[Expression | None, Expression], ...] = ()
    operands: Mapping[str, "Source"] = field(default_factory=dict)
    """What `branches` read."""
    codes: Mapping[str, str] = field(default_factory=dict)
    """In small letters. An empty field has the code `""`."""

    def parts(self) -> Iterator["Source"]:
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


def _first_match(branches: tuple[tuple[Expression | None, Expression], ...], read: Entries) -> str:
    for test, then in branches:
        holds = _truth(test, read) if test else True
        if holds is None:
            break
        if holds and isinstance(then, Variable | Constant | Arithmetic):
            value = _number(then, read)
            return "" if value is None else plain(value)
        if holds:
            return {True: YES, False: NO, None: ""}[_truth(then, read)]
    return ""


def _number(formula: Expression, read: Entries) -> Decimal | None:
    if not all(isinstance(node, Variable | Constant | Arithmetic) for node in walk(formula)):
        raise InvalidValueError("A condition is used as a number.", "Use 'cases'.")
    values = {name: parse_number(read[name]) if read.get(name) else None for name in names(formula)}
    try:
        value = number(formula, values)
        return None if value is None else rounded(value)
    except ArithmeticError:
        raise InvalidValueError("The formula has no value.") from None


def _truth(condition: Expression, read: Entries) -> bool | None:
    match condition:
        case Variable(name):
            text = read.get(name, "")
            return parse_yes_no({"1": YES, "0": NO}.get(text, text)) if text else None
        case Is(name, choice):
            return read[name].lower() == choice if read.get(name) else None
        case Not(operand):
            inner = _truth(operand, read)
            return None if inner is None else not inner
        case Comparison(relation, left, right):
            a, b = _number(left, read), _number(right, read)
            return None if a is None or b is None else compare(relation, Span(a, a), Span(b, b))
        case And(parts) | Or(parts):
            decisive, truths = isinstance(condition, Or), {_truth(part, read) for part in parts}
            return decisive if decisive in truths else None if None in truths else not decisive
    raise InvalidValueError("A number is used as a condition.", "Compare it with a threshold.")
