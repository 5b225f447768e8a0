"""Conditions and formulas as trees, and those trees as text again."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from operator import eq, ge, gt, le, lt, ne

from scoreform.expressions.numbers import plain

RESULT = "result"
TOTAL = "total"
PROBABILITY = "probability"
POINTS = "points."
"""The prefix of an item's name in an expression."""

COMPARED_PLACES = 8
"""A computed number is rounded to this many places before it is compared, on every target."""

RELATIONS = {"<": lt, "<=": le, ">": gt, ">=": ge, "=": eq, "!=": ne}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "=": "=", "!=": "!="}
NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "=": "!=", "!=": "="}


@dataclass(frozen=True)
class Constant:
    value: Decimal


@dataclass(frozen=True)
class Variable:
    name: str


@dataclass(frozen=True)
class Arithmetic:
    operator: str
    """One of `operators.OPERATORS`."""
    operands: tuple[Expression, ...]


@dataclass(frozen=True)
class Comparison:
    operator: str
    left: Expression
    right: Expression


@dataclass(frozen=True)
class Is:
    name: str
    choice: str


@dataclass(frozen=True)
class Not:
    operand: Expression


@dataclass(frozen=True)
class And:
    operands: tuple[Expression, ...]


@dataclass(frozen=True)
class Or:
    operands: tuple[Expression, ...]


Expression = Constant | Variable | Arithmetic | Comparison | Is | Not | And | Or


def operands(expression: Expression) -> tuple[Expression, ...]:
    match expression:
        case Arithmetic() | And() | Or():
            return expression.operands
        case Comparison(_, left, right):
            return left, right
        case Not(operand):
            return (operand,)
    return ()


def rewritten(expression: Expression, change: Callable[[Expression], Expression]) -> Expression:
    """With `change` applied to every node, the innermost first."""
    inner = tuple(rewritten(operand, change) for operand in operands(expression))
    match expression:
        case Arithmetic() | And() | Or():
            return change(replace(expression, operands=inner))
        case Comparison(operator):
            return change(Comparison(operator, *inner))
        case Not():
            return change(Not(*inner))
    return change(expression)


def walk(*expressions: Expression | None) -> Iterator[Expression]:
    """Every node, in reading order."""
    waiting = [expression for expression in reversed(expressions) if expression]
    while waiting:
        node = waiting.pop()
        yield node
        waiting += reversed(operands(node))


def names(*expressions: Expression | None) -> tuple[str, ...]:
    """The names that the expressions read, each once, in reading order."""
    read = (node.name for node in walk(*expressions) if isinstance(node, Variable | Is))
    return tuple(dict.fromkeys(read))


_OR, _AND, _NOT, _COMPARISON, _SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(9)


def to_text(expression: Expression, at_least: int = _OR) -> str:
    """Text that parses to the same tree."""
    binding, text = _written(expression)
    return text if binding >= at_least else f"({text})"


def _written(expression: Expression) -> tuple[int, str]:
    match expression:
        case Constant(value):
            return _SIGN if value < 0 else _ATOM, plain(value)
        case Variable(name):
            return _ATOM, name
        case Is(name, choice):
            return _COMPARISON, f"{name} is {choice}"
        case Not(operand):
            return _NOT, f"not {to_text(operand, _NOT)}"
        case And(parts):
            return _AND, " and ".join(to_text(part, _NOT) for part in parts)
        case Or(parts):
            return _OR, " or ".join(to_text(part, _AND) for part in parts)
        case Comparison(operator, left, right):
            return _COMPARISON, f"{to_text(left, _SUM)} {operator} {to_text(right, _SUM)}"
        case Arithmetic("negate", (operand,)):
            return _SIGN, f"-{to_text(operand, _SIGN)}"
        case Arithmetic("^", (base, exponent)):
            return _POWER, f"{to_text(base, _ATOM)}^{to_text(exponent, _SIGN)}"
        case Arithmetic("+" | "-" | "*" | "/" as operator, (left, right)):
            binding = _SUM if operator in "+-" else _PRODUCT
            return binding, f"{to_text(left, binding)} {operator} {to_text(right, binding + 1)}"
    return _ATOM, f"{expression.operator}({', '.join(map(to_text, expression.operands))})"
