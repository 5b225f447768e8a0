"""The graph of a score's nodes, and what depends on what in it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from functools import cached_property
from graphlib import TopologicalSorter
from typing import NamedTuple, Self, TypeVar

from scoreform.expressions.nodes import (
    MIRRORED,
    NEGATED,
    And,
    Comparison,
    Constant,
    Expression,
    Not,
    Or,
    Variable,
    names,
    operands,
    walk,
)
from scoreform.program.about import About, RecordField, Screen
from scoreform.program.follow_up import FollowUp
from scoreform.program.graph import reachable
from scoreform.program.lookup import Lookup
from scoreform.program.media import Media
from scoreform.program.nodes import (
    Calculated,
    Check,
    Choice,
    Decision,
    FirstMatch,
    Item,
    Key,
    Measurement,
    Node,
    Probability,
    Question,
    Result,
    Setting,
    Sum,
)

N = TypeVar("N", bound=Node)
_MOST_BANDS = 30


class Gate(NamedTuple):
    """A place where the form may stop: `applies_if`, or a rule with `stop`."""

    stops_if: Expression
    after: int
    """How many questions come before it."""
    decision: str
    """Whose questions it ends. Those that another decision needs are still asked."""


class Threshold(NamedTuple):
    """`name operator value`, as some condition has it."""

    name: str
    operator: str
    value: Decimal


@dataclass(frozen=True)
class Program:
    """What a definition means. No shorthand of the YAML is left in it."""

    nodes: Mapping[str, Node]
    """By name. The questions are in the order in which they are asked."""
    about: About
    screens: Mapping[str, Screen] = field(default_factory=dict)
    record: Mapping[str, RecordField] = field(default_factory=dict)
    examples: tuple[Mapping[str, str], ...] = ()
    """The answers of the worked examples, as they were typed."""
    wordings: Mapping[Expression, str] = field(default_factory=dict)
    """The author's own words for some conditions. `{name}` stands for the limit on that name."""
    has_laboratory: bool = True
    """Whether a laboratory result can follow, and so has a form and a row on paper."""
    records_position: bool = False
    follow_up: FollowUp | None = None

    def with_nodes(self, nodes: Iterable[Node]) -> Self:
        """Another graph for the same score, such as a part of this one."""
        named = {node.name: node for node in nodes}
        return replace(self, nodes=named, screens={}, examples=(), follow_up=None)

    def of_kind(self, kind: type[N]) -> dict[str, N]:
        return {name: node for name, node in self.nodes.items() if isinstance(node, kind)}

    @cached_property
    def settings(self) -> Mapping[str, Setting]:
        return self.of_kind(Setting)

    @cached_property
    def questions(self) -> Mapping[str, Question]:
        return self.of_kind(Question)

    @cached_property
    def measurements(self) -> Mapping[str, Measurement]:
        return self.of_kind(Measurement)

    @cached_property
    def formulas(self) -> Mapping[str, FirstMatch]:
        """The calculated values, the items and the probabilities."""
        return self.of_kind(FirstMatch)

    @cached_property
    def calculated(self) -> Mapping[str, Calculated]:
        return self.of_kind(Calculated)

    @cached_property
    def items(self) -> Mapping[str, Item]:
        return self.of_kind(Item)

    @cached_property
    def lookups(self) -> Mapping[str, Lookup]:
        return self.of_kind(Lookup)

    @cached_property
    def checks(self) -> Mapping[str, Check]:
        return self.of_kind(Check)

    @cached_property
    def sums(self) -> Mapping[str, Sum]:
        return self.of_kind(Sum)

    @cached_property
    def decisions(self) -> Mapping[str, Decision]:
        return self.of_kind(Decision)

    @property
    def decision(self) -> Decision:
        """For code that takes one decision at a time."""
        (only,) = self.decisions.values()
        return only

    @property
    def result_names(self) -> list[str]:
        """Every decision's results, with `not_applicable` where it can be given."""
        return [d.result_name(own) for d in self.decisions.values() for own in d.answers]

    @property
    def draws(self) -> bool:
        """Whether some people are drawn at random, to be tested whatever their result."""
        return any(r.test_anyway for d in self.decisions.values() for r in d.results.values())

    @property
    def _illustrated(self) -> list[Node | Result]:
        results = (result for d in self.decisions.values() for result in d.results.values())
        return [*self.nodes.values(), *results]

    @cached_property
    def recordings(self) -> list[Mapping[str, Media]]:
        """The audio of each question, choice and result that has any, by language."""
        choices = (a for q in self.of_kind(Choice).values() for a in q.choice_audio.values())
        return [audio for audio in (*(n.audio for n in self._illustrated), *choices) if audio]

    @cached_property
    def media(self) -> Mapping[str, Media]:
        """Every file that goes with the form, by name."""
        found = [
            *(entry.choices_file for entry in self.record.values()),
            *(each.image for each in self._illustrated),
            *(image for q in self.of_kind(Choice).values() for image in q.images.values()),
            *(sound for audio in self.recordings for sound in audio.values()),
        ]
        return {media.name: media for media in found if media}

    def stem_of(self, question: str) -> str | None:
        """The title of its screen, if that may be the first words of the question."""
        screens = self.screens.values()
        return next((s.title for s in screens if s.stem and question in s.questions), None)

    def items_of(self, decision: Decision) -> list[Item]:
        listed = self.sums[decision.total].items if decision.total else ()
        return [self.items[name] for name in listed]

    @cached_property
    def reads(self) -> Mapping[str, tuple[str, ...]]:
        """The names that each node reads directly."""
        return {name: node.reads for name, node in self.nodes.items()}

    @cached_property
    def _dependencies(self) -> Mapping[str, frozenset[str]]:
        return _closure(self.reads)

    def dependencies(self, read: Iterable[str]) -> frozenset[str]:
        """These names, and all that they read at any remove. Raises `CycleError`."""
        return frozenset().union(*(self._dependencies[name] for name in read))

    def same_as(self, other: "Program") -> set[str]:
        """The nodes that the other has too, with no difference in anything that they read."""
        equal = {name for name, node in self.nodes.items() if node == other.nodes.get(name)}
        return {name for name in equal if self._dependencies[name] <= equal}

    @cached_property
    def used(self) -> frozenset[str]:
        """The names that some expression reads."""
        read = (r for name, r in self.reads.items() if name not in self.sums)
        return frozenset().union(*read, self.quoted)

    @cached_property
    def quoted(self) -> tuple[str, ...]:
        """The numbers that some action gives."""
        return tuple(dict.fromkeys(n for d in self.decisions.values() for n in d.quoted))

    def own_dependencies(self, read: Iterable[str]) -> set[str]:
        """Like `dependencies`, but without what lies behind a decision among them."""
        return reachable(read, lambda name: () if name in self.decisions else self.reads[name])

    @cached_property
    def owner(self) -> Mapping[str, str]:
        """The decision to which each decision, total, probability and item belongs."""
        return {
            name: d.name
            for d in self.decisions.values()
            for name in (d.name, d.total, d.probability, *(i.name for i in self.items_of(d)))
            if name
        }

    @cached_property
    def waits_for(self) -> Mapping[str, frozenset[str]]:
        """For each decision, the questions, checks and other decisions that its result needs."""
        found = {}
        for name, decision in self.decisions.items():
            read = self.own_dependencies(
                filter(None, [*decision.reads, decision.total, decision.probability])
            )
            asked = self.questions.keys() & (
                read if decision.prefix or len(self.decisions) > 1 else self.questions
            )
            checks = (c for c in self.checks if not asked.isdisjoint(self.dependencies([c])))
            found[name] = frozenset([*asked, *checks, *(read & self.decisions.keys())])
        return found

    @cached_property
    def askers(self) -> Mapping[str, tuple[str, ...]]:
        """For each question, the decisions for whose sake it is asked. With none, it always is."""
        needs = {
            name: self.waits_for[name] | self.own_dependencies(decision.quoted)
            for name, decision in self.decisions.items()
        }
        main = tuple(name for name, decision in self.decisions.items() if not decision.prefix)
        return {q: tuple(d for d in needs if q in needs[d]) or main for q in self.questions}

    @cached_property
    def _scored(self) -> frozenset[str]:
        return frozenset([*self.sums, *self.of_kind(Probability), *self.decisions])

    def waits_for_scoring(self, read: Iterable[str]) -> bool:
        """A total, a probability and a result exist only once every question has its answer."""
        return not self.dependencies(read).isdisjoint(self._scored)

    def questions_for(self, read: Iterable[str]) -> list[str]:
        """The questions among the dependencies of these names, in order."""
        dependencies = self.dependencies(read)
        return [name for name in self.questions if name in dependencies]

    def questions_needed(self, read: Iterable[str]) -> int:
        """How many questions the form must have passed before these names have their values."""
        known = self.dependencies(read)
        for decision in known & self.decisions.keys():
            waited = self.waits_for[decision]
            known |= self.dependencies(waited)
        return max((self.place[name] + 1 for name in known if name in self.place), default=0)

    @cached_property
    def place(self) -> Mapping[str, int]:
        """Each question's place in the form, from 0."""
        return {name: place for place, name in enumerate(self.questions)}

    @cached_property
    def order(self) -> tuple[str, ...]:
        """Every name after those that it needs, and as early among the questions as it can be."""
        needs = dict(self.reads)
        for name in self._scored:
            decision = self.decisions[self.owner[name]]
            stops = (read for _, reads in decision.stops for read in reads)
            early = (read for read in stops if self.owner.get(read) != decision.name)
            needs[name] = (*needs[name], *self.waits_for[decision.name], *early)
        before = _closure(needs)

        def when(name: str) -> tuple[int, bool, int, bool, bool, int]:
            own = before[name]
            asked = max((self.place[q] for q in own if q in self.place), default=-1)
            decided = sum(other in own for other in self.decisions if other != name)
            is_late = not own.isdisjoint(self._scored)
            return asked, name not in self.place, decided, is_late, name in self.decisions, len(own)

        return tuple(sorted(self.nodes, key=when))

    @cached_property
    def gates(self) -> tuple[Gate, ...]:
        """A gate stands after the questions that it and the rules before it read."""
        return tuple(
            Gate(stops_if, self.questions_needed(read), name)
            for name, decision in self.decisions.items()
            for stops_if, read in decision.stops
        )

    def steps_to(self, probability: Probability) -> tuple[str, ...]:
        """The calculated values between a probability and its total, in order."""
        between = self._dependencies[probability.name] & self.calculated.keys()
        return tuple(
            n for n in self.order if n in between and probability.total in self._dependencies[n]
        )

    @cached_property
    def uncertain(self) -> frozenset[str]:
        """The names that can be unknown, a range or undecided when every question is answered."""
        uncertain: set[str] = set()
        for name in self.order:
            node = self.nodes[name]
            read = names(*node.tests) if isinstance(node, Decision) else self.reads[name]
            may_be = not uncertain.isdisjoint(read)
            if isinstance(node, Question):
                may_be |= node.optional or bool(node.ask_if and node.if_not_asked is None)
            elif isinstance(node, Lookup):
                may_be |= not node.is_total
            may_be &= not (isinstance(node, Question | Item) and node.if_unknown is not None)
            if may_be or (isinstance(node, Measurement) and node.beyond):
                uncertain.add(name)
        return frozenset(uncertain)

    def conditions(self) -> Iterator[tuple[Key, Expression]]:
        """Every condition, with the place where it was written."""
        found: list[tuple[Key, Expression | None]] = []
        found += (((*d.key, "applies_if"), d.applies_if) for d in self.decisions.values())
        found += (((*q.key, "ask_if"), q.ask_if) for q in self.questions.values())
        found += ((check.key, check.require) for check in self.checks.values())
        for node in self.formulas.values():
            for place, (condition, then) in enumerate(node.branches):
                found.append((node.key_of(place), then if node.answers else condition))
        for decision in self.decisions.values():
            found += ((decision.key_of(place), test) for place, test in enumerate(decision.tests))
        return ((key, condition) for key, condition in found if condition)

    @cached_property
    def band_limits(self) -> list[Comparison]:
        """The limits of the tables' bands, unless an axis has so many that it is a curve."""
        axes = {axis: None for node in self.lookups.values() for axis in node.table.axes}
        banded = (a for a in axes if a.edges and not a.interpolated and len(a) <= _MOST_BANDS)
        return [limit for a in banded for place in range(len(a)) for limit in a.limits(place)]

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

    def limits_in(self, condition: Expression, holds: bool = True) -> Iterator[Threshold]:
        """Each threshold as it must be met, so that `not x >= 90` gives `x < 90`."""
        if found := self.threshold(condition):
            yield found if holds else found._replace(operator=NEGATED[found.operator])
        elif isinstance(condition, And | Or | Not):
            for part in operands(condition):
                yield from self.limits_in(part, holds != isinstance(condition, Not))

    def constant(self, expression: Expression) -> Decimal | None:
        """The value of a number or a setting."""
        if isinstance(expression, Variable) and expression.name in self.settings:
            return self.settings[expression.name].value
        return expression.value if isinstance(expression, Constant) else None

    @cached_property
    def thresholds(self) -> Mapping[str, tuple[Threshold, ...]]:
        """The thresholds on each name, lowest first."""
        nodes = walk(*(condition for _, condition in self.conditions()), *self.band_limits)
        found: dict[str, set[Threshold]] = {name: set() for name in self.reads}
        for threshold in filter(None, map(self.threshold, nodes)):
            found[threshold.name].add(threshold)
        return {
            name: tuple(sorted(those, key=lambda t: (t.value, t.operator)))
            for name, those in found.items()
        }


def _closure(reads: Mapping[str, Iterable[str]]) -> dict[str, frozenset[str]]:
    """Each name with all that it reads at any remove."""
    found: dict[str, frozenset[str]] = {}
    for name in TopologicalSorter(reads).static_order():
        found[name] = frozenset([name]).union(*(found[read] for read in reads[name]))
    return found
