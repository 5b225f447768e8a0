"""Cases that cut across the factors: pairs, totals, branches, and patients at random."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations, pairwise, product
from random import Random
from typing import NamedTuple

from scoreform.cases.levels import any_value, levels_of
from scoreform.cases.patterns import Factor, Pattern, truth_of
from scoreform.cases.space import Space, joined
from scoreform.expressions.nodes import Expression, names
from scoreform.expressions.numbers import Span
from scoreform.program.answers import Answer, Answers
from scoreform.program.bounds import Bounds, Box
from scoreform.program.nodes import Measurement
from scoreform.program.program import Program
from scoreform.reference.evaluator import Evaluator

RANDOM_CASES = 300

_MOST_TOTALS = 400
_FRESH_STARTS, _REDRAWS = 20, 12


def at_random(program: Program, space: Space, random: Random) -> list[Answers]:
    """Mostly with one unknown or none, as real patients are, since one can hide everything else."""
    optional = [name for name, question in program.questions.items() if question.optional]
    cases = []
    for place in range(RANDOM_CASES):
        case = _fully_answered(program, space, random) if place % 4 else space.draw(random)
        cases.append(
            {**case, random.choice(optional): None} if optional and place % 4 == 1 else case
        )
    return list({frozenset(case.items()): case for case in cases}.values())


def _fully_answered(program: Program, space: Space, random: Random) -> Answers:
    case = dict(space.draw(random))
    for name in (name for factor in space.free for name in factor.questions):
        question = program.questions[name]
        if isinstance(question, Measurement):
            case[name] = any_value(question, random)
        elif case[name] is None:
            case[name] = random.choice(question.answers)
    return case


def with_every_pair(evaluator: Evaluator, space: Space, random: Random) -> list[Answers]:
    """Every two answers to two questions, with both asked wherever the gates allow that."""
    levels = {name: levels_of(evaluator.program, name).coarse for name in evaluator.program.place}
    free = [name for factor in space.free for name in factor.questions]
    cases: list[Answers] = []
    # For each answer, the cases that give it and those that also ask for it, as bits.
    given: dict[tuple[str, Answer], int] = {(n, a): 0 for n in levels for a in levels[n]}
    asked = dict(given)
    for one, other in combinations(given, 2):
        if one[0] == other[0] or asked[one] & asked[other]:
            continue
        drawn = {name: random.choice(levels[name]) for name in free}
        case = {**space.draw(random), **drawn, **dict([one, other])}
        on_the_way = evaluator.evaluate(case).asked
        if (one[0] in on_the_way and other[0] in on_the_way) or not given[one] & given[other]:
            for answer in given.keys() & case.items():
                given[answer] |= 1 << len(cases)
                asked[answer] |= (answer[0] in on_the_way) << len(cases)
            cases.append(case)
    return cases


def at_each_total(evaluator: Evaluator, space: Space) -> Iterator[Answers]:
    """Each exact total, each lowest and each highest. Of many, those where the result changes."""
    if not evaluator.program.items:
        return
    for opening, end in product(space.openings[:2], ("exact", "low", "high")):
        by_total: dict[Decimal, list[Answers]] = {Decimal(0): [opening]}
        for factor in space.free:
            options = {_adds(factor, pattern, end): pattern for pattern in factor.patterns[::-1]}
            by_total = {
                total + adds: [*parts, pattern.answers]
                for total, parts in by_total.items()
                for adds, pattern in options.items()
                if adds is not None
            }
            kept = sorted(by_total)[:: 1 + len(by_total) // _MOST_TOTALS]
            by_total = {total: by_total[total] for total in kept}
        cases = [joined(parts) for parts in by_total.values()]
        if len(cases) <= _MOST_TOTALS // 4:
            yield from cases
            continue
        results = [(case, evaluator.evaluate(case).verdict.possible) for case in cases]
        for (below, before), (above, after) in pairwise(results):
            if before != after:
                yield from (below, above)


def _adds(factor: Factor, pattern: Pattern, end: str) -> Decimal | None:
    total = Decimal(0)
    for item in factor.items:
        points = pattern.values[item]
        if isinstance(points, Span) and end != "exact":
            points = getattr(points, end)
        if not isinstance(points, Decimal):
            return None
        total += points
    return total


class _Test(NamedTuple):
    condition: Expression | None
    questions: set[str]


def down_each_branch(
    evaluator: Evaluator, factors: list[Factor], random: Random
) -> Iterator[tuple[set[str], Answers]]:
    """Someone for each rule and result, with the questions that its condition reads."""
    program, bounds = evaluator.program, Bounds(evaluator.program)
    branches = program.decision.branches
    tests = [_Test(test, {*program.questions_for(names(test))}) for test, _ in branches]
    for place, (_, boxes) in enumerate(bounds.reached(branches, {})):
        narrowed = [{n: d for n, d in box.items() if d != bounds.domains[n]} for box in boxes]
        if boxes and (case := _reaching(evaluator, factors, narrowed, tests, place, random)):
            yield tests[place].questions, case


def _reaching(
    evaluator: Evaluator,
    factors: list[Factor],
    boxes: list[Box],
    tests: list[_Test],
    place: int,
    random: Random,
) -> Answers | None:
    """Someone for whom this test is the first to hold. If it can be, its rivals all fail.

    Hardly anyone drawn at random gets past fifty rules. So only the answers that stand in the way
    are drawn again.
    """
    own, found = tests[place], None
    later = (t for t in tests[place + 1 :] if t.condition and t.questions.isdisjoint(own.questions))
    rivals = [*tests[:place], *later]
    for _ in range(_FRESH_STARTS):
        box = random.choice(boxes)
        again = fitting = [[p for p in f.patterns if _fits(p, box)] or f.patterns for f in factors]
        case: Answers = {}
        for _ in range(_REDRAWS):
            case = joined([case, *(random.choice(patterns).answers for patterns in again)])
            outcome = evaluator.evaluate(case)
            holds, *others = (
                truth_of(evaluator, t.condition, outcome.values) for t in (own, *rivals)
            )
            wrong = [test for test, truth in zip(rivals, others, strict=True) if truth is not False]
            if not outcome.verdict.possible:
                again = fitting
                continue
            if holds and not wrong:
                return case
            if holds and not any(others[:place]):
                found = case
            blocking = set(() if holds else own.questions).union(*(t.questions for t in wrong))
            again = [each for each in fitting if not blocking.isdisjoint(each[0].answers)]
    return found


def _fits(pattern: Pattern, box: Box) -> bool:
    for name, domain in box.items():
        value = pattern.values[name]
        if isinstance(domain, frozenset):
            if value not in domain and (value is not None or name in pattern.answers):
                return False
        elif isinstance(value, Decimal) and not domain.low <= float(value) <= domain.high:
            return False
    return True
