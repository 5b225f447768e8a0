"""First-match lists, reworded so that each value falls on exactly one line."""

import math
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import combinations, groupby, pairwise

from scoreform.expressions.nodes import NEGATED
from scoreform.program.nodes import Given, Measurement
from scoreform.program.program import Program, Threshold
from scoreform.targets.paper.sheet import Answered, Band, Test, Values, Within, leaves, within


def item_bands(program: Program, tests: Sequence[Test]) -> list[tuple[Test | None, int]]:
    """Each line, with the place of its case. The place after the tests is that of the rest."""
    as_written: list[tuple[Test | None, int]] = [(t, at) for at, t in enumerate([*tests, None])]
    read = {leaf.name if isinstance(leaf, Answered | Within) else "" for leaf in leaves(*tests)}
    if len(read) != 1 or (name := read.pop()) not in program.questions:
        return as_written

    lines: list[tuple[Test | None, int]] = [*bands_of(program, name, tests, {})]
    # Without an answer, the phone allows for every case, even one that no answer reaches.
    drops_a_case = len({at for _, at in lines}) <= len(tests)
    return as_written if len(lines) < 2 or (drops_a_case and name in program.uncertain) else lines


def bands_of(
    program: Program, name: str, tests: Sequence[Test], given: Values
) -> list[tuple[Band, int]]:
    """Each band of a question, with the place of the first test that it meets."""

    def case(value: Given) -> int:
        values = {**given, name: value}
        return next((at for at, test in enumerate(tests) if test.holds(values)), len(tests))

    if not isinstance(question := program.questions[name], Measurement):
        listed = groupby(sorted(question.answers, key=case), case)
        return [(Answered(name, tuple(answers)), at) for at, answers in listed]
    own = (leaf for leaf in leaves(*tests) if isinstance(leaf, Within) and leaf.name == name)
    cut = pieces(question, [limit.value for leaf in own for limit in leaf.limits])
    runs = [(at, next(run)[0]) for at, run in groupby(cut, lambda piece: case(piece[1]))]
    bands = bands_from(question, [start for _, start in runs])
    return [(band, at) for band, (at, _) in zip(bands, runs, strict=True)]


def bands_from(question: Measurement, starts: Sequence[Threshold]) -> Iterator[Within]:
    """Each runs up to the next. The first and the last are open at the end of the range."""
    first = starts[0] if len(starts) == 1 else None
    for lower, following in pairwise([first, *starts[1:], None]):
        upper = opposite_limit(following) if following else None
        yield as_counted(question, Within(question.name, lower, upper))


def as_counted(question: Measurement, band: Within) -> Within:
    """`4 to 9` for whole numbers, in place of `4 to under 10`."""
    return _in_steps(band, Decimal(1)) if question.whole and len(band.limits) == 2 else band


def pieces(question: Measurement, limits: Iterable[Decimal]) -> Iterator[tuple[Threshold, Decimal]]:
    """Each limit, and each stretch between two: where it starts, and a value in it."""
    name, (low, high) = question.name, question.range
    cuts = sorted({low, high, *(limit for limit in limits if low < limit < high)})
    for cut, following in pairwise([*cuts, high]):
        if not (question.whole and cut % 1):
            yield Threshold(name, ">=", cut), cut
        inside = Decimal(math.floor(cut) + 1) if question.whole else (cut + following) / 2
        if inside < following:
            yield Threshold(name, ">", cut), inside


def total_bands(
    total: str, tests: Sequence[Test], step: Decimal | None, from_zero: bool
) -> list[Test | None]:
    """The tests, and one for the rest. Cut-offs at the end of the list become bands of totals."""
    earlier = list(tests)
    cutoffs: list[Threshold] = []
    while earlier and isinstance(last := earlier[-1], Within):
        if last.name != total or len(last.limits) > 1:
            break
        cutoffs[:0] = last.limits
        earlier.pop()
    rest, bands = Within(total, Threshold(total, ">=", Decimal(0)) if from_zero else None), []
    for cutoff in cutoffs:
        bands.append(_in_steps(overlap(rest, within(cutoff)), step))
        rest = overlap(rest, within(opposite_limit(cutoff)))
    return [*earlier, *bands, _in_steps(rest, step) if cutoffs else None]


def can_overlap(total: str, tests: Sequence[Test | None]) -> bool:
    """False only for bands of totals that are all apart."""
    bands = [test for test in tests if isinstance(test, Within) and test.name == total]
    shared = (overlap(a, b) for a, b in combinations(bands, 2))
    apart = (both.lower and both.upper and both.lower.value > both.upper.value for both in shared)
    return len(bands) < len(tests) or not all(apart)


def overlap(a: Within, b: Within) -> Within:
    lowers, uppers = filter(None, (a.lower, b.lower)), filter(None, (a.upper, b.upper))
    return Within(
        a.name,
        max(lowers, key=lambda limit: (limit.value, limit.operator == ">"), default=None),
        min(uppers, key=lambda limit: (limit.value, limit.operator == "<="), default=None),
    )


def opposite_limit(limit: Threshold) -> Threshold:
    return limit._replace(operator=NEGATED[limit.operator])


def _in_steps(band: Within, step: Decimal | None) -> Within:
    """`2 to under 11` becomes `2 to 10`, if every value is a multiple of `step`."""
    lower, upper = band.lower, band.upper
    if step and lower and lower.operator == ">" and not lower.value % step:
        lower = Threshold(band.name, ">=", lower.value + step)
    if step and upper and upper.operator == "<" and not upper.value % step:
        upper = Threshold(band.name, "<=", upper.value - step)
    return Within(band.name, lower, upper)
