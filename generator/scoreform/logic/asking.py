"""Which fields are shown, what they accept, and the value that each question then has.

A hidden field keeps its old answer, and Enketo goes on reading it. So a value repeats every
condition under which its field is shown.
"""

from decimal import Decimal

from scoreform.expressions.numbers import Span
from scoreform.expressions.types import NO, UNKNOWN, YES
from scoreform.logic.scope import Scope, Source
from scoreform.logic.terms import (
    Field,
    Steps,
    Term,
    all_of,
    any_of,
    call,
    choose,
    equals,
    filled,
    first_match,
    negation,
    rounded,
)
from scoreform.program import fields
from scoreform.program.answers import VISIT_DATE
from scoreform.program.nodes import ENTERED_VALUE, Measurement, Question
from scoreform.program.program import Program
from scoreform.program.units import limits_in, months_allowed, unit_code


class Interview:
    def __init__(self, program: Program, scope: Scope, steps: Steps) -> None:
        self.program = program
        self.scope = scope
        self.steps = steps
        self.shown: dict[str, Term] = {}
        self.accepted: dict[str, Term] = {}
        self.answered: dict[str, Term] = {}
        """By question: it has a valid answer, or is not asked."""
        self.said_unknown: dict[str, Term] = {}
        self.assumed: dict[str, Term] = {}
        self.going_on: Term = True
        """No gate so far has stopped the form."""

    def pass_gates(self, questions_before: int) -> None:
        for place, gate in enumerate(self.program.gates, 1):
            if gate.after == questions_before:
                goes_on = all_of(self.going_on, negation(self.scope.holds(gate.stops_if)))
                self.going_on = self.steps.flag(f"go_on__{place}", goes_on, "the form goes on")

    def ask(self, question: Question) -> Source:
        name = question.name
        self.pass_gates(self.program.place[name])
        asked = self.going_on
        if question.ask_if:
            condition = all_of(asked, self.scope.holds(question.ask_if))
            asked = self.steps.flag(f"asked__{name}", condition, f"{name} is asked")

        if isinstance(question, Measurement):
            entered, is_answered = self._measurement(name, question, asked)
            unknown = question.optional and equals(Field(fields.known_field(name)), NO)
        else:
            self.shown[name] = asked
            entered, is_answered = Field(name), filled(Field(name))
            unknown = question.optional and equals(Field(name), UNKNOWN)
        self.answered[name] = any_of(negation(asked), is_answered)
        self.said_unknown[name] = all_of(asked, unknown)

        by_rule, if_skipped = question.if_unknown, question.if_not_asked
        skipped = if_skipped is not None and self.scope.fails(question.ask_if)
        unasked = choose(skipped, if_skipped, by_rule) if question.ask_if else None
        if by_rule is not None:
            entered = choose(unknown, by_rule, entered)
            left_open = bool(question.ask_if) and all_of(
                self.going_on, negation(asked), negation(skipped)
            )
            self.assumed[name] = any_of(self.said_unknown[name], left_open)
        value = choose(asked, entered, choose(self.going_on, unasked))
        if value != Field(name) and name in self.program.used:
            about = f"{name} as it is scored; empty when it is unknown or hidden"
            value = self.steps.add(f"value__{name}", value, about, is_text=bool(question.answers))
        return Source(value, answers=question.answers)

    def _measurement(self, name: str, question: Measurement, asked: Term) -> tuple[Term, Term]:
        """Its value in the main unit, and whether it has a valid answer."""
        known = Field(fields.known_field(name))
        measured = not question.optional or equals(known, YES)
        if question.optional:
            self.shown[known.name] = asked
        unit = Field(fields.unit_field(name))
        if question.other_units or question.from_birth_date:
            self.shown[unit.name] = all_of(asked, measured)

        # Each way to enter it: when it is chosen, its field, and its value.
        ways: list[tuple[Term, Field, Term]] = []
        for other, conversion in question.other_units.items():
            box = Field(fields.other_unit_field(name, other))
            converted = Scope({ENTERED_VALUE: Source(box)}).number(conversion)
            value = choose(filled(box), rounded(converted))
            ways.append((equals(unit, unit_code(other)), box, value))
            self.accepted[box.name] = _within(box, limits_in(question, other))
        if question.from_birth_date:
            box, visit = Field(fields.birth_date_field(name)), Field(VISIT_DATE)
            months, dated = call("months", box, visit), all_of(filled(box), filled(visit))
            years = call("truncate", call("/", months, Decimal(12)))
            value = choose(dated, years if question.from_birth_date == "years" else months)
            ways.append((equals(unit, fields.BIRTH_DATE), box, value))
            self.accepted[box.name] = all_of(dated, _within(months, months_allowed(question)))
        ways.append((negation(any_of(*(way[0] for way in ways))), Field(name), Field(name)))
        self.accepted[name] = _within(Field(name), question.range)

        for chosen, box, _ in ways:
            self.shown[box.name] = all_of(asked, measured, chosen)
        # Collect keeps a refused value when the user swipes back, so the limits are tested again.
        valid = any_of(*(all_of(chosen, self.accepted[box.name]) for chosen, box, _ in ways))
        entered = first_match([*((way[0], way[2]) for way in ways[:-1]), (True, Field(name))])
        is_answered = any_of(question.optional and equals(known, NO), all_of(measured, valid))
        return choose(measured, entered), is_answered


def _within(term: Term, limits: Span) -> Term:
    return all_of(call(">=", term, limits.low), call("<=", term, limits.high))
