"""Every kind of patient that either of two scores can tell apart, put to both.

The cross-test's factors supply the answers. Factors that only add points are pooled by what they
add to the two totals, so that a score of many items is still counted exactly.
"""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import lru_cache
from itertools import accumulate, islice, product
from math import prod
from operator import add
from random import Random
from types import NoneType
from typing import NamedTuple

from scoreform.adapting.doses import keys_of_changed_rows
from scoreform.adapting.joint import Graph, joint_factors, joint_program
from scoreform.cases.levels import any_value
from scoreform.cases.patterns import (
    Factor,
    is_continuous,
    view,
    watched_in,
)
from scoreform.cases.space import joined
from scoreform.expressions.nodes import Expression, Variable, names
from scoreform.program.answers import Answer, Answers
from scoreform.program.lookup import KeyAxis
from scoreform.program.nodes import Given, Measurement, Question
from scoreform.program.program import Program
from scoreform.reference.evaluator import Evaluator, Outcome

MOST_CASES = 30_000
"""That are put to both scores for an exact count. Beyond it a sample is taken."""
MOST_ANSWERS = 600_000
"""In all those cases together, since the work grows with the number of questions too."""
SAMPLE = 2_000
MOST_WITNESSES = 6
"""Kept of the patterns that share a pool."""
_MOST_KEPT = 4
"""Of the decisions last compared, whose cases are kept for the next edit on the local page."""


class Compared(NamedTuple):
    """Patterns that are known to fare alike, under each score."""

    before: Outcome
    after: Outcome
    patterns: int
    fully_answered: bool
    witnesses: Sequence[Answers]


@dataclass(frozen=True)
class _Option:
    """One pattern of a part or, in a pool, all those that add the same points."""

    witnesses: list[tuple[Answers, ...]]
    """Each in pieces, which the options of a pool share to save memory."""
    patterns: int = 1
    sums: tuple[Decimal, ...] = ()
    """All that the totals of one score can see of it, then those of the other."""
    fully_answered: bool = True


_ALONE = _Option([()])
"""What a pool holds before anything is added, and for someone who is never asked its questions."""


@dataclass(frozen=True)
class _Part:
    """Questions that are scored together, with an option for each of their patterns."""

    questions: tuple[str, ...]
    options: list[_Option] = field(hash=False)
    only_adds: bool = False
    is_continuous: bool = False
    may_be_refused: bool = False


class _Base(Evaluator):
    """The earlier score's. It keeps its outcomes, since most edits leave the cases the same."""

    def __init__(self, program: Program) -> None:
        super().__init__(program)
        evaluate, most = super().evaluate, min(2 * SAMPLE, _most_cases(program))
        self._outcome = lru_cache(most)(lambda **answers: evaluate(answers))

    def evaluate(self, answers: Answers) -> Outcome:
        return self._outcome(**answers)


@lru_cache(maxsize=_MOST_KEPT)
def _base(graph: Graph) -> Evaluator:
    return _Base(graph.program)


def _most_cases(program: Program) -> int:
    return min(MOST_CASES, MOST_ANSWERS // len(program.questions))


class _Side:
    """One of the two scores."""

    def __init__(self, program: Program, evaluator: Evaluator, joint: Program) -> None:
        self.program, self.evaluator = program, evaluator
        self.watched = [(seen, program.dependencies(names(seen))) for seen in watched_in(program)]
        self.last_gate = max((gate.after for gate in program.gates), default=0)
        self.narrower = {
            name: question
            for name, question in program.questions.items()
            if _limits(question) != _limits(joint.questions[name])
        }

    def accepted(self, answers: Answers) -> Answers:
        """An answer that its form would refuse is left out, so that there is no result."""
        refused = [
            n for n, q in self.narrower.items() if n in answers and not _takes(q, answers[n])
        ]
        return {n: a for n, a in answers.items() if n not in refused} if refused else answers

    def watching(self, questions: Sequence[str]) -> list[Expression]:
        return [seen for seen, behind in self.watched if not behind.isdisjoint(questions)]

    def cut_down_to(self, questions: Sequence[str], watched: list[Expression]) -> Program:
        """Only what these questions feed, asked whatever came before."""
        program = self.program
        own = [name for name in questions if name in program.questions]
        read = program.dependencies([*own, *names(*watched), *self.checks_on(questions)])
        return program.with_nodes(node for name, node in program.nodes.items() if name in read)

    def checks_on(self, questions: Sequence[str]) -> list[str]:
        program = self.program
        return [c for c in program.checks if not program.dependencies([c]).isdisjoint(questions)]

    def added(self, items: Sequence[str], outcome: Outcome) -> Iterator[Decimal]:
        """The least and the most that they add to each total.

        Prorated items are summed apart, with how many are missing and what the others come to.
        """
        for total in self.program.sums.values():
            own = [name for name in items if name in total.items]
            averaged = [name for name in own if total.prorated and name in total.prorated.items]
            for group in [name for name in own if name not in averaged], averaged:
                spans = [span for name in group if (span := outcome.span(name))]
                yield from (sum((span[end] for span in spans), Decimal(0)) for end in (0, 1))
            known = [points for name in averaged if (points := outcome.exact(name)) is not None]
            yield from (Decimal(len(averaged) - len(known)), sum(known, Decimal(0)))

    def only_adds(self, questions: Sequence[str]) -> bool:
        place = self.program.place
        if self.program.gates and len(self.program.decisions) > 1:
            return False  # A pool is asked whole or not at all, and a gate stops one decision.
        after_gates = all(place.get(name, self.last_gate) >= self.last_gate for name in questions)
        return after_gates and all(
            isinstance(seen, Variable)
            and seen.name in self.program.items
            and seen.name not in self.program.used
            for seen in self.watching(questions)
        )


def _keys_of_curves(program: Program) -> list[str]:
    """The questions behind the tables whose rows no list of patterns would all visit."""
    banded = {*program.band_limits}

    def is_curve(axis: KeyAxis) -> bool:
        limits = (limit for place in range(len(axis)) for limit in axis.limits(place))
        return bool(axis.edges) and (axis.interpolated or not banded.issuperset(limits))

    return program.questions_for(
        name
        for name, column in program.lookups.items()
        if program.waits_for_scoring([name]) or any(map(is_curve, column.table.axes))
    )


def _limits(question: Question) -> Hashable:
    if isinstance(question, Measurement):
        return question.optional, question.range, frozenset(question.beyond)
    return question.optional, frozenset(question.answers)


def _takes(question: Question, answer: Answer) -> bool:
    if answer is None:
        return question.optional
    if isinstance(question, Measurement):
        if isinstance(answer, str):
            return answer in question.beyond
        return isinstance(answer, Decimal) and question.range.low <= answer <= question.range.high
    return answer in question.answers


class Patterns:
    def __init__(self, before: Program, after: Program) -> None:
        self.joint = joint_program(before, after)
        base = _base(Graph.of(before))
        edited = Evaluator(after, like=base)
        self.sides = _Side(before, base, self.joint), _Side(after, edited, self.joint)
        factors = list(joint_factors(self.joint))
        self.curves = {*_keys_of_curves(before), *_keys_of_curves(after)}
        self.parts = [self._part(factor) for factor in factors]
        self.digits = self._digits()
        self.is_sample = self.digits is None or not all(factor.complete for factor in factors)

    def compared(self) -> Iterator[Compared]:
        seen = set()
        for answers, before, after, pool in self._all() if self.digits else self._sample():
            if before.contradicted and after.contradicted:
                continue
            asked = {*before.asked, *after.asked}
            given = {name: answer for name, answer in answers.items() if name in asked}
            if (key := (*given, *given.values())) not in seen:
                seen.add(key)
                alike = [joined([answers, *pieces]) for pieces in pool.witnesses]
                is_full = NoneType not in map(type, given.values())
                yield Compared(before, after, pool.patterns, is_full, alike)

    def _part(self, factor: Factor) -> _Part:
        """The factor's answers, one for each way in which the two scores together see them."""
        questions = factor.questions
        watching = [side.watching(questions) for side in self.sides]
        continuous = any(map(is_continuous, (side.program for side in self.sides), watching))
        continuous |= not self.curves.isdisjoint(questions)
        refusable = any(s.narrower.keys() & questions or s.checks_on(questions) for s in self.sides)
        only_adds = not (continuous or refusable) and all(
            s.only_adds(questions) for s in self.sides
        )
        old, new = map(_Side.cut_down_to, self.sides, [questions] * 2, watching)
        first = Evaluator(old, like=self.sides[0].evaluator)
        evaluators = first, first if old.nodes == new.nodes else Evaluator(new, like=first)
        options: dict[Hashable, _Option] = {}
        reads = [names(*watched) for watched in watching]
        looking = list(zip(self.sides, watching, reads, evaluators, strict=True))
        variants = (answers for pattern in factor.patterns for answers in pattern.variants)
        for answers in sorted(variants, key=lambda answers: None in answers.values()):
            views: list[Hashable] = []
            sums: list[Decimal] = []
            was, now = (side.accepted(answers) for side in self.sides)
            before = first.evaluate(was)
            is_alike = evaluators[1] is first and was == now  # As most parts are.
            outcomes = before, before if is_alike else evaluators[1].evaluate(now)
            for (side, watched, read, evaluator), outcome in zip(looking, outcomes, strict=True):
                views += (view(evaluator, seen, outcome.values) for seen in watched)
                own = {*questions, *read}
                views += (
                    frozenset(own.intersection(n)) for n in (outcome.assumed, outcome.unanswered)
                )
                views.append(bool(outcome.contradicted))
                sums += side.added(read, outcome) if only_adds else ()
            option = _Option([(answers,)], 1, tuple(sums), None not in answers.values())
            options.setdefault(tuple(views), option)
        return _Part(questions, list(options.values()), only_adds, continuous, refusable)

    def _digits(self) -> list[_Part] | None:
        """The parts that steer, then those that only add, as one. None if they are too many."""
        if any(part.is_continuous for part in self.parts):
            return None
        steering = [part for part in self.parts if not part.only_adds]
        room = _most_cases(self.joint) // prod(len(part.options) for part in steering)
        pool = _pool_of(tuple(part for part in self.parts if part.only_adds), room)
        return [*steering, pool] if pool else None

    def outcomes(self, answers: Answers) -> tuple[Outcome, Outcome]:
        before, after = (side.evaluator.evaluate(side.accepted(answers)) for side in self.sides)
        return before, after

    def _all(self) -> Iterator[tuple[Answers, Outcome, Outcome, _Option]]:
        """As an odometer turns, skipping the parts that neither form gets to."""
        assert self.digits
        turned = [0] * len(self.digits)
        while True:
            options = [part.options[n] for part, n in zip(self.digits, turned, strict=True)]
            answers = joined([piece for option in options for piece in option.witnesses[0]])
            before, after = self.outcomes(answers)
            asked = {*before.asked, *after.asked}
            reached = (n for n, part in enumerate(self.digits) if asked & {*part.questions})
            place = max(reached, default=0)
            yield answers, before, after, options[-1] if place == len(turned) - 1 else _ALONE
            while place >= 0 and turned[place] + 1 == len(self.digits[place].options):
                place -= 1
            if place < 0:
                return
            turned[place:] = [turned[place] + 1, *[0] * (len(turned) - place - 1)]

    def _sample(self) -> Iterator[tuple[Answers, Outcome, Outcome, _Option]]:
        before, after = (side.program for side in self.sides)
        population = _Population(
            self.parts,
            self.joint.questions,
            self.curves,
            rows=list(keys_of_changed_rows(before, after)),
            is_chained=len(before.decisions) > 1 or len(after.decisions) > 1,
        )
        return ((answers, *self.outcomes(answers), _ALONE) for answers in _drawn(population))


@dataclass(frozen=True)
class _Population:
    """All that a sample rests on. An edit of a cut-off leaves it as it was."""

    parts: list[_Part] = field(hash=False)
    questions: Mapping[str, Question] = field(hash=False)
    curves: set[str] = field(hash=False)
    rows: list[dict[str, Given]] = field(hash=False)
    is_chained: bool


@lru_cache(maxsize=_MOST_KEPT)
def _drawn(population: _Population) -> list[Answers]:
    """Half are fully answered, which chance alone would seldom give."""
    parts, questions, rows = population.parts, population.questions, population.rows
    random, share_varied = Random(0), 5 / len(parts)
    full = [[option for option in part.options if option.fully_answered] for part in parts]
    sample: list[Answers] = []
    for number in range(SAMPLE):
        answers: dict[str, Answer] = {}
        for part, own in zip(parts, full, strict=True):
            options = part.options if number % 2 else own
            # With many danger signs, chance alone would never get past them.
            is_plain = population.is_chained and number % 4 > 1 and random.random() > share_varied
            answers |= joined((options[0] if is_plain else random.choice(options)).witnesses[0])
            for name in part.questions if part.is_continuous else ():
                question = questions[name]
                if isinstance(question, Measurement) and answers[name] is not None:
                    answers[name] = any_value(question, random)
                elif name in population.curves and answers[name] is not None:
                    answers[name] = random.choice(question.answers)
        # Chance alone would seldom land on the few rows of a long table that differ.
        for name, key in random.choice(rows).items() if rows and number % 3 == 0 else ():
            if name in answers and _takes(questions[name], key):
                answers[name] = key
        sample.append(answers)
    return sample


@lru_cache(maxsize=_MOST_KEPT)
def _pool_of(parts: tuple[_Part, ...], room: int) -> _Part | None:
    """None if it has more than `room` options."""
    for pool in accumulate(parts, _pooled, initial=_Part((), [_ALONE])):
        if len(pool.options) > room:
            return None
    return pool


def _pooled(pool: _Part, part: _Part) -> _Part:
    alike: dict[tuple[tuple[Decimal, ...], bool], list[tuple[_Option, _Option]]] = {}
    for so_far, option in product(pool.options, part.options):
        sums = tuple(map(add, so_far.sums, option.sums)) if so_far.sums else option.sums
        is_full = so_far.fully_answered and option.fully_answered
        alike.setdefault((sums, is_full), []).append((so_far, option))
    options = []
    for (sums, is_full), pairs in alike.items():
        witnesses = (w + option.witnesses[0] for so_far, option in pairs for w in so_far.witnesses)
        patterns = sum(so_far.patterns for so_far, _ in pairs)
        options.append(_Option(list(islice(witnesses, MOST_WITNESSES)), patterns, sums, is_full))
    return _Part((*pool.questions, *part.questions), options)
