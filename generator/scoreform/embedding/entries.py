"""Which of a score's answers the host gives, and in which codes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal

from scoreform.crosstest.formulas import Branch
from scoreform.embedding.host_fields import HostField
from scoreform.expressions.types import UNKNOWN
from scoreform.program import fields
from scoreform.program.nodes import Measurement, Question
from scoreform.program.units import unit_code

Value = str | Decimal
"""The empty text is a blank."""


def as_value(given: Value) -> Value:
    """A text that reads as a number is that number, as it is when a form compares it with one."""
    is_numeral = isinstance(given, str) and re.fullmatch(r"-?(\d+\.?\d*|\.\d+)", given)
    return Decimal(given) if is_numeral else given


@dataclass(frozen=True)
class Entry:
    """An entry of the mapping, or a host's field that a formula reads. It has one source."""

    name: str
    source: HostField | None = None
    ticked: str = ""
    always: Value = ""
    branches: tuple[Branch, ...] = ()
    reads: Mapping[str, "Entry"] = field(default_factory=dict)
    codes: Mapping[Value, Value] = field(default_factory=dict)
    """A value that is not listed stands for itself."""
    possible: frozenset[Value] | None = None
    """All that it can give besides a blank, if that is known."""

    @property
    def host_fields(self) -> list[HostField]:
        read = (each for entry in self.reads.values() for each in entry.host_fields)
        return list({f.name: f for f in ([self.source] if self.source else read)}.values())


@dataclass(frozen=True)
class Reuse:
    questions: Mapping[str, Mapping[str, Entry]]
    """By question, then by the field that the entry fills. The first that has an answer counts."""
    recorded: Mapping[str, Entry]
    """The fields that are recorded and not scored."""
    unread: tuple[str, ...]

    def host_fields(self, question: str | None = None) -> list[HostField]:
        """Those behind one question, or behind everything."""
        groups = (
            [self.questions[question]] if question else [*self.questions.values(), self.recorded]
        )
        found = (f for entries in groups for entry in entries.values() for f in entry.host_fields)
        return list({each.name: each for each in found}.values())

    @property
    def host_paths(self) -> list[str]:
        return [source.node.path for source in self.host_fields()]

    def is_never_asked(self, question: Question) -> bool:
        """Whether the host always has an answer to this choice, once it is filled in."""
        entry = self.questions[question.name].get(question.name)
        if not (entry and question.answers and entry.possible):
            return False
        is_filled = all(f.is_required and not f.shown_if for f in entry.host_fields)
        is_given = "" in entry.codes or (is_filled and not entry.branches)
        return is_given and entry.possible <= set(words_of(question))


def words_of(question: Question) -> dict[Value, str]:
    """Its named answers, each by the value that gives it. A questionnaire's are 0, 1 and so on."""
    beyond = question.beyond if isinstance(question, Measurement) else ()
    words = [*question.answers, *beyond, *[UNKNOWN] * question.optional]
    return {as_value(word): word for word in words}


def boxes_of(question: Question) -> dict[str, str]:
    """The fields that can hold the answer, each with the value of `x_unit` that chooses it."""
    boxes = {question.name: fields.MAIN_UNIT}
    if isinstance(question, Measurement):
        for unit in question.other_units:
            boxes[fields.other_unit_field(question.name, unit)] = unit_code(unit)
        if question.from_birth_date:
            boxes[fields.birth_date_field(question.name)] = fields.BIRTH_DATE
    return boxes
