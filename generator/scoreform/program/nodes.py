"""The nodes of a program. Each has a name, reads other nodes by name, and carries its own words."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property
from typing import Generic, Literal, NamedTuple, TypeVar

from scoreform.expressions.nodes import Constant, Expression, Is, Not, names
from scoreform.expressions.numbers import Span
from scoreform.expressions.reasons import Reason, reasons_for
from scoreform.expressions.types import YES_NO
from scoreform.program.media import Media

UNDECIDED = "undecided"
NOT_APPLICABLE = "not_applicable"
TOO_LOW, TOO_HIGH = "too_low", "too_high"
"""The answers to a measurement that is beyond what the instrument can read."""
ENTERED_VALUE = "value"
"""What a unit's conversion calls the number as it was typed."""
DRAWS = 10_000
"""A form draws a whole number below this for `test_anyway`."""

Colour = Literal["red", "orange", "yellow", "green", "blue", "grey"]
AgeUnit = Literal["years", "months", "days"]
Given = str | Decimal
"""A choice's name, `yes`, `no`, or a number in the main unit."""
Key = tuple[str | int, ...]
"""A way into a document, such as `("points", "anaemia", "if")`."""
PLACEHOLDER = re.compile(r"(?<![${])\{([a-z][a-z0-9_.]*)\}")
T = TypeVar("T")


class Branch(NamedTuple, Generic[T]):
    """One line of a first-match list. The last line, and only that, has no condition."""

    condition: Expression | None
    then: T


@dataclass(frozen=True, kw_only=True)
class Node:
    name: str
    """As expressions call it."""
    label: str = ""
    hint: str | None = None
    answers: tuple[str, ...] = ()
    """The words that it can stand for. Empty for a number."""
    unit: str | None = None
    percent: bool = False
    """It is a share from 0 to 1, shown as a percentage."""
    image: Media | None = None
    audio: Mapping[str, Media] = field(default_factory=dict, hash=False)
    """By language."""
    key: Key = field(default=(), compare=False)
    """Where it was written, for messages."""

    @property
    def reads(self) -> tuple[str, ...]:
        return ()

    @cached_property
    def field(self) -> str:
        """Its name in forms and tables."""
        return self.name.replace(".", "_")


@dataclass(frozen=True, kw_only=True)
class Setting(Node):
    value: Decimal
    range: Span


@dataclass(frozen=True, kw_only=True)
class Question(Node):
    ask: str
    optional: bool = False
    ask_if: Expression | None = None
    if_not_asked: Given | None = None
    """None leaves it unknown."""
    if_unknown: Given | None = None

    @property
    def reads(self) -> tuple[str, ...]:
        return names(self.ask_if)


@dataclass(frozen=True, kw_only=True)
class YesNo(Question):
    answers: tuple[str, ...] = YES_NO
    if_no: str | None = None
    """How a no is said, as in "Does not have HIV"."""


@dataclass(frozen=True, kw_only=True)
class Choice(Question):
    choices: Mapping[str, str]
    """The label of each of its `answers`."""
    images: Mapping[str, Media] = field(default_factory=dict)
    choice_audio: Mapping[str, Mapping[str, Media]] = field(default_factory=dict)
    """By choice, then by language."""

    @property
    def has_yes_and_no(self) -> bool:
        """Then those two may be spelt as they are for a yes/no question."""
        return self.choices.keys() >= {*YES_NO}


@dataclass(frozen=True, kw_only=True)
class Measurement(Question):
    range: Span
    decimals: int | None = None
    whole: bool = False
    other_units: Mapping[str, Expression]
    """The formula that turns `value` in each unit into the main unit."""
    from_birth_date: AgeUnit | None = None
    first_unit: str | None = None
    """The code of the way to enter it that is offered first, if that is not the main unit."""
    usual: Span | None = None
    beyond: Mapping[str, Span] = field(default_factory=dict)
    """Where the value lies when it is `TOO_LOW` or `TOO_HIGH` to read."""

    @property
    def may_lack_number(self) -> bool:
        return self.optional or bool(self.beyond)


@dataclass(frozen=True, kw_only=True)
class FirstMatch(Node):
    """The formula of the first branch that holds. A lone formula is a list of one branch."""

    branches: tuple[Branch[Expression], ...]
    written_cases: int = field(default=0, compare=False)
    """How many of the branches were written under `cases`."""

    @property
    def expressions(self) -> list[Expression]:
        """Each condition and each formula, in order."""
        return [part for branch in self.branches for part in branch if part]

    @property
    def reads(self) -> tuple[str, ...]:
        return names(*self.expressions)

    @cached_property
    def literals(self) -> list[Decimal]:
        """Its values, if all of them are plain numbers."""
        values = [then.value for _, then in self.branches if isinstance(then, Constant)]
        return values if len(values) == len(self.branches) else []

    def key_of(self, branch: int) -> Key:
        return (*self.key, "cases", branch) if branch < self.written_cases else self.key


@dataclass(frozen=True, kw_only=True)
class Calculated(FirstMatch):
    """A number, or with `answers` a condition. It is unknown while its open branches differ."""

    decimals: int | None = None
    show: bool = False
    if_no: str | None = None


@dataclass(frozen=True, kw_only=True)
class Item(FirstMatch):
    """Points. While its open branches differ, it is the range of their values."""

    short_name: str
    earned_if: Expression | None = None
    """Its one condition, where that is worth saying beside the points."""
    if_unknown: Decimal | None = None
    table: tuple[Is, ...] = field(default=(), compare=False)
    """The answer of each branch, the last too, if it was written as a table."""


@dataclass(frozen=True, kw_only=True)
class Probability(FirstMatch):
    """It is worked out at both ends of a total that is a range."""

    total: str | None
    percent: bool = True


class Prorating(NamedTuple):
    """Each missing item counts as the mean of the others, while at most `up_to` are missing."""

    items: tuple[str, ...]
    up_to: int
    rounds: bool


@dataclass(frozen=True, kw_only=True)
class Check(Node):
    """A condition across answers. While it is false, what reads those answers has no result."""

    require: Expression
    message: str

    @property
    def reads(self) -> tuple[str, ...]:
        return names(self.require)


@dataclass(frozen=True, kw_only=True)
class Sum(Node):
    items: tuple[str, ...]
    prorated: Prorating | None = None

    @property
    def reads(self) -> tuple[str, ...]:
        return self.items


@dataclass(frozen=True, kw_only=True)
class Result:
    label: str
    action: str
    """Empty if there is nothing to do. `{name}` stands for the value of that node."""
    colour: Colour
    also_if_worse: bool
    test_anyway: Decimal | None
    image: Media | None = None
    audio: Mapping[str, Media] = field(default_factory=dict, hash=False)
    from_: Decimal | None = field(default=None, compare=False)
    """The lowest total that gives it, if its condition was written that way."""


class Rule(NamedTuple):
    condition: Expression
    stop: bool


@dataclass(frozen=True, kw_only=True)
class Decision(Node):
    """One of several results, or `undecided`, or `not_applicable`."""

    results: Mapping[str, Result]
    """Most severe first."""
    branches: tuple[Branch[str], ...]
    """The rules, then the results' own conditions."""
    rules: tuple[Rule, ...]
    """The first of the branches."""
    applies_if: Expression | None
    if_not_applicable: str | None
    if_undecided: str | None
    total: str | None
    probability: str | None
    """The names of its own nodes of these kinds. They wait until all its answers are given."""
    quoted: tuple[str, ...] = ()
    """The nodes whose values stand in its actions."""
    prefix: str = ""
    """Sets the names of its working fields apart from those of other decisions."""

    @property
    def reads(self) -> tuple[str, ...]:
        return names(self.applies_if, *self.tests)

    @property
    def classification(self) -> str | None:
        """Its name in the definition. None for the score's own result."""
        return self.prefix.removesuffix("__") or None

    @property
    def own_conditions(self) -> dict[str, Expression | None]:
        """Of each result that can be reached without a rule. None is for everyone else."""
        return {result: test for test, result in self.branches[len(self.rules) :]}

    @cached_property
    def tests(self) -> tuple[Expression, ...]:
        return tuple(test for test, _ in self.branches if test)

    @cached_property
    def reasons(self) -> list[list[Reason]]:
        """For each rule, the parts that can be why it holds."""
        return [reasons_for(rule.condition) for rule in self.rules]

    @property
    def stops(self) -> list[tuple[Expression, tuple[str, ...]]]:
        """Each condition that ends the questions, with all that must be known before it may."""
        read = names(self.applies_if)
        found: list[tuple[Expression, tuple[str, ...]]] = []
        found += [(Not(self.applies_if), read)] if self.applies_if else []
        for (condition, stop), (_, result) in zip(self.rules, self.branches, strict=False):
            read += names(condition)
            found += [(condition, (*read, *self.values_in(result)))] * stop
        return found

    def key_of(self, branch: int) -> Key:
        if branch < len(self.rules):
            return (*self.key, "rules", branch)
        return (*self.key, "results", self.branches[branch].then)

    def result_name(self, result: str) -> str:
        """In counts: `high` for the score's own, and `fever.malaria` for a classification's."""
        return self.prefix.replace("__", ".") + result

    def action(self, result: str) -> str:
        others = {UNDECIDED: self.if_undecided, NOT_APPLICABLE: self.if_not_applicable}
        return (others[result] or "") if result in others else self.results[result].action

    def values_in(self, result: str) -> tuple[str, ...]:
        """The nodes whose values its action gives."""
        found = PLACEHOLDER.findall(self.action(result)) if self.quoted else ()
        return tuple(dict.fromkeys(name for name in found if name in self.quoted))

    def in_any_case(self, possible: Collection[str]) -> str | None:
        """The result whose action is right whichever of several possible results is true."""
        mildest = max(possible, key=list(self.results).index) if len(possible) > 1 else None
        own = self.results.get(mildest or "")
        return mildest if own and own.also_if_worse and own.action else None

    @property
    def sure_actions(self) -> tuple[str, ...]:
        """The results that `in_any_case` can give."""
        worst, *milder = self.results
        return tuple(name for name in milder if self.in_any_case([worst, name]))
