"""Terms as XLSForm expressions, in the subset of XPath on which the three ODK engines agree."""

from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

from scoreform.expressions.numbers import places, plain
from scoreform.logic.terms import Call, Field, Term

_OR, _AND, _COMPARISON, _SUM, _PRODUCT, _ATOM = range(6)

INFIX = {
    "or": ("or", _OR),
    "and": ("and", _AND),
    **{operator: (operator, _COMPARISON) for operator in ("<", "<=", ">", ">=", "=")},
    "+": ("+", _SUM),
    "-": ("-", _SUM),
    "*": ("*", _PRODUCT),
    "/": ("div", _PRODUCT),
}

FUNCTIONS = {
    "^": (_ATOM, "pow({all})"),
    "negate": (_SUM, "0 - {0:product}"),
    "min": (_ATOM, "min({all})"),
    # JavaRosa's max() gives 0 when every number is negative.
    "max": (_SUM, "0 - min({negated})"),
    "abs": (_ATOM, "abs({0})"),
    "sqrt": (_ATOM, "sqrt({0})"),
    "ln": (_ATOM, "log({0})"),
    "log2": (_PRODUCT, "log({0}) div log(2)"),
    "log10": (_ATOM, "log10({0})"),
    "exp": (_ATOM, "exp({0})"),
    "logistic": (_PRODUCT, "1 div (1 + exp(0 - {0:product}))"),
    # ODK has no floor(). The offsets stand for rounding to 8 places first, and avoid every tie.
    "floor": (_ATOM, "round({0:sum} - 0.499999995)"),
    "round": (_ATOM, "round({0:sum} + if({0:sum} < 0, -0.000000005, 0.000000005))"),
    "not": (_ATOM, "not({0})"),
    "if": (_ATOM, "if({all})"),
    "filled": (_COMPARISON, "{0:sum} != ''"),
    # coalesce() goes through text, and JavaRosa cannot read back its own 5.0E-4.
    "otherwise": (_ATOM, "if({0:sum} = '', {1}, {0:sum})"),
    "round_to": (_ATOM, "round({all})"),
    "truncate": (_ATOM, "int({0})"),
    "days": (_SUM, "{1:sum} - {0:product}"),
    # From the parts of each date: subtracting dates goes wrong when the clocks change.
    "months": (
        _SUM,
        "12 * (format-date({1}, '%Y') - format-date({0}, '%Y'))"
        " + format-date({1}, '%n') - format-date({0}, '%n')"
        " - if(number(format-date({1}, '%e')) < number(format-date({0}, '%e')), 1, 0)",
    ),
}
"""How tightly each binds, and its text. `{0:sum}` is the first operand, as a part of a sum."""


class _Written(NamedTuple):
    binding: int
    text: str

    def within(self, at_least: int) -> str:
        return self.text if self.binding >= at_least else f"({self.text})"

    def __format__(self, place: str) -> str:
        return self.within({"": _OR, "sum": _SUM, "product": _PRODUCT}[place])


def xpath(term: Term, own_field: str = "") -> str:
    """In a constraint, `own_field` is written as `.`."""
    return _Printer(own_field).within(_OR, term)


def _picked(place: str, numbers: list[Decimal]) -> tuple[int, str]:
    """The numbers stand side by side in one text, as whole numbers of one width.

    Cutting one out is quick. A list of items would be parsed on opening, and searched each time.
    """
    scale, least = 10 ** max(map(places, numbers)), min([*numbers, Decimal(0)])
    whole = [plain((number - least) * scale) for number in numbers]
    width = max(map(len, whole))
    start = f"{place} * {width}"
    cut = f"number(substr('{''.join(n.zfill(width) for n in whole)}', {start}, {start} + {width}))"
    shifted = f"({cut} - {plain(-least * scale)})" if least else cut
    return _PRODUCT, f"{shifted} div {scale}"


@dataclass(frozen=True)
class _Printer:
    own_field: str
    may_be_skipped: bool = False
    """It stands after an `and` or an `or`."""
    brackets_fields: bool = False
    """Enketo drops a bare field from what it skips, and then fails on `0.2 * ,`."""

    def within(self, at_least: int, term: Term) -> str:
        return _Written(*self.written(term)).within(at_least)

    def written(self, term: Term) -> tuple[int, str]:
        match term:
            case Field(name):
                text = "." if name == self.own_field else f"${{{name}}}"
                return _ATOM, f"({text})" if self.brackets_fields else text
            case bool():
                return _ATOM, "true()" if term else "false()"
            case Decimal():
                return _SUM if term < 0 else _ATOM, plain(term)
            case str() | None:
                # Only names and figures reach here, never prose, so there is no quote to escape.
                return _ATOM, f"'{term or ''}'"
        return self.infix(term) if term.operator in INFIX else self.function(term)

    def infix(self, term: Call) -> tuple[int, str]:
        symbol, binding = INFIX[term.operator]
        later: list[Term] = []
        first: Term = term
        # A loop, because a long sum is as deep as it is long.
        while isinstance(first, Call) and first.operator == term.operator:
            first, *rest = first.operands
            later = rest + later
        # Brackets around `and` inside `or` are for the reader.
        tighter = _COMPARISON if binding == _OR else binding + 1
        parts = [self.within(binding if binding >= _SUM else tighter, first)]
        printer = replace(self, may_be_skipped=True) if binding <= _AND else self
        parts += (printer.within(tighter, part) for part in later)
        return binding, f" {symbol} ".join(parts)

    def function(self, term: Call) -> tuple[int, str]:
        match term:
            case Call("not", (Call("filled", (value,)),)):
                return _COMPARISON, f"{self.within(_SUM, value)} = ''"
            case Call("pick", (place, *numbers)):
                return _picked(
                    self.within(_PRODUCT, place), [n for n in numbers if isinstance(n, Decimal)]
                )
            case Call("not" | "filled") | Call("round_to", (Field(), _)):
                pass
            case _ if self.may_be_skipped and not self.brackets_fields:
                return replace(self, brackets_fields=True).function(term)
        binding, template = FUNCTIONS[term.operator]
        operands = [_Written(*self.written(operand)) for operand in term.operands]
        listed = ", ".join(operand.text for operand in operands)
        negated = (f"0 - {operand:product}" for operand in operands if "{negated}" in template)
        return binding, template.format(*operands, all=listed, negated=", ".join(negated))
