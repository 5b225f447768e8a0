"""The rows that work out, from the host's fields, the answers that the score reuses."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from scoreform.crosstest.formulas import is_number
from scoreform.embedding.entries import Entry, Reuse, as_value, boxes_of, words_of
from scoreform.embedding.host_fields import HostField
from scoreform.embedding.names import host_expression, host_field
from scoreform.expressions.nodes import (
    And,
    Comparison,
    Constant,
    Expression,
    Is,
    Not,
    Or,
    Variable,
    names,
)
from scoreform.expressions.types import NO, UNKNOWN, YES, YES_NO
from scoreform.logic.compile import Logic
from scoreform.logic.scope import Scope, Source
from scoreform.logic.terms import (
    BLANK,
    ONE,
    ZERO,
    Call,
    Field,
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
from scoreform.program.nodes import Measurement, Question
from scoreform.program.program import Program
from scoreform.targets.xlsform.rows import SurveyRow
from scoreform.targets.xlsform.xpath import xpath

FINITE = Decimal(10) ** 15
"""A number is nearer to 0 than this. Text, a blank and 1 / 0 are not."""


def asking_field(question: str) -> str:
    """1 while the score has to ask the question itself."""
    return f"host__lacks__{question}"


class HostAnswers:
    """Collects rows, each after those that it reads."""

    def __init__(self, program: Program, logic: Logic, reuse: Reuse) -> None:
        self.program, self.logic, self.reuse = program, logic, reuse
        self.rows: dict[str, SurveyRow] = {}

    def _row(self, name: str, calculation: str, about: str, kind: str = "calculate") -> Field:
        self.rows.setdefault(
            name, SurveyRow(kind, name, calculation=calculation, explanation=about)
        )
        return Field(name)

    def step(self, name: str, term: Term, about: str) -> Term:
        return self._row(f"host__{name}", xpath(term), about) if isinstance(term, Call) else term

    def _is_shown(self, source: HostField) -> Term:
        if not (tests := source.repeatable_conditions):
            return True
        test = " and ".join(f"({host_expression(test)})" for test in tests)
        about = f"1 if {source.name} is shown. Enketo would go on reading a hidden answer"
        return equals(self._row(f"host__shows__{source.name}", f"if({test}, 1, 0)", about), ONE)

    def _read(self, source: HostField) -> Term:
        value = choose(self._is_shown(source), host_field(source.name))
        if isinstance(value, Field):
            return value
        kind = "date" if source.type == "date" else "calculate"
        about = f"{source.name}; empty while it is hidden"
        return self._row(f"host__read__{source.name}", xpath(value), about, kind)

    def value(self, entry: Entry) -> Term:
        given: Term = self._read(entry.source) if entry.source else entry.always
        if entry.ticked:
            ticks = xpath(given)
            test = f"if({ticks} = '', '', if(selected({ticks}, '{entry.ticked}'), 'yes', 'no'))"
            given = self._row(f"host__ticked__{entry.name}", test, f"{entry.ticked} is ticked")
        elif entry.branches:
            term = _Formulas(self, entry).first_match()
            given = self.step(f"formula__{entry.name}", term, "From the mapping")
        if entry.always:
            return entry.codes.get(entry.always, entry.always)
        meanings = ((equals(given, code), means) for code, means in entry.codes.items())
        decoded = first_match([*meanings, (True, given)])
        return self.step(f"value__{entry.name}", decoded, "In the score's codes")

    def number(self, name: str, value: Term) -> Term:
        if not isinstance(value, Field | Call):
            return value if isinstance(value, Decimal) else BLANK
        is_finite = all_of(call(">", value, -FINITE), call("<", value, FINITE))
        about = "Empty unless it is a number"
        return self.step(f"number__{name}", choose(is_finite, rounded(value)), about)

    def fields(self, question: Question) -> dict[str, Term]:
        """What the host's answer puts into each of the question's fields."""
        name, boxes = question.name, boxes_of(question)
        numbers: dict[str, Term] = {}
        ways: list[tuple[Term, Term]] = []
        words: list[tuple[Term, Term]] = []
        for box, entry in self.reuse.questions[name].items():
            value = self.value(entry)
            if boxes[box] == fields.BIRTH_DATE:
                numbers[box] = value
            else:
                words += (
                    (equals(value, code), word)
                    for code, word in words_of(question).items()
                    if entry.possible is None or code in entry.possible
                )
                numbers[box] = BLANK if question.answers else self.number(entry.name, value)
            if numbers[box] is not BLANK:
                ways.append((self._accepts(question, box, numbers[box]), boxes[box]))

        # Or a code for "blank" would give a result before the worker had reached the question.
        is_ready = negation(any_of(*self._awaited(name)))
        about = f"The form's answer to {name}" if question.answers else f"How {name} is given"
        term = choose(is_ready, first_match([*ways, *words]))
        answer = self._row(f"host__answer__{name}", xpath(term), about)
        if not self.reuse.is_never_asked(question):
            lacks = choose(all_of(is_ready, negation(filled(answer))), ONE, ZERO)
            self._row(asking_field(name), xpath(lacks), f"1 if the score has to ask for {name}")
        if not isinstance(question, Measurement):
            return {name: answer}

        units = [(equals(answer, boxes[box]), boxes[box]) for box in numbers]
        reasons = [
            (equals(answer, w), YES if w == UNKNOWN else w) for w in words_of(question).values()
        ]
        return {
            **dict.fromkeys(boxes),
            **{box: choose(equals(answer, boxes[box]), number) for box, number in numbers.items()},
            fields.unit_field(name): first_match([*units, (True, question.first_unit)]),
            fields.missing_field(self.program, name): first_match(reasons),
        }

    def _awaited(self, question: str) -> Iterator[Term]:
        for source in self.reuse.host_fields(question):
            if source.is_awaited:
                yield all_of(self._is_shown(source), negation(filled(host_field(source.name))))

    def _accepts(self, question: Question, box: str, value: Term) -> Term:
        """The limits of the score's own box."""
        assert isinstance(question, Measurement)
        is_whole = question.whole and boxes_of(question)[box] != fields.BIRTH_DATE
        limits = _with(self.logic.accepted[box], Field(box), value)
        return all_of(limits, not is_whole or equals(call("truncate", value), value))


def _with(term: Term, old: Field, new: Term) -> Term:
    if isinstance(term, Call):
        return replace(term, operands=tuple(_with(each, old, new) for each in term.operands))
    return new if term == old else term


class _Formulas:
    """One entry's formulas, through the same lowering as a score's."""

    def __init__(self, answers: HostAnswers, entry: Entry) -> None:
        self.answers, self.entry = answers, entry
        self.scope = Scope()
        self.count = 0

    def first_match(self) -> Term:
        """Blank if no case holds, or if an unknown case comes before the one that does."""
        term: Term = BLANK
        for test, then in reversed(self.entry.branches):
            value = self._number(then) if is_number(then) else self._choose(then, YES, NO)
            term = self._choose(test, value, term) if test else value
        return term

    def _choose(self, test: Expression, then: Term, otherwise: Term) -> Term:
        bound = self._condition(test)
        return choose(self.scope.holds(bound), then, choose(self.scope.fails(bound), otherwise))

    def _bind(self, value: Term, answers: tuple[str, ...] = ()) -> Variable:
        name = str(len(self.scope.sources))
        self.scope.sources[name] = Source(value, answers=answers)
        return Variable(name)

    def _number(self, formula: Expression) -> Term:
        reads = {name: self.entry.reads[name] for name in names(formula)}
        numbers = {n: self.answers.number(e.name, self.answers.value(e)) for n, e in reads.items()}
        term = Scope({n: Source(number) for n, number in numbers.items()}).number_or_blank(formula)
        if not isinstance(term, Call):
            return term
        self.count += 1
        name = f"{self.entry.name}__{self.count}"
        return self.answers.number(
            name, self.answers.step(f"part__{name}", term, "From the mapping")
        )

    def _condition(self, formula: Expression) -> Expression:
        match formula:
            case Variable(name):
                return self._bind(self.answers.value(self.entry.reads[name]), YES_NO)
            case Is(name, choice):
                word = self.answers.value(self.entry.reads[name])
                is_known = all_of(filled(word), negation(equals(word, UNKNOWN)))
                return self._bind(
                    choose(equals(word, as_value(choice)), YES, choose(is_known, NO)), YES_NO
                )
            case Not(operand):
                return Not(self._condition(operand))
            case And(parts) | Or(parts):
                return replace(formula, operands=tuple(map(self._condition, parts)))
        assert isinstance(formula, Comparison)
        left, right = (
            side if isinstance(side, Constant) else self._bind(self._number(side))
            for side in (formula.left, formula.right)
        )
        return Comparison(formula.operator, left, right)
