"""Which fields a health worker sees and fills in, to give an answer."""

from dataclasses import dataclass
from functools import cached_property

from scoreform.engines.xform import XForm
from scoreform.expressions.types import YES
from scoreform.program import fields
from scoreform.program.answers import Answer
from scoreform.program.nodes import Measurement
from scoreform.program.program import Program


def has_first_layout(form: XForm, program: Program) -> bool:
    """Whether it is laid out as the first release's forms are, which ask `x_known`."""
    could_be = len(program.decisions) == 1 and not program.decision.prefix
    could_be &= not any(question.beyond for question in program.measurements.values())
    later = {fields.DETAILS, *(fields.missing_field(program, n) for n in program.measurements)}
    return could_be and not any(n in later or n.startswith("verdict__") for n in form.nodes)


@dataclass(frozen=True)
class Entering:
    program: Program
    is_first_layout: bool = False

    def missing(self, name: str) -> str | None:
        """The field that says why the question has no number, if the form has one."""
        return self._missing.get(name)

    @cached_property
    def _missing(self) -> dict[str, str]:
        questions = () if self.is_first_layout else self.program.measurements.values()
        lacking = (question.name for question in questions if question.may_lack_number)
        return {name: fields.missing_field(self.program, name) for name in lacking}

    def rows(self, name: str) -> list[str]:
        """All that can be answered, in the form's order."""
        own, missing = list(fields.fields_of(self.program.questions[name])), self.missing(name)
        return [*own[1:], missing] if missing else own

    def every_row(self) -> list[str]:
        return [row for name in self.program.questions for row in self.rows(name)]

    def untouched(self, name: str) -> dict[str, str]:
        """The rows on screen before anything is entered, and what they hold."""
        question = self.program.questions[name]
        if not isinstance(question, Measurement):
            return {name: ""}
        if question.may_lack_number and self.is_first_layout:
            return {fields.known_field(name): ""}
        held = {fields.unit_field(name): question.first_unit or "", fields.first_box(question): ""}
        held[self.missing(name) or fields.first_box(question)] = ""
        return {row: text for row, text in held.items() if row in self.rows(name)}

    def entries(self, name: str, answer: Answer) -> dict[str, str]:
        """The rows on screen once the answer is given, and what they hold, in the order typed."""
        stored = dict(fields.entries(self.program.questions[name], answer))
        if not (missing := self.missing(name)):
            return stored
        if answer is None or isinstance(answer, str):
            return {**self.untouched(name), missing: answer or YES}
        del stored[fields.known_field(name)]
        return stored
