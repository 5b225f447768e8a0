"""Which fields are shown, what they accept, and the value that each question then has.

A hidden field keeps its old answer, and Enketo goes on reading it. So a value repeats every
condition under which its field is shown.
"""

from collections.abc import Callable, Mapping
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
from scoreform.program.program import Gate, Program
from scoreform.program.units import ages_allowed, limits_in, unit_code


class Interview:
    def __init__(self, program: Program, scope: Scope, steps: Steps) -> None:
        self.program = program
        self.scope = scope
        self.steps = steps
        self.shown: dict[str, Term] = {}
        self.offered: dict[str, Term] = {}
        self.known: dict[str, Term] = {}
        self.ages: dict[str, Term] = {}
        self.accepted: dict[str, Term] = {}
        self.answered: dict[str, Term] = {}
        """By question: it has a valid answer, or is not asked."""
        self.left_open: dict[str, Term] = {}
        """By question: it was asked, and the answer gives no value."""
        self.assumed: dict[str, Term] = {}
        self.going_on: dict[str, Term] = dict.fromkeys(program.decisions, True)
        """By decision: no gate so far has stopped it."""
        self.has_answers: dict[str, list[Term]] = {name: [] for name in program.decisions}
        """By decision, for each question that it waits for: it lacks no answer there."""
        self._gates = dict(enumerate(program.gates, 1))

    def pass_gates(self, is_due: Callable[[Gate], bool]) -> None:
        for place in [place for place, gate in self._gates.items() if is_due(gate)]:
            stops_if, _, name = self._gates.pop(place)
            goes_on = all_of(self.going_on[name], negation(self.scope.holds(stops_if)))
            self.going_on[name] = self.steps.flag(f"go_on__{place}", goes_on, "the form goes on")

    def ask(self, question: Question) -> Source:
        name, program = question.name, self.program
        self.pass_gates(lambda gate: gate.after == program.place[name])
        askers = program.askers[name]
        asked = on_the_way = any_of(not askers, *(self.going_on[asker] for asker in askers))
        if question.ask_if:
            condition = all_of(asked, self.scope.holds(question.ask_if))
            asked = self.steps.flag(f"asked__{name}", condition, f"{name} is asked")

        status = Field(name if question.answers else fields.known_field(name))
        is_blank = equals(status, UNKNOWN if question.answers else NO)
        beyond: Mapping[str, Span] = {}
        if isinstance(question, Measurement):
            (entered, is_answered), beyond = (
                self._measurement(name, question, asked),
                question.beyond,
            )
        else:
            self.shown[name] = asked
            entered, is_answered = status, filled(status)
        self.answered[name] = any_of(negation(asked), is_answered)
        for asker in (asker for asker in askers if name in program.waits_for[asker]):
            has_stopped = len(askers) > 1 and negation(self.going_on[asker])
            self.has_answers[asker].append(any_of(has_stopped, self.answered[name]))

        by_rule, if_skipped = question.if_unknown, question.if_not_asked
        why = {a: equals(Field(fields.missing_field(program, name)), a) for a in beyond}
        is_beyond = {answer: all_of(asked, is_blank, is_why) for answer, is_why in why.items()}
        unknown = question.optional and all_of(is_blank, negation(any_of(*why.values())))
        self.left_open[name] = any_of(
            by_rule is None and all_of(asked, unknown), *is_beyond.values()
        )
        skipped = if_skipped is not None and self.scope.fails(question.ask_if)
        unasked = choose(skipped, if_skipped, by_rule) if question.ask_if else None
        if by_rule is not None:
            entered = choose(unknown, by_rule, entered)
            is_open = bool(question.ask_if) and all_of(
                on_the_way, negation(asked), negation(skipped)
            )
            self.assumed[name] = any_of(all_of(asked, unknown), is_open)
        value = choose(asked, entered, choose(on_the_way, unasked))
        if value != Field(name) and name in program.used:
            about = f"{name} as it is scored; empty when it is unknown or hidden"
            value = self.steps.add(f"value__{name}", value, about, is_text=bool(question.answers))
        if not beyond:
            return Source(value, answers=question.answers)

        def end(side: int, word: str) -> Term:
            term = first_match([*((is_beyond[a], beyond[a][side]) for a in beyond), (True, value)])
            return self.steps.add(f"{word}__{name}", term, f"The {word} that {name} can be")

        return Source(value, (end(0, "lowest"), end(1, "highest")))

    def _measurement(self, name: str, question: Measurement, asked: Term) -> tuple[Term, Term]:
        """Its value in the main unit, and whether it has a valid answer."""
        known = Field(fields.known_field(name))
        measured = not question.may_lack_number or equals(known, YES)
        if question.may_lack_number:
            self.shown[known.name] = asked
        unit = Field(fields.unit_field(name))
        if question.other_units or question.from_birth_date:
            self.shown[unit.name], self.offered[unit.name] = all_of(asked, measured), asked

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
            counted = "days" if question.from_birth_date == "days" else "months"
            age, dated = call(counted, box, visit), all_of(filled(box), filled(visit))
            years = call("truncate", call("/", age, Decimal(12)))
            value = choose(dated, years if question.from_birth_date == "years" else age)
            ways.append((equals(unit, fields.BIRTH_DATE), box, value))
            self.accepted[box.name] = all_of(dated, _within(age, ages_allowed(question)))
        ways.append((negation(any_of(*(way[0] for way in ways))), Field(name), Field(name)))
        self.accepted[name] = _within(Field(name), question.range)

        for chosen, box, _ in ways:
            self.shown[box.name] = all_of(asked, measured, chosen)
            self.offered[box.name] = all_of(asked, chosen)
        if question.may_lack_number:
            # JavaRosa takes `required` for a dependency, so this row is required and no box is.
            missing = Field(fields.missing_field(self.program, name))
            has_number = any_of(*(all_of(chosen, filled(box)) for chosen, box, _ in ways))
            self.offered[missing.name] = all_of(asked, negation(has_number))
            said = choose(has_number, YES, choose(filled(missing), NO))
            self.known[known.name] = choose(asked, said)
        if question.from_birth_date:
            born, box, counted_age = ways[-2]
            self.ages[name] = choose(all_of(asked, born, self.accepted[box.name]), counted_age)
        # Collect keeps a refused value when the user swipes back, so the limits are tested again.
        valid = any_of(*(all_of(chosen, self.accepted[box.name]) for chosen, box, _ in ways))
        entered = first_match([*((way[0], way[2]) for way in ways[:-1]), (True, Field(name))])
        is_answered = any_of(
            question.may_lack_number and equals(known, NO), all_of(measured, valid)
        )
        if question.usual:
            is_unusual = all_of(asked, measured, valid, negation(_within(entered, question.usual)))
            self.shown[fields.confirmed_field(name)] = is_unusual
        return choose(measured, entered), is_answered


def _within(term: Term, limits: Span) -> Term:
    return all_of(call(">=", term, limits.low), call("<=", term, limits.high))
