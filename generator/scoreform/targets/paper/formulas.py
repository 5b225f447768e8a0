"""Formulas as quick functions of their inputs, and the way in which each input moves them.

A table takes thousands of evaluations. The cross-test checks each cell against the evaluator.
"""

import math
import operator
from bisect import bisect_right
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any, NamedTuple

from scoreform.expressions.nodes import (
    COMPARED_PLACES,
    RELATIONS,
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
    operands,
)
from scoreform.expressions.types import NO, YES
from scoreform.program.bounds import Bounds
from scoreform.program.lookup import Lookup
from scoreform.program.program import Program
from scoreform.system.errors import InvalidValueError

Function = Callable[[Mapping[str, Any]], Any]
Curved = Callable[[Decimal], Any]
"""A function of one measurement."""
Signs = frozenset[int]
"""Which of -1 and 1 are possible."""

_UP, _DOWN = frozenset([1]), frozenset([-1])
_EITHER: Signs = _UP | _DOWN


class Operation(NamedTuple):
    apply: Callable[..., Any]
    rises: bool
    """It never falls as any operand rises. Otherwise `trend` assumes nothing of it."""


OPERATIONS: Mapping[str, Operation] = {
    "+": Operation(operator.add, rises=True),
    "-": Operation(operator.sub, rises=False),
    "*": Operation(operator.mul, rises=False),
    "/": Operation(operator.truediv, rises=False),
    "^": Operation(math.pow, rises=False),
    "negate": Operation(operator.neg, rises=False),
    "min": Operation(lambda *x: math.nan if math.isnan(sum(x)) else min(x), rises=True),
    "max": Operation(lambda *x: math.nan if math.isnan(sum(x)) else max(x), rises=True),
    "abs": Operation(abs, rises=False),
    "sqrt": Operation(math.sqrt, rises=True),
    "exp": Operation(math.exp, rises=True),
    "ln": Operation(math.log, rises=True),
    "log2": Operation(math.log2, rises=True),
    "log10": Operation(math.log10, rises=True),
    "logistic": Operation(lambda x: (1 + math.tanh(x / 2)) / 2, rises=True),
    "floor": Operation(lambda x: math.floor(x + 5e-9), rises=True),
    "round": Operation(lambda x: math.copysign(math.floor(abs(x) + 0.500000005), x), rises=True),
}


class Formulas:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.bounds = Bounds(program)
        self.computed = program.formulas.keys() | program.lookups.keys()
        self._trends: dict[tuple[str, str], Signs] = {}

    def reached(self, expression: Expression) -> list[str]:
        """The names that it reads, in order, back to the questions, settings and total."""
        waiting, seen = list(names(expression)), set()
        while waiting:
            if (name := waiting.pop()) not in seen:
                seen.add(name)
                waiting += self.program.reads[name] if name in self.computed else ()
        return [name for name in self.program.order if name in seen]

    def inputs(self, expression: Expression) -> list[str]:
        questions = self.program.questions
        return [
            name
            for name in self.reached(expression)
            if name in questions or name in self.program.sums
        ]

    def limits_on(self, expression: Expression, name: str) -> list[Decimal] | None:
        """The only values of a measurement at which it can change. None if it can at any."""
        program, found = self.program, []
        waiting = [expression]
        for read in self.reached(expression):
            if read in program.formulas:
                waiting += program.formulas[read].expressions
            for axis in program.lookups[read].table.axes if read in program.lookups else ():
                if axis.name == name and axis.interpolated:
                    return None
                if axis.name == name:
                    waiting += (limit for at in range(len(axis)) for limit in axis.limits(at))
        while waiting:
            if (limit := program.threshold(part := waiting.pop())) and limit.name == name:
                found.append(limit.value)
            elif part == Variable(name):
                return None
            else:
                waiting += operands(part)
        return found

    def function(self, expression: Expression) -> Function:
        """Of a value for each input. It may be given other values for the settings too.

        Beyond the rows of a look-up table its value is NaN, or it raises `ValueError`.
        """
        settings = {name: float(part.value) for name, part in self.program.settings.items()}
        between = [name for name in self.reached(expression) if name in self.computed]
        steps = [(name, self._step(name)) for name in between]
        last = self._compiled(expression)

        def worked_out(given: Mapping[str, Any]) -> Any:
            values = settings.copy()
            for name, value in given.items():
                values[name] = float(value) if isinstance(value, Decimal) else value
            for name, step in steps:
                values[name] = step(values)
            return last(values)

        return worked_out

    def along(self, expression: Expression, name: str) -> Callable[[Mapping[str, Any]], Curved]:
        """Given the other inputs, it works out once all that this one does not move."""
        settings = {own: float(part.value) for own, part in self.program.settings.items()}
        steps = {own: self._step(own) for own in self.reached(expression) if own in self.computed}
        moving = {own: step for own, step in steps.items() if name in self.inputs(Variable(own))}
        last = self._compiled(expression)

        def with_others(given: Mapping[str, Any]) -> Curved:
            values: dict[str, Any] = settings.copy()
            values |= {own: float(v) if isinstance(v, Decimal) else v for own, v in given.items()}
            for own, step in steps.items():
                values[own] = None if own in moving else step(values)

            def at(value: Decimal) -> Any:
                values[name] = float(value)
                for own, step in moving.items():
                    values[own] = step(values)
                return last(values)

            return at

        return with_others

    def _step(self, name: str) -> Function:
        if name in self.program.lookups:
            return _looked_up(self.program.lookups[name])
        branches = self.program.formulas[name].branches
        last = self._compiled(branches[-1].then)
        if self.program.nodes[name].answers:
            return lambda values: YES if last(values) else NO
        cases = [(self._compiled(test), self._compiled(then)) for test, then in branches if test]
        if not cases:
            return last
        return lambda values: next((then for test, then in cases if test(values)), last)(values)

    def _compiled(self, expression: Expression) -> Function:
        parts = [self._compiled(operand) for operand in operands(expression)]
        match expression:
            case Constant(value):
                number = float(value)
                return lambda _: number
            case Variable(name) if not self.program.nodes[name].answers:
                return operator.itemgetter(name)
            case Variable(name) | Is(name):
                wanted = expression.choice if isinstance(expression, Is) else YES
                return lambda values: values[name] == wanted
            case Not():
                return lambda values: not parts[0](values)
            case And() | Or():
                combine = all if isinstance(expression, And) else any
                return lambda values: combine(part(values) for part in parts)
        apply = RELATIONS.get(expression.operator) or OPERATIONS[expression.operator].apply
        if len(parts) != 2:
            return lambda values: apply(*(part(values) for part in parts))
        a, b = parts
        if isinstance(expression, Comparison):
            return lambda v: apply(_compared(a(v)), _compared(b(v)))
        return lambda values: apply(a(values), b(values))

    def trend(self, formula: Expression, name: str) -> Signs:
        """The ways in which it can move as `name` rises. Both, unless one is proved impossible."""
        if isinstance(formula, Variable):
            return self._trend_of_name(formula.name, name)
        if not isinstance(formula, Arithmetic):
            return frozenset()
        trends = [self.trend(operand, name) for operand in formula.operands]
        a, b = formula.operands[0], formula.operands[-1]
        # The sign of the slope along each operand.
        slopes: Mapping[str, Callable[[], list[Signs]]] = {
            "negate": lambda: [_DOWN],
            "abs": lambda: [self._signs(a)],
            "-": lambda: [_UP, _DOWN],
            "*": lambda: [self._signs(b), self._signs(a)],
            "/": lambda: [self._signs(b), _times(_DOWN, self._signs(a))],
            "^": lambda: [_times(self._signs(b), _UP | self._signs(a)), self._signs(a, above=1)],
        }
        otherwise = _UP if OPERATIONS[formula.operator].rises else _EITHER
        along = slopes.get(formula.operator, lambda: [otherwise] * len(trends))()
        return frozenset().union(*map(_times, trends, along))

    def _trend_of_name(self, read: str, name: str) -> Signs:
        if read in self.program.lookups:
            return _EITHER if name in self.inputs(Variable(read)) else frozenset()
        if read == name or read not in self.program.formulas:
            return frozenset([1] if read == name else [])
        if (read, name) not in self._trends:
            tests, formulas = zip(*self.program.formulas[read].branches, strict=True)
            jumps = any(name in self.inputs(test) for test in tests if test)
            trends = (self.trend(formula, name) for formula in formulas)
            self._trends[read, name] = _EITHER if jumps else frozenset().union(*trends)
        return self._trends[read, name]

    def _signs(self, formula: Expression, above: float = 0) -> Signs:
        try:
            low, high = self.bounds.interval(formula, {})
        except InvalidValueError:
            return _EITHER
        return frozenset([-1] * (low < above) + [1] * (high > above))


def _compared(number: float) -> float:
    if math.isnan(number):
        raise ValueError("A table has no row for these answers.")
    return round(number, COMPARED_PLACES)


def _looked_up(node: Lookup) -> Function:
    """NaN and no error beyond its rows, since another case may be the one that counts."""
    cells = [float(cell) for cell in node.cells]
    axes = [
        (axis, [float(edge) for edge in axis.edges], node.table.stride(at))
        for at, axis in enumerate(node.table.axes)
    ]

    def look_up(values: Mapping[str, Any]) -> float:
        row, share, onward = 0, 0.0, 0
        for axis, edges, stride in axes:
            if axis.answers:
                row += stride * axis.answers.index(values[axis.name])
                continue
            key = round(values[axis.name], COMPARED_PLACES)
            place = bisect_right(edges, key) - 1 - (axis.interpolated and key == edges[-1])
            if not 0 <= place < len(edges) - 1:
                return math.nan
            row += stride * place
            if axis.interpolated:
                share, onward = (key - edges[place]) / (edges[place + 1] - edges[place]), stride
        return cells[row] + share * (cells[row + onward] - cells[row])

    return look_up


def _times(a: Signs, b: Signs) -> Signs:
    return frozenset(x * y for x in a for y in b)
