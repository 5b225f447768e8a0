"""The names that a definition's expressions may use, and the type rules for them."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Self

from scoreform.expressions.nodes import (
    POINTS,
    PROBABILITY,
    TOTAL,
    Arithmetic,
    Comparison,
    Constant,
    Expression,
    Is,
    Variable,
    operands,
    to_text,
)
from scoreform.system.errors import InvalidValueError, did_you_mean

YES, NO, UNKNOWN = "yes", "no", "unknown"
YES_NO = (YES, NO)
_MOST_SUGGESTIONS = 100

ValueType = tuple[str, ...] | None
"""What a name can stand for: yes or no, one of some choices, or (None) a number."""


@dataclass(frozen=True)
class TypeEnvironment:
    answers: dict[str, ValueType]
    _misses: list[str] = field(default_factory=list, compare=False)

    def with_conditions(self, formulas: Mapping[str, Expression]) -> Self:
        """Marks the calculated values whose formulas are conditions as yes/no."""
        answers = dict(self.answers)
        for name, formula in formulas.items():
            followed = {name}
            while (
                isinstance(formula, Variable)
                and formula.name in formulas
                and formula.name not in followed
            ):
                followed.add(formula.name)
                formula = formulas[formula.name]
            if isinstance(formula, Variable):
                answers[name] = self.answers.get(formula.name) and YES_NO
            elif not self.is_number(formula):
                answers[name] = YES_NO
        return type(self)(answers)

    @contextmanager
    def scope(self, own: Iterable[str]) -> Iterator[None]:
        """Within a classification, the names of a total, a probability and items are its own."""
        outer = dict(self.answers)
        for name in outer:
            if name in (TOTAL, PROBABILITY) or name.startswith(POINTS):
                del self.answers[name]
        self.answers.update(dict.fromkeys(own))
        try:
            yield
        finally:
            self.answers.clear()
            self.answers.update(outer)

    def is_number(self, expression: Expression) -> bool:
        if isinstance(expression, Variable):
            return self.answers_to(expression.name) is None
        return isinstance(expression, Constant | Arithmetic)

    def answers_to(self, name: str) -> ValueType:
        if name in self.answers:
            return self.answers[name]
        self._misses.append(name)
        if len(self._misses) > _MOST_SUGGESTIONS:  # Each suggestion searches every name.
            fix = "Check its spelling."
        elif POINTS + name in self.answers:
            fix = f"For the points of that item, write {POINTS}{name}."
        elif owners := [owner for owner, known in self.answers.items() if name in (known or ())]:
            fix = f"To test for that answer, write '{owners[0]} is {name}'."
        elif name in (TOTAL, PROBABILITY):
            fix = f"Add '{'points' if name == TOTAL else name}:' to the definition."
        else:
            fix = did_you_mean(name, self.answers)
        raise InvalidValueError(f"Nothing is called '{name}'.", fix)

    def check_formula(self, expression: Expression) -> None:
        if not self.is_number(expression):
            text = to_text(expression)
            fix = f"Test it in a condition, as in 'if: {self._test_of(expression)}'."
            raise InvalidValueError(f"'{text}' is not a number.", fix)
        for operand in operands(expression):
            self.check_formula(operand)

    def check_condition(self, expression: Expression) -> None:
        match expression:
            case Is(name, choice):
                self._check_choice(name, choice)
            case Comparison(_, left, right):
                self.check_formula(left)
                self.check_formula(right)
            case _ if self.is_number(expression):
                text = to_text(expression)
                fix = f"Compare it with a threshold, as in '{text} >= 10'."
                raise InvalidValueError(f"'{text}' is a number, not a condition.", fix)
            case Variable(name) if self.answers[name] != YES_NO:
                fix = f"Say which choice, as in '{self._test_of(expression)}'."
                raise InvalidValueError(f"'{name}' is not a yes/no question.", fix)
            case _:
                for operand in operands(expression):
                    self.check_condition(operand)

    def check_either(self, expression: Expression) -> None:
        (self.check_formula if self.is_number(expression) else self.check_condition)(expression)

    def _check_choice(self, name: str, choice: str) -> None:
        choices = self.answers_to(name)
        if choice == UNKNOWN:
            fix = "Give the source's rule for a missing value with 'if_unknown:'."
            raise InvalidValueError("A condition cannot test for unknown.", fix)
        if choices is None:
            fix = f"Compare it with a number, as in '{name} = 3'."
            raise InvalidValueError(f"'{name}' is a number and has no choices.", fix)
        if choice not in choices:
            cause = f"'{choice}' is not a choice of '{name}'."
            raise InvalidValueError(cause, did_you_mean(choice, choices))

    def _test_of(self, expression: Expression) -> str:
        choices = self.answers[expression.name] if isinstance(expression, Variable) else None
        text = to_text(expression)
        return f"{text} is <{' or '.join(choices[:6])}>" if choices and choices != YES_NO else text


_SPELLINGS = {"yes": True, "y": True, "true": True, "no": False, "n": False, "false": False}


def parse_yes_no(text: str) -> bool:
    if text.lower() not in _SPELLINGS:
        raise InvalidValueError(f"'{text}' is neither yes nor no.", "Write yes or no.")
    return _SPELLINGS[text.lower()]
