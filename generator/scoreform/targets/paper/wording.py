"""Paper's own way of saying things."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from scoreform.expressions.nodes import (
    NEGATED,
    Arithmetic,
    Comparison,
    Expression,
    Is,
    Not,
    Variable,
    names,
    operands,
)
from scoreform.expressions.types import NO, YES
from scoreform.i18n.words import RELATIONS, Words
from scoreform.program.lookup import STEP
from scoreform.program.nodes import NOT_APPLICABLE, TOO_LOW, UNDECIDED, Branch, Check, Given, YesNo
from scoreform.program.program import Program, Threshold
from scoreform.targets.paper.conditions import is_negative
from scoreform.targets.paper.sheet import HIGHEST_ITEM, Answered, Band, Strip

_MOST_LISTED = 2
"""More answers than these are said as the one that is left out."""


@dataclass(frozen=True)
class PaperWords(Words):
    with_units: bool = True
    """Not in a grid, whose heading gives the unit."""

    def name(self, name: str) -> str:
        """An item's points are told apart from the measurement of the same name."""
        say = self.localised.say
        if name == HIGHEST_ITEM:
            return say("paper.any_one_item")
        named = super().name(name) or say("paper.result")
        is_points = name in self.program.items
        return say("form.in_unit", ask=named, unit=say("form.points")) if is_points else named

    def heading(self, name: str) -> str:
        """`Height (cm)`"""
        node, named = self.program.nodes[name], self.name(name)
        return self.localised.say("form.in_unit", ask=named, unit=node.unit) if node.unit else named

    def answer(self, name: str, value: Given | None) -> str:
        if value is None:
            return self.localised.say("paper.not_known")
        if value == NOT_APPLICABLE and "." in name:
            return self.localised.say("paper.skipped")
        return super().answer(name, value)

    def figure(self, name: str, value: Decimal) -> str:
        return self.number(value) if name == HIGHEST_ITEM else super().figure(name, value)

    def with_unit(self, name: str, figure: str, say: Callable[..., str] | None = None) -> str:
        is_bare = name == HIGHEST_ITEM or not (self.with_units or self.program.nodes[name].percent)
        return figure if is_bare else super().with_unit(name, figure, say)

    def condition(self, condition: Expression, holds: bool = True) -> str:
        """A formula that has no name is called by what goes into it."""
        if not _has_formula(condition) or (holds and condition in self.program.wordings):
            return super().condition(condition, holds)
        assert isinstance(condition, Comparison)
        relation, say = (
            condition.operator if holds else NEGATED[condition.operator],
            self.localised.say,
        )
        limit = say(f"words.{RELATIONS[relation]}", value=self._side(condition.right))
        return say("words.limited", name=self._side(condition.left), limit=limit)

    def check(self, check: Check) -> str:
        """Nobody says "lymphocytes white cells or less", so that is put the other way round."""
        required, say = check.require, self.localised.say
        if isinstance(required, Comparison) and required.operator in ("<=", ">="):
            failing = self.condition(required, holds=False)
            return say("paper.check_fails", condition=failing, message=check.message)
        return say("paper.check", condition=self.condition(required), message=check.message)

    def _side(self, formula: Expression) -> str:
        if (constant := self.program.constant(formula)) is not None:
            return self.number(constant)
        if isinstance(formula, Variable):
            return self.name(formula.name)
        read = [name for name in names(formula) if name not in self.program.settings]
        return self.localised.say(
            "paper.worked_out", names=self.listed(map(self.name, read), "and")
        )

    def named(self, name: str, is_present: bool) -> str:
        """`No danger sign`, but `Clean wound (Risky wound: No)`, whose words hide the set."""
        own, label = self.condition(Variable(name), is_present), self.name(name)
        if label.casefold() in own.casefold():
            return own
        answer = self.localised.say("words.answered", name=label, answer=self.answer(name, NO))
        return self.localised.say("words.explained", name=own, reason=answer)

    def row_heading(self, name: str, value: Given) -> str:
        """A bare Yes would not say to what."""
        is_yes_no = isinstance(self.program.nodes[name], YesNo)
        return self.test(Answered(name, (str(value),))) if is_yes_no else self.answer(name, value)

    def strip(self, strip: Strip) -> str:
        """`BMI below 18.5`. Where its formula has no name, `Weight low for Height`."""
        if strip.condition in self.program.wordings or not _has_formula(strip.condition):
            return self.condition(strip.condition)
        others = self.listed((self.name(axis.name) for axis in strip.axes), "and")
        phrase = "paper.low_for" if strip.at_most else "paper.high_for"
        return self.localised.say(phrase, name=self.name(strip.name), others=others)

    def shared_limit(self, strip: Strip) -> Threshold:
        """Of a strip that shares its table with others."""
        limit = self.program.threshold(strip.condition)
        assert limit
        return limit

    def beyond(self, name: str) -> Iterator[str]:
        """What a reading that is too low or too high counts as."""
        question = self.program.measurements.get(name)
        for answer, (low, high) in question.beyond.items() if question else ():
            limit = high + STEP if answer == TOO_LOW else low - STEP
            yield self.localised.say(f"paper.{answer}", value=self.answer(name, limit))

    def listed(self, texts: Iterable[str], joined_by: str) -> str:
        return f" {self.localised.say(f'words.{joined_by}')} ".join(texts)

    def test(self, test: Band, named: bool = True) -> str:
        name, say = self.name(test.name), self.localised.say
        if isinstance(test, Answered):
            if (
                named
                and test.answers == (YES,)
                and isinstance(self.program.nodes[test.name], YesNo)
            ):
                return name
            if named and is_negative(self.program, test):
                return self.condition(Not(Variable(test.name)))
            if named and len(test.answers) > _MOST_LISTED:
                others = {*self.program.nodes[test.name].answers}.difference(test.answers)
                others.discard(UNDECIDED)
                if len(others) == 1:
                    return self.condition(Is(test.name, others.pop()), holds=False)
            answer = self.listed((self.answer(test.name, a) for a in test.answers), "or")
            return say("words.answered", name=name, answer=answer) if named else answer
        first, last = test.limits[0], test.limits[-1]
        if first == last:
            limit = self.limit(first)
        elif first.value == last.value and (first.operator, last.operator) == (">=", "<="):
            exactly = self.limit(first._replace(operator="="))
            limit = exactly if self.with_units else self.answer(test.name, first.value)
        else:
            limit = self.band(first, last)
        return say("words.limited", name=name, limit=limit) if named else limit


def _has_formula(condition: Expression) -> bool:
    return isinstance(condition, Comparison) and any(
        isinstance(side, Arithmetic) for side in operands(condition)
    )


class Rate(NamedTuple):
    """A dose such as 15 mg for each kg, up to 500 mg."""

    number: Decimal
    measurement: str
    most: Decimal | None = None


def per_unit(program: Program, name: str) -> Rate | None:
    node = program.calculated.get(name)
    match node.branches if node and not node.percent else ():
        case (Branch(None, formula),):
            return _rate(program, formula)
    return None


def _rate(program: Program, formula: Expression) -> Rate | None:
    if isinstance(formula, Variable):
        return Rate(Decimal(1), formula.name) if formula.name in program.measurements else None
    if not isinstance(formula, Arithmetic) or len(formula.operands) != 2:
        return None
    for fixed, other in formula.operands, formula.operands[::-1]:
        if (number := program.constant(fixed)) is None or number <= 0:
            continue
        if formula.operator == "*" and (rate := _rate(program, other)):
            return Rate(number * rate.number, rate.measurement, rate.most and number * rate.most)
        if formula.operator == "min" and (rate := _rate(program, other)):
            return rate._replace(most=min(number, rate.most or number))
    return None


def untabled(words: PaperWords, name: str) -> str:
    """What stands in an action for a value that has no table."""
    program, say = words.program, words.localised.say
    if name in program.settings:
        return words.figure(name, program.settings[name].value)
    if rate := per_unit(program, name):
        dose = f"{words.number(rate.number)}\xa0×\xa0{words.heading(rate.measurement)}"
        capped = rate.most and say("paper.capped", dose=dose, most=words.number(rate.most))
        return f"[{capped or dose}]"
    if name in program.questions or name in program.sums:
        return f"[{words.name(name)}]"
    return f"[{say('words.answered', name=words.name(name), answer=say('paper.use_phone'))}]"


def with_values(words: PaperWords, result: str, looked_up: Mapping[str, Decimal | None]) -> str:
    """An action, once the values that have tables have been looked up."""
    decision = words.program.decision
    figures = {name: untabled(words, name) for name in decision.values_in(result)}
    for name, number in looked_up.items():
        figures[name] = "" if number is None else words.figure(name, number)
    return words.action(decision.name, result, figures)
