"""Bands of a measurement, such as 15-24, and whether one number can stand for a whole band."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import NamedTuple, Self

from scoreform.definition.document import parse_document, to_yaml
from scoreform.expressions.nodes import Variable, walk
from scoreform.expressions.numbers import Span, plain
from scoreform.program.nodes import Measurement
from scoreform.program.program import Program
from scoreform.reference.evaluator import compare
from scoreform.system.errors import ScoreformError
from scoreform.tables.mapping import read_mapping

_NUMBER = r"\d{1,9}(?:[.,]\d{1,2})?"
_LOW, _HIGH = f"(?P<low>{_NUMBER})", f"(?P<high>{_NUMBER})"
_WAYS = (
    r"(?:\[|(?P<over>\())(?P<low>[\d.]{1,9}) ?[,;] ?(?P<high>[\d.]{1,9})(?:\]|(?P<under>\)))",
    rf"{_LOW} ?(?:-|–|to|à|a) ?(?P<under>< ?|under )?{_HIGH}",
    rf"(?:<=|≤|up to|(?P<under><|under|below|less than)) ?{_HIGH}",
    rf"(?:>=|≥|(?P<over>>|over|above|more than)) ?{_LOW}",
    rf"{_LOW} ?(?:\+|(?:or|and) (?:more|over|above|older))",
)
_HAIR = Decimal("0.000001")


class Band(NamedTuple):
    span: Span
    """In the question's unit and range. An end that is not included lies a hair inside."""
    words: str
    middle: Decimal
    """The roundest number near its middle, which stands for it in a mapping."""
    name: str
    unit: str

    @classmethod
    def parse(cls, text: str, question: Measurement) -> Self | None:
        """None unless it is plainly a band, with no unit or with the question's own."""
        bare = text.removesuffix((question.unit or "").lower()).strip()
        if not (found := next(filter(None, (re.fullmatch(way, bare) for way in _WAYS)), None)):
            return None
        parts = found.groupdict()
        low, high = ((parts.get(end) or "").replace(",", ".") for end in ("low", "high"))
        if not all(re.fullmatch(r"(\d+(\.\d+)?)?", end) for end in (low, high)):
            return None
        over, under = bool(parts.get("over")), bool(parts.get("under"))
        least, most = question.range
        span = Span(
            max(Decimal(low) + _HAIR * over, least) if low else least,
            min(Decimal(high) - _HAIR * under, most) if high else most,
        )
        if low and high:
            words = f"{'over ' * over}{low} to {'under ' * under}{high}"
        elif low:
            words = f"over {low}" if over else f"{low} or more"
        else:
            words = f"under {high}" if under else f"{high} or less"
        rounded = (round(sum(span) / Decimal(2), n) for n in range(1 if question.whole else 5))
        inside = (number for number in rounded if span.low <= number <= span.high)
        return next((cls(span, words, n, question.name, question.unit or "") for n in inside), None)

    def is_stood_for_by(self, number: Decimal, doubt: str) -> bool:
        """In a band that is in doubt, any number but its middle was typed on purpose."""
        return number == self.middle if doubt else self.span.low <= number <= self.span.high

    def doubt(self, programs: Iterable[Program]) -> str:
        """Why the people in it may not all score alike. Empty if they do."""
        ends = [Span(end, end) for end in self.span]
        for program in programs:
            if _is_calculated_with(program, self.name):
                return "The score calculates with the exact number, which a band does not give."
            for threshold in program.thresholds[self.name]:
                at = Span(threshold.value, threshold.value)
                sides = {compare(threshold.operator, end, at) for end in ends}
                if len(sides) > 1 or self.span.low < threshold.value < self.span.high:
                    limit = f"{plain(threshold.value)} {self.unit}".strip()
                    return f"The score changes at {limit}, which is inside this band."
        return ""


def without_split_bands(mapping: str, program: Program) -> str:
    """A mapping's text, less the bands that a later change of the score has split.

    Their rows then cannot be read, which is better than giving them one side's points.
    """
    try:
        document, read = read_mapping(parse_document(mapping, ""))
    except ScoreformError:
        return mapping
    split = [
        (name, code)
        for name, recipe in read.columns.items()
        if (question := program.measurements.get(name))
        for code, meaning in recipe.codes.items()
        if (band := Band.parse(code.lower(), question)) and meaning == plain(band.middle)
        if band.doubt([program])
    ]
    for name, code in split:
        entry = document.data["columns"][name]
        del entry["codes"][code]
        entry.setdefault("from", name)
    return to_yaml(document.data) if split else mapping


def _is_calculated_with(program: Program, name: str) -> bool:
    """Whether it is read in any other way than by comparing it with a fixed number."""
    values = (
        then for node in program.formulas.values() if not node.answers for _, then in node.branches
    )
    nodes = list(walk(*(condition for _, condition in program.conditions()), *values))
    compared = sum(found.name == name for found in filter(None, map(program.threshold, nodes)))
    is_looked_up = any(name in program.reads[lookup] for lookup in program.lookups)
    return is_looked_up or nodes.count(Variable(name)) > compared
