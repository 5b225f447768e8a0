"""Cases that cut across the factors: pairs, totals, and patients at random."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations, pairwise, product
from random import Random

from scoreform.cases.levels import any_value, levels_of
from scoreform.cases.patterns import Factor, Pattern
from scoreform.cases.space import Space, joined
from scoreform.expressions.numbers import Span
from scoreform.program.answers import Answer, Answers
from scoreform.program.nodes import Measurement
from scoreform.program.program import Program
from scoreform.reference.evaluator import Evaluator

RANDOM_CASES = 300

_MOST_TOTALS = 400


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


def with_every_pair(evaluator: Evaluator, space: Space, random: Random) -> Iterator[Answers]:
    """Every two answers to two questions, with both asked wherever the gates allow that."""
    levels = {name: levels_of(evaluator.program, name).coarse for name in evaluator.program.place}
    free = [name for factor in space.free for name in factor.questions]
    made = 0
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
                given[answer] |= 1 << made
                asked[answer] |= (answer[0] in on_the_way) << made
            made += 1
            yield case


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
