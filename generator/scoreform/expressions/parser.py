"""The grammar of conditions and formulas, by recursive descent. Nothing reaches `eval`."""

import re
from collections.abc import Callable
from typing import NoReturn

from scoreform.expressions.nodes import (
    MIRRORED,
    POINTS,
    And,
    Arithmetic,
    Comparison,
    Constant,
    Expression,
    Is,
    Not,
    Or,
    Variable,
    operands,
)
from scoreform.expressions.numbers import NUMBER_PATTERN, parse_number
from scoreform.expressions.operators import FUNCTIONS
from scoreform.system.errors import InvalidValueError, did_you_mean

MAX_NESTING = 20
"""Of brackets, functions and signs."""
MAX_CHAIN = 100
"""Of operations that follow one another, as in a long sum."""

KEYWORDS = ("and", "or", "not", "is")

_NAME = r"[a-z_][a-z0-9_]*(?:\.[a-z][a-z0-9_]*){0,2}"
_TOKEN = re.compile(rf"{NUMBER_PATTERN}(?![a-z0-9_])|{_NAME}|[0-9][a-z0-9_]*|[<>!=]=|\*\*|=[<>]|\S")
_AS_PRINTED = str.maketrans({"≥": ">=", "≤": "<=", "≠": "!=", "−": "-", "×": "*", "÷": "/"})
_FIXES = {
    ",": "Write decimals with a point, as in 37.5.",
    "%": "Write a share as a number from 0 to 1: 40% is 0.4.",
    "==": "Write a single =.",
    "=>": "Write >=.",
    "=<": "Write <=.",
    "**": "Write a power with ^, as in height^2.",
    "&": "Write 'and'.",
    "|": "Write 'or'.",
    "!": "Write 'not'.",
    "$": "Write the name alone, without ${ }.",
    "'": "Test a choice without quotes, as in 'sex is male'.",
    '"': "Test a choice without quotes, as in 'sex is male'.",
    "": "Finish the expression, and close every bracket.",
}
_GENERAL_FIX = "Write it like 'age >= 50 and not smoker' or 'weight / height^2', without units."


def parse(text: str) -> Expression:
    parser = _Parser(text)
    expression = parser.disjunction()
    if parser.next:
        parser.refuse()
    level = [expression]
    for _ in range(MAX_CHAIN):
        level = list({id(inner): inner for node in level for inner in operands(node)}.values())
    if level:
        cause = f"This chains more than {MAX_CHAIN} operations."
        raise InvalidValueError(cause, "Move parts of it into calculated values.")
    return expression


def _comparison(operator: str, left: Expression, right: Expression) -> Expression:
    """`max(points.a, points.b) >= 3` is put item by item, so that one sure item decides it."""
    if not (isinstance(left, Arithmetic) and left.operator in ("min", "max")):
        return Comparison(operator, left, right)
    if not all(isinstance(x, Variable) and x.name.startswith(POINTS) for x in left.operands):
        return Comparison(operator, left, right)
    if operator in ("=", "!="):
        equal = And((_comparison(">=", left, right), _comparison("<=", left, right)))
        return equal if operator == "=" else Not(equal)
    one_is_enough = (left.operator == "max") == (operator in (">", ">="))
    each = tuple(Comparison(operator, points, right) for points in left.operands)
    return Or(each) if one_is_enough else And(each)


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens: list[str] = _TOKEN.findall(text.lower().translate(_AS_PRINTED))[::-1]
        self.nesting = 0

    @property
    def next(self) -> str:
        return self.tokens[-1] if self.tokens else ""

    def take(self, *wanted: str) -> str:
        return self.tokens.pop() if self.next in wanted else ""

    def refuse(self) -> NoReturn:
        found = f"'{self.next}' was not expected" if self.next else "it ends too soon"
        cause = f"Cannot read '{self.text[:80]}': {found}."
        raise InvalidValueError(cause, _FIXES.get(self.next, _GENERAL_FIX))

    def nested(self, rule: Callable[[], Expression]) -> Expression:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            cause = f"This is nested more than {MAX_NESTING} deep."
            raise InvalidValueError(cause, "Move parts of it into calculated values.")
        expression = rule()
        self.nesting -= 1
        return expression

    def disjunction(self) -> Expression:
        parts = [self.conjunction()]
        while self.take("or"):
            parts.append(self.conjunction())
        return Or(tuple(parts)) if len(parts) > 1 else parts[0]

    def conjunction(self) -> Expression:
        parts = [self.negation()]
        while self.take("and"):
            parts.append(self.negation())
        return And(tuple(parts)) if len(parts) > 1 else parts[0]

    def negation(self) -> Expression:
        return Not(self.nested(self.negation)) if self.take("not") else self.comparison()

    def comparison(self) -> Expression:
        left = self.sum()
        if isinstance(left, Variable) and self.take("is"):
            return self.choice(left.name)
        links: list[Expression] = []
        while operator := self.take(*MIRRORED):
            right = self.sum()
            if links and not isinstance(left, Variable):
                fix = "Join two comparisons with 'and', or make the middle a calculated value."
                raise InvalidValueError("The middle of a chain must be a name.", fix)
            links.append(_comparison(operator, left, right))
            left = right
        return And(tuple(links)) if len(links) > 1 else links[0] if links else left

    def choice(self, name: str) -> Expression:
        negated = self.take("not")
        if not re.fullmatch(r"\w+", self.next):
            self.refuse()
        test = Is(name, self.tokens.pop())
        return Not(test) if negated else test

    def sum(self) -> Expression:
        expression = self.product()
        while operator := self.take("+", "-"):
            expression = Arithmetic(operator, (expression, self.product()))
        return expression

    def product(self) -> Expression:
        expression = self.signed()
        while operator := self.take("*", "/"):
            expression = Arithmetic(operator, (expression, self.signed()))
        return expression

    def signed(self) -> Expression:
        if self.take("+"):
            return self.nested(self.signed)
        if self.take("-"):
            operand = self.nested(self.signed)
            if isinstance(operand, Constant):
                return Constant(operand.value.copy_negate())
            return Arithmetic("negate", (operand,))
        base = self.atom()
        return Arithmetic("^", (base, self.nested(self.signed))) if self.take("^") else base

    def atom(self) -> Expression:
        if self.take("("):
            inner = self.nested(self.disjunction)
            self.close()
            return inner
        if re.fullmatch(NUMBER_PATTERN, self.next):
            return Constant(parse_number(self.tokens.pop()))
        if self.next in KEYWORDS or not re.fullmatch(_NAME, self.next):
            self.refuse()
        name = self.tokens.pop()
        return self.call(name) if self.take("(") else Variable(name)

    def call(self, function: str) -> Expression:
        if function not in FUNCTIONS:
            fix = "Write ln, log2 or log10." if function == "log" else ""
            cause = f"There is no function '{function}'."
            raise InvalidValueError(cause, fix or did_you_mean(function, FUNCTIONS))
        arguments = [self.nested(self.disjunction)]
        while self.take(","):
            arguments.append(self.nested(self.disjunction))
        self.close()
        takes, counts, shorthand = FUNCTIONS[function]
        if len(arguments) not in counts:
            fix = "A comma separates numbers; decimals take a point."
            raise InvalidValueError(f"{function} takes {takes}.", fix)
        if shorthand and len(arguments) > 1:
            return shorthand(*arguments)
        return Arithmetic(function, tuple(arguments))

    def close(self) -> None:
        if not self.take(")"):
            self.refuse()
