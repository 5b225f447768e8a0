"""Terms as XLSForm expressions, in the subset of XPath on which the three ODK engines agree."""

from decimal import Decimal

from scoreform.definition.scalars import plain
from scoreform.logic.terms import Call, Field, Term

_OR, _AND, _COMPARISON, _SUM, _PRODUCT, _ATOM = range(6)

_INFIX = {
    "or": ("or", _OR),
    "and": ("and", _AND),
    **{operator: (operator, _COMPARISON) for operator in ("<", "<=", ">", ">=", "=")},
    "+": ("+", _SUM),
    "-": ("-", _SUM),
    "*": ("*", _PRODUCT),
    "/": ("div", _PRODUCT),
}
_FUNCTIONS = {"^": "pow", "ln": "log", "truncate": "int"}
# Whole numbers from the parts of each date: subtracting dates goes wrong when the clocks change.
_MONTHS = (
    "12 * (format-date({1}, '%Y') - format-date({0}, '%Y'))"
    " + format-date({1}, '%n') - format-date({0}, '%n')"
    " - if(number(format-date({1}, '%e')) < number(format-date({0}, '%e')), 1, 0)"
)


def xpath(term: Term, own_field: str = "") -> str:
    """In a constraint, `own_field` is written as `.`."""
    return _Printer(own_field).within(_OR, term)


class _Printer:
    def __init__(self, own_field: str) -> None:
        self.own_field = own_field

    def within(self, at_least: int, term: Term) -> str:
        binding, text = self.written(term)
        return text if binding >= at_least else f"({text})"

    def written(self, term: Term) -> tuple[int, str]:
        match term:
            case Field(name):
                return _ATOM, "." if name == self.own_field else f"${{{name}}}"
            case bool():
                return _ATOM, "true()" if term else "false()"
            case Decimal():
                return _SUM if term < 0 else _ATOM, plain(term)
            case str() | None:
                # Only names and figures reach here, never prose, so there is no quote to escape.
                return _ATOM, f"'{term or ''}'"
        return self.infix(term) if term.operator in _INFIX else self.function(term)

    def infix(self, term: Call) -> tuple[int, str]:
        symbol, binding = _INFIX[term.operator]
        later: list[Term] = []
        first: Term = term
        # A loop, because a long sum is as deep as it is long.
        while isinstance(first, Call) and first.operator == term.operator:
            first, *rest = first.operands
            later = rest + later
        # Brackets around `and` inside `or` are for the reader.
        tighter = _COMPARISON if binding == _OR else binding + 1
        parts = [self.within(binding if binding >= _SUM else tighter, first)]
        return binding, f" {symbol} ".join(parts + [self.within(tighter, part) for part in later])

    def function(self, term: Call) -> tuple[int, str]:
        match term:
            case Call("filled", (value,)):
                return _COMPARISON, f"{self.within(_SUM, value)} != ''"
            case Call("not", (Call("filled", (value,)),)):
                return _COMPARISON, f"{self.within(_SUM, value)} = ''"
            case Call("negate", (value,)):
                return _SUM, f"0 - {self.within(_PRODUCT, value)}"
            case Call("max", values):
                # JavaRosa's max() gives 0 when every number is negative.
                negated = (f"0 - {self.within(_PRODUCT, value)}" for value in values)
                return _SUM, f"0 - min({', '.join(negated)})"
            case Call("log2", (value,)):
                return _PRODUCT, f"log({self.within(_OR, value)}) div log(2)"
            case Call("logistic", (value,)):
                return _PRODUCT, f"1 div (1 + exp(0 - {self.within(_PRODUCT, value)}))"
            case Call("otherwise", (value, fallback)):
                # coalesce() goes through text, and JavaRosa cannot read back its own 5.0E-4.
                given, other = self.within(_SUM, value), self.within(_OR, fallback)
                return _ATOM, f"if({given} = '', {other}, {given})"
        arguments = [self.within(_OR, operand) for operand in term.operands]
        if term.operator == "months":
            return _SUM, _MONTHS.format(*arguments)
        return _ATOM, f"{_FUNCTIONS.get(term.operator, term.operator)}({', '.join(arguments)})"
