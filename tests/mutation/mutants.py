"""Every way to change one thing in one expression of a form."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from xml.sax.saxutils import quoteattr

from scoreform.engines.xform import FormNode, XForm
from scoreform.expressions.numbers import places, plain
from scoreform.program.answers import VISIT_DATE
from tests.mutation.syntax import Place, Tree, parse, walk

COLUMNS = ("relevant", "constraint", "calculate")
ROUNDING = "rounding"
FINE_ROUNDING = "fine rounding"
"""To many places, and not of a number that is then compared in the same breath."""

_FINE_PLACES = 6
"""A rounding to this many places, or more, is there to absorb a phone's binary arithmetic."""

_COMPARISONS = {
    "<": ("<=", ">="),
    "<=": ("<", ">"),
    ">": (">=", "<="),
    ">=": (">", "<"),
    "=": ("!=",),
    "!=": ("=",),
}
_OPERATIONS = {"+": "-", "-": "+", "*": "div", "div": "*", "min": "max", "max": "min"}
_AROUND = 30

_Edit = tuple[str, Place, str]
"""The kind of mutant, the place, and what is written there."""


@dataclass(frozen=True)
class Mutant:
    row: str
    column: str
    kind: str
    built: str
    """The whole expression, before the change."""
    place: Place
    becomes: str

    @property
    def expression(self) -> str:
        return self.built[: self.place.start] + self.becomes + self.built[self.place.end :]

    @property
    def change(self) -> str:
        """Such as `if(${age} [>= → >] 50, 1, 0)`."""
        start, end = self.place
        before, was, after = self.built[:start], self.built[start:end], self.built[end:]
        before = f"…{before[-_AROUND:]}" if len(before) > _AROUND else before
        after = f"{after[:_AROUND]}…" if len(after) > _AROUND else after
        return f"{before}[{was} → {self.becomes}]{after}"

    @property
    def moves_a_rounding(self) -> bool:
        """It changes a rounding, and removes none that guards against binary fractions."""
        removes_a_guard = re.fullmatch(r"round\(.*, [1-9]\)", self.built[slice(*self.place)])
        return self.kind in (ROUNDING, FINE_ROUNDING) and not removes_a_guard

    def applied_to(self, form: XForm) -> XForm:
        node = form.nodes[self.row]
        xpath = re.sub(
            r"\$\{(.*?)\}", lambda name: f" {form.nodes[name[1]].path} ", self.expression
        )
        attribute = rf'(<bind nodeset="{node.path}"[^>]*? {self.column}=)"[^"]*"'
        xml, found = re.subn(attribute, lambda bind: bind[1] + quoteattr(xpath), form.xml)
        assert found == 1
        changed = replace(node, bind={**node.bind, self.column: xpath})
        return replace(form, xml=xml, nodes={**form.nodes, self.row: changed})


def expressions_of(node: FormNode) -> dict[str, str]:
    """Without the limits of the visit's date: they read the clock, and are no part of the score."""
    columns = () if node.name == VISIT_DATE else COLUMNS
    return {column: node.written(column) for column in columns if column in node.bind}


def mutants_of(form: XForm, row: str) -> list[Mutant]:
    written = expressions_of(form.nodes[row])
    mutants = (
        Mutant(row, column, kind, built, place, becomes)
        for column, built in written.items()
        for kind, place, becomes in _edits(column, built)
    )
    return list({(mutant.column, mutant.expression): mutant for mutant in mutants}.values())


def _edits(column: str, expression: str) -> Iterator[_Edit]:
    tree = parse(expression)
    if column != "calculate":
        yield from _forced("relevance" if column == "relevant" else column, tree)
    for part, holder in walk(tree):
        if part.kind in ("number", "text"):
            yield from _constants(part, holder)
        elif part.word in _COMPARISONS:
            yield from (("comparison", part.word_at, other) for other in _COMPARISONS[part.word])
        elif part.word in _OPERATIONS:
            yield "arithmetic", part.word_at, _OPERATIONS[part.word]
        elif part.word in ("and", "or"):
            yield "and/or", part.word_at, "or" if part.word == "and" else "and"
            neutral = "true()" if part.word == "and" else "false()"
            yield from (("guard", p.at, neutral) for p in part.operands if p.word != part.word)
        elif part.word == "if":
            yield from _forced("guard", part.operands[0])
        elif part.word in ("not", "abs", "int"):
            yield "guard" if part.word == "not" else "arithmetic", part.word_at, ""
        elif part.word == "round":
            yield from _roundings(part, holder, expression)


def _forced(kind: str, condition: Tree) -> Iterator[_Edit]:
    return ((kind, condition.at, truth) for truth in ("true()", "false()"))


def _constants(constant: Tree, holder: Tree | None) -> Iterator[_Edit]:
    if holder and holder.word == "round" and constant is holder.operands[1]:
        return
    if constant.kind == "number":
        yield from (("constant", constant.at, other) for other in _neighbours(constant))
    elif constant.word == "''" and not (holder and holder.word in _COMPARISONS):
        yield "constant", constant.at, "0"
    else:
        yield "constant", constant.at, "'WRONG'"


def _neighbours(number: Tree) -> Iterator[str]:
    """One more and one less in its last digit: the smallest slip of a finger."""
    value = Decimal(number.word)
    for side in -1, 1:
        other = value + side * Decimal(1).scaleb(-places(value))
        yield f"({plain(other)})" if other < 0 <= value else plain(other)


def _roundings(rounding: Tree, holder: Tree | None, expression: str) -> Iterator[_Edit]:
    number, kept = rounding.operands
    is_compared = holder is not None and holder.word in _COMPARISONS
    kind = FINE_ROUNDING if int(kept.word) >= _FINE_PLACES and not is_compared else ROUNDING
    yield kind, rounding.at, f"({expression[slice(*number.at)]})"
    yield from ((kind, kept.at, other) for other in _neighbours(kept))
