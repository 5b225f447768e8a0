"""A question's other units, as straight lines."""

import math
import re
import unicodedata
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from fractions import Fraction
from typing import NamedTuple

from scoreform.expressions.nodes import Arithmetic, Constant, Expression, Variable
from scoreform.expressions.numbers import LARGEST_NUMBER, Span
from scoreform.program.nodes import Measurement
from scoreform.system.errors import InvalidValueError


class LinearMap(NamedTuple):
    """`slope * value + offset`"""

    slope: Fraction
    offset: Fraction

    def entered_for(self, converted: Decimal) -> Decimal:
        """The number to type in the other unit, to get this one in the main unit."""
        entered = (Fraction(converted) - self.offset) / self.slope
        return Decimal(entered.numerator) / entered.denominator


def limits_in(question: Measurement, unit: str) -> Span:
    """The range in another unit, drawn in to round numbers that a message can state."""
    line = conversion_line(question.other_units[unit])
    if question.whole and any(part.denominator > 1 for part in line):
        fix = "Make the smallest unit the main one, or remove 'whole'."
        raise InvalidValueError("This conversion does not keep numbers whole.", fix)
    low, high = map(line.entered_for, question.range)
    if max(-low, high) > LARGEST_NUMBER:
        raise InvalidValueError("In this unit the range has over 9 digits.", "Narrow the range.")
    exponent = min((high - low).adjusted(), (low or high).adjusted(), 1) - 2
    step = Decimal(1).scaleb(0 if question.whole else max(exponent, -12))
    limits = Span(low.quantize(step, ROUND_CEILING), high.quantize(step, ROUND_FLOOR))
    if limits.low > limits.high:
        raise InvalidValueError("No number in this unit is within the range.", "Widen the range.")
    return limits


def ages_allowed(question: Measurement) -> Span:
    """The range of an age, as `Born.age` counts it."""
    months = 12 if question.from_birth_date == "years" else 1
    low, high = max(math.ceil(question.range.low), 0), math.floor(question.range.high)
    return Span(Decimal(low * months), Decimal((high + 1) * months - 1))


def conversion_line(conversion: Expression) -> LinearMap:
    line = _line(conversion)
    if line is None or line.slope <= 0:
        fix = "Multiply or divide 'value' by a positive number, as in (value - 32) / 1.8."
        raise InvalidValueError("A conversion must rise in a straight line with 'value'.", fix)
    return line


def _line(expression: Expression) -> LinearMap | None:
    if isinstance(expression, Constant):
        return LinearMap(Fraction(0), Fraction(expression.value))
    if isinstance(expression, Variable):
        return LinearMap(Fraction(1), Fraction(0))
    assert isinstance(expression, Arithmetic)
    match expression.operator, [_line(operand) for operand in expression.operands]:
        case "+", [LinearMap(a, b), LinearMap(c, d)]:
            return LinearMap(a + c, b + d)
        case "-", [LinearMap(a, b), LinearMap(c, d)]:
            return LinearMap(a - c, b - d)
        case "*", [LinearMap(a, b), LinearMap(c, d)] if not (a and c):
            return LinearMap(a * d + b * c, b * d)
        case "/", [LinearMap(a, b), LinearMap(c, d)] if d and not c:
            return LinearMap(a / d, b / d)
    return None


def unit_code(unit: str) -> str:
    """A unit's name in the form's fields: `g/L` is `g_l`."""
    # Without its u, µg/L would be taken for g/L.
    spelt = unicodedata.normalize("NFKD", unit).lower().replace("μ", "u").replace("%", " percent ")
    return "_".join(re.findall("[a-z0-9]+", spelt))
