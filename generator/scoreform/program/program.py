"""What depends on what in a score."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from graphlib import TopologicalSorter
from typing import NamedTuple

from scoreform.definition.document import Key
from scoreform.definition.schema import Branch, MeasurementSpec, Score
from scoreform.expressions.nodes import (
    MIRRORED,
    POINTS,
    PROBABILITY,
    TOTAL,
    Comparison,
    Constant,
    Expression,
    Not,
    Variable,
    names,
    walk,
)
from scoreform.expressions.types import UNKNOWN, YES_NO, TypeEnvironment


class Gate(NamedTuple):
    """A place where the form may stop: `applies_if`, or a rule with `stop`."""

    stops_if: Expression
    after: int
    """How many questions come before it."""


class Threshold(NamedTuple):
    """`name operator value`, as some condition has it."""

    name: str
    operator: str
    value: Decimal


@dataclass(frozen=True)
class Program:
    """Its nodes are the names that expressions use."""

    score: Score

    @cached_property
    def branches(self) -> Mapping[str, tuple[Branch[Expression], ...]]:
        """The calculated values, the items and the probability, each as a first-match list."""
        score = self.score
        lists = {name: value.branches for name, value in score.calculated.items()}
        lists |= {POINTS + name: item.branches for name, item in score.points.items()}
        if score.probability:
            lists[PROBABILITY] = (Branch(None, score.probability),)
        return lists

    @cached_property
    def reads(self) -> Mapping[str, tuple[str, ...]]:
        """The names that each name reads directly."""
        score = self.score
        reads: dict[str, tuple[str, ...]] = dict.fromkeys(score.settings, ())
        reads |= {name: names(question.ask_if) for name, question in score.questions.items()}
        for name, branches in self.branches.items():
            reads[name] = names(*(part for branch in branches for part in branch))
        if score.points:
            reads[TOTAL] = tuple(POINTS + name for name in score.points)
        return reads

    @cached_property
    def _behind(self) -> Mapping[str, frozenset[str]]:
        behind: dict[str, frozenset[str]] = {}
        for name in TopologicalSorter(self.reads).static_order():
            behind[name] = frozenset([name]).union(*(behind[read] for read in self.reads[name]))
        return behind

    @cached_property
    def used(self) -> frozenset[str]:
        """The names that some expression reads."""
        decisive = names(self.score.applies_if, *(test for test, _ in self.score.decisions))
        return frozenset(decisive).union(*(r for name, r in self.reads.items() if name != TOTAL))

    def behind(self, read: Iterable[str]) -> frozenset[str]:
        """These names, and all that they read at any remove. Raises `CycleError`."""
        return frozenset().union(*(self._behind[name] for name in read))

    def waits_for_scoring(self, read: Iterable[str]) -> bool:
        """The total and the probability exist only once every question has its answer."""
        return not self.behind(read).isdisjoint((TOTAL, PROBABILITY))

    def questions_behind(self, read: Iterable[str]) -> list[str]:
        behind = self.behind(read)
        return [name for name in self.score.questions if name in behind]

    def questions_needed(self, read: Iterable[str]) -> int:
        """How many questions the form must have passed before these names have their values."""
        return max((self.place[name] + 1 for name in self.questions_behind(read)), default=0)

    @cached_property
    def place(self) -> Mapping[str, int]:
        """Each question's place in the form, from 0."""
        return {name: place for place, name in enumerate(self.score.questions)}

    @cached_property
    def order(self) -> tuple[str, ...]:
        """Every name after those that it reads, and as early among the questions as it can be."""
        last = len(self.score.questions) + 1

        def when(name: str) -> tuple[int, bool, int]:
            needed = last if self.waits_for_scoring([name]) else self.questions_needed([name])
            return needed, name not in self.score.questions, len(self._behind[name])

        return tuple(sorted(self.reads, key=when))

    @cached_property
    def gates(self) -> tuple[Gate, ...]:
        """A gate stands after the questions that it and the rules before it read."""
        read = list(names(self.score.applies_if))
        gates = []
        if self.score.applies_if:
            gates.append(Gate(Not(self.score.applies_if), self.questions_needed(read)))
        for rule in self.score.rules:
            read += names(rule.if_)
            if rule.stop:
                gates.append(Gate(rule.if_, self.questions_needed(read)))
        return tuple(gates)

    @cached_property
    def after_total(self) -> tuple[str, ...]:
        """The calculated values between the total and the probability, in order."""
        if not (self.score.probability and self.score.points):
            return ()
        between = self._behind[PROBABILITY] & self.score.calculated.keys()
        return tuple(name for name in self.order if name in between and TOTAL in self._behind[name])

    @cached_property
    def uncertain(self) -> frozenset[str]:
        """The names that can still be unknown, or a range, when every question has its answer."""
        uncertain: set[str] = set()
        for name in self.order:
            may_be = not uncertain.isdisjoint(self.reads[name])
            if question := self.score.questions.get(name):
                may_be |= question.optional or (question.if_not_asked or "").lower() == UNKNOWN
                may_be &= question.if_unknown is None
            elif name.startswith(POINTS):
                may_be &= self.score.points[name.removeprefix(POINTS)].if_unknown is None
            if may_be:
                uncertain.add(name)
        return frozenset(uncertain)

    @cached_property
    def can_be_undecided(self) -> bool:
        conditions = (branch.condition for branch in self.score.decisions)
        return not self.uncertain.isdisjoint(names(*conditions))

    @cached_property
    def sure_actions(self) -> tuple[str, ...]:
        """The results whose action an undecided person can be given in any case."""
        worst, *milder = self.score.results if self.can_be_undecided else [""]
        return tuple(name for name in milder if self.score.in_any_case([worst, name]))

    @cached_property
    def vocabulary(self) -> TypeEnvironment:
        answers: dict[str, tuple[str, ...] | None] = dict.fromkeys(self.reads)
        for name, question in self.score.questions.items():
            answers[name] = None if isinstance(question, MeasurementSpec) else question.answers
        formulas = {n: value.formula for n, value in self.score.calculated.items() if value.formula}
        return TypeEnvironment(answers).with_conditions(formulas)

    def conditions(self) -> Iterator[tuple[Key, Expression]]:
        """Every condition that the definition has, with its key."""
        score = self.score
        found: list[tuple[Key, Expression | None]] = [(("applies_if",), score.applies_if)]
        found += ((("questions", n, "ask_if"), q.ask_if) for n, q in score.questions.items())
        for name, branches in self.branches.items():
            for place, (condition, then) in enumerate(branches):
                is_yes_no = self.vocabulary.answers[name] == YES_NO
                found.append((self.key(name, place), then if is_yes_no else condition))
        found += zip(self.decision_keys, (b.condition for b in score.decisions), strict=True)
        return ((key, condition) for key, condition in found if condition)

    def key(self, name: str, branch: int | None = None) -> Key:
        """Where a name, or one of its cases, is defined."""
        score = self.score
        if name in (TOTAL, PROBABILITY):
            return ("points",) if name == TOTAL else (name,)
        if name in score.questions or name in score.settings:
            return "questions" if name in score.questions else "settings", name
        key: Key = ("calculated", name) if name in score.calculated else tuple(name.split("."))
        part = score.calculated.get(name) or score.points[name.removeprefix(POINTS)]
        return (*key, "cases", branch) if branch is not None and branch < len(part.cases) else key

    @property
    def decision_keys(self) -> list[Key]:
        score = self.score
        return [
            *(("rules", place) for place in range(len(score.rules))),
            *(("results", name) for name, result in score.results.items() if result.condition),
            ("results", score.mildest),
        ]

    def threshold(self, expression: Expression) -> Threshold | None:
        """A comparison of a name with a number or a setting, turned to put the name first."""
        if not isinstance(expression, Comparison):
            return None
        for operator, subject, limit in (
            (expression.operator, expression.left, expression.right),
            (MIRRORED[expression.operator], expression.right, expression.left),
        ):
            value = self.constant(limit)
            if (
                isinstance(subject, Variable)
                and self.constant(subject) is None
                and value is not None
            ):
                return Threshold(subject.name, operator, value)
        return None

    def constant(self, expression: Expression) -> Decimal | None:
        """The value of a number or a setting."""
        if isinstance(expression, Variable) and expression.name in self.score.settings:
            return self.score.settings[expression.name].value
        return expression.value if isinstance(expression, Constant) else None

    @cached_property
    def thresholds(self) -> Mapping[str, tuple[Threshold, ...]]:
        """The thresholds on each name, lowest first."""
        nodes = walk(*(condition for _, condition in self.conditions()))
        found: dict[str, set[Threshold]] = {name: set() for name in self.reads}
        for threshold in filter(None, map(self.threshold, nodes)):
            found[threshold.name].add(threshold)
        return {
            name: tuple(sorted(those, key=lambda t: (t.value, t.operator)))
            for name, those in found.items()
        }
