"""First-match lists, reworded so that each value falls on exactly one line."""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import combinations, groupby, pairwise

from scoreform.expressions.nodes import NEGATED, TOTAL
from scoreform.program.nodes import Given, Measurement
from scoreform.program.program import Program, Threshold
from scoreform.targets.paper.conditions import overlap, within
from scoreform.targets.paper.sheet import Answered, Test, Within, leaves


def item_bands(program: Program, tests: Sequence[Test]) -> list[tuple[Test | None, int]]:
    """Each line, with the place of its case. The place after the tests is that of the rest."""
    as_written: list[tuple[Test | None, int]] = [(t, at) for at, t in enumerate([*tests, None])]
    read = {leaf.name if isinstance(leaf, Answered | Within) else "" for leaf in leaves(*tests)}
    if len(read) != 1 or (name := read.pop()) not in program.questions:
        return as_written

    def case(value: Given) -> int:
        return next((at for at, test in enumerate(tests) if test.holds({name: value})), len(tests))

    lines: list[tuple[Test | None, int]] = []
    if isinstance(question := program.questions[name], Measurement):
        pieces = groupby(_pieces(name, question, tests), lambda piece: case(piece[1]))
        runs = [(at, next(run)[0]) for at, run in pieces]
        lowers = [None, *(start for _, start in runs[1:]), None]
        for (at, _), (lower, following) in zip(runs, pairwise(lowers), strict=True):
            band = Within(name, lower, _opposite(following) if following else None)
            is_closed = question.whole and len(band.limits) == 2
            lines.append((_in_steps(band, Decimal(1)) if is_closed else band, at))
    else:
        for at, answers in groupby(sorted(question.answers, key=case), case):
            lines.append((Answered(name, tuple(answers)), at))
    # Without an answer, the phone allows for every case, even one that no answer reaches.
    drops_a_case = len({at for _, at in lines}) <= len(tests)
    return as_written if len(lines) < 2 or (drops_a_case and name in program.uncertain) else lines


def _pieces(
    name: str, question: Measurement, tests: Sequence[Test]
) -> Iterator[tuple[Threshold, Decimal]]:
    """Each limit, and each stretch between two: where it starts, and a value in it."""
    low, high = question.range
    limits = (limit for leaf in leaves(*tests) for limit in getattr(leaf, "limits", ()))
    cuts = sorted({low, high, *(limit.value for limit in limits if low < limit.value < high)})
    for cut, following in pairwise([*cuts, high]):
        if not (question.whole and cut % 1):
            yield Threshold(name, ">=", cut), cut
        inside = Decimal(math.floor(cut) + 1) if question.whole else (cut + following) / 2
        if inside < following:
            yield Threshold(name, ">", cut), inside


def total_bands(tests: Sequence[Test], step: Decimal | None, from_zero: bool) -> list[Test | None]:
    """The tests, and one for the rest. Cut-offs at the end of the list become bands of totals."""
    earlier = list(tests)
    cutoffs: list[Threshold] = []
    while earlier and isinstance(last := earlier[-1], Within):
        if last.name != TOTAL or len(last.limits) > 1:
            break
        cutoffs[:0] = last.limits
        earlier.pop()
    rest, bands = Within(TOTAL, Threshold(TOTAL, ">=", Decimal(0)) if from_zero else None), []
    for cutoff in cutoffs:
        bands.append(_in_steps(overlap(rest, within(cutoff)), step))
        rest = overlap(rest, within(_opposite(cutoff)))
    return [*earlier, *bands, _in_steps(rest, step) if cutoffs else None]


def can_overlap(tests: Sequence[Test | None]) -> bool:
    """False only for bands of totals that are all apart."""
    bands = [test for test in tests if isinstance(test, Within) and test.name == TOTAL]
    shared = (overlap(a, b) for a, b in combinations(bands, 2))
    apart = (both.lower and both.upper and both.lower.value > both.upper.value for both in shared)
    return len(bands) < len(tests) or not all(apart)


def _opposite(limit: Threshold) -> Threshold:
    return limit._replace(operator=NEGATED[limit.operator])


def _in_steps(band: Within, step: Decimal | None) -> Within:
    """`2 to under 11` becomes `2 to 10`, if every value is a multiple of `step`."""
    lower, upper = band.lower, band.upper
    if step and lower and lower.operator == ">" and not lower.value % step:
        lower = Threshold(band.name, ">=", lower.value + step)
    if step and upper and upper.operator == "<" and not upper.value % step:
        upper = Threshold(band.name, "<=", upper.value - step)
    return Within(band.name, lower, upper)
