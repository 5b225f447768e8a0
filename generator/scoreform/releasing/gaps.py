"""Bands that do not meet: 39.05 lies between 38.1 to 39.0 and 39.1 or more."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import groupby, pairwise
from math import floor
from typing import NamedTuple

from scoreform.definition.adaptations.applying import lineage
from scoreform.definition.checks import Fault
from scoreform.definition.loading import Definition
from scoreform.expressions.nodes import RELATIONS, And, Expression, Not, Or
from scoreform.expressions.numbers import LARGEST_NUMBER, Span, places, plain
from scoreform.program.answers import example_answers
from scoreform.program.display import has_fixed_values
from scoreform.program.nodes import Decision, FirstMatch, Key
from scoreform.program.program import Program
from scoreform.reference.evaluator import Evaluator


class _Band(NamedTuple):
    node: str
    key: Key
    condition: Expression


class _Stretch(NamedTuple):
    """One limit, or the values between two. Every threshold treats them alike."""

    span: Span
    claimed_by: list[_Band]
    """The bands that hold here if the other answers are right for them."""
    sure_of: list[_Band]
    """Those that hold whatever the other answers are."""

    def holds(self, value: Decimal) -> bool:
        low, high = self.span
        return low < value < high or low == value == high


class _Misfit(NamedTuple):
    """A gap, or a limit that two items share."""

    name: str
    stretches: Sequence[_Stretch]
    key: Key
    fault: str = "fits no band"

    @property
    def place(self) -> tuple[str, Span]:
        return self.name, _span(self.stretches)


def bands_that_do_not_meet(definition: Definition) -> Iterator[Fault]:
    """An example at such a value shows that the author means it."""
    program = definition.program
    misfits = {misfit.place: misfit for misfit in _misfits(program)}
    for earlier in lineage(definition) if misfits else ():
        for misfit in _with_examples(earlier.program):
            misfits.pop(misfit.place, None)
    for misfit in misfits.values():
        name, (low, high) = misfit.place
        values = f"between {plain(low)} and" if low < high else "of exactly"
        fix = "Move a limit, or change its < or <=, so that the bands meet."
        if name in program.measurements and low % 1 == 0 and high == low + 1:
            fix += " If it is always a whole number, give the question 'whole: yes'."
        fix += " If this is meant, add an example of it."
        yield Fault(misfit.key, f"A '{name}' {values} {plain(high)} {misfit.fault}.", fix)


def _with_examples(program: Program) -> Iterator[_Misfit]:
    outcomes = list(map(Evaluator(program).evaluate, example_answers(program)))
    for misfit in _misfits(program):
        values = (value for each in outcomes if (value := each.exact(misfit.name)) is not None)
        if any(stretch.holds(value) for value in values for stretch in misfit.stretches):
            yield misfit


def _misfits(program: Program) -> Iterator[_Misfit]:
    lists: list[Sequence[FirstMatch | Decision]] = [[node] for node in program.formulas.values()]
    for decision in program.decisions.values():
        lists += [decision], program.items_of(decision)  # Each item may be one band.
    for nodes in lists:
        for name, bands in _bands_in(program, nodes).items():
            if not has_fixed_values(program, name):
                stretches = list(_stretches(program, name, bands))
                yield from _slivers(program, name, stretches)
                yield from _wide_gaps(name, stretches)
                yield from _shared_limits(name, stretches)


def _bands_in(program: Program, nodes: Sequence[FirstMatch | Decision]) -> dict[str, list[_Band]]:
    """By the name that they compare with a limit."""
    bands: dict[str, list[_Band]] = {}
    for node in nodes:
        for place, (test, _) in enumerate(node.branches):
            if test:
                for name in dict.fromkeys(limit.name for limit in program.limits_in(test)):
                    bands.setdefault(name, []).append(_Band(node.name, node.key_of(place), test))
    return bands


def _stretches(program: Program, name: str, bands: list[_Band]) -> Iterator[_Stretch]:
    question = program.measurements.get(name)
    least, most = question.range if question else (-LARGEST_NUMBER, LARGEST_NUMBER)
    limits = (
        t.value for band in bands for t in program.limits_in(band.condition) if t.name == name
    )
    marks = sorted({least, most, *(limit for limit in limits if least < limit < most)})
    for low, high in pairwise(mark for mark in marks for _ in range(2)):
        has_whole_number = low % 1 == 0 if low == high else floor(low) + 1 < high
        if has_whole_number or not (question and question.whole):
            truths = [_truth(program, band.condition, name, (low + high) / 2) for band in bands]
            claimed = [band for band, (may, _) in zip(bands, truths, strict=True) if may]
            sure = [band for band, (_, must) in zip(bands, truths, strict=True) if must]
            yield _Stretch(Span(low, high), claimed, sure)


def _truth(
    program: Program, test: Expression, name: str, value: Decimal, wanted: bool = True
) -> tuple[bool | None, bool]:
    """Whether the test can hold at this value (None if it does not read it), and if it must."""
    if (limit := program.threshold(test)) and limit.name == name:
        holds = RELATIONS[limit.operator](value, limit.value) == wanted
        return holds, holds
    if isinstance(test, Not):
        return _truth(program, test.operand, name, value, not wanted)
    if not isinstance(test, And | Or):
        return None, False
    combined = all if isinstance(test, And) == wanted else any
    parts = [_truth(program, part, name, value, wanted) for part in test.operands]
    read = [may for may, _ in parts if may is not None]
    return combined(read) if read else None, combined(must for _, must in parts)


def _slivers(program: Program, name: str, stretches: list[_Stretch]) -> Iterator[_Misfit]:
    """One band ends and the next starts a step later. A band that spans both does not join them."""
    for below, at, above in zip(stretches, stretches[1:], stretches[2:], strict=False):
        ending = [band for band in below.claimed_by if band not in at.claimed_by]
        starting = [band for band in above.claimed_by if band not in at.claimed_by]
        if not (ending and starting) or _width([at]) > _step(program, name, at.span):
            continue
        is_filled = any(
            b not in below.claimed_by or b not in above.claimed_by for b in at.claimed_by
        )
        is_exception = ending == starting and not _width([at])  # As in `x != 7`.
        if not (is_filled or is_exception):
            yield _Misfit(name, [at], starting[0].key)


def _wide_gaps(name: str, stretches: list[_Stretch]) -> Iterator[_Misfit]:
    """The widest stretch that no band claims is the normal range."""
    runs = [list(run) for _, run in groupby(stretches, key=lambda each: bool(each.claimed_by))]
    widest = max((_width(run) for run in runs if not run[0].claimed_by), default=0)
    for (*_, below), run, (above, *_) in zip(runs, runs[1:], runs[2:], strict=False):
        if run[0].claimed_by or below.claimed_by[0] == above.claimed_by[0]:
            continue
        if below.sure_of and above.sure_of and _width(run) < widest:
            yield _Misfit(name, run, above.claimed_by[0].key)


def _shared_limits(name: str, stretches: list[_Stretch]) -> Iterator[_Misfit]:
    """In one list the first band wins, but the points of two items add up."""
    for below, at, above in zip(stretches, stretches[1:], stretches[2:], strict=False):
        lower, here, upper = ({band.node for band in each.sure_of} for each in (below, at, above))
        if not _width([at]) and (here & lower) - upper and (here & upper) - lower:
            yield _Misfit(name, [at], at.sure_of[-1].key, "earns the points of two items")


def _span(run: Sequence[_Stretch]) -> Span:
    return Span(run[0].span.low, run[-1].span.high)


def _width(run: Sequence[_Stretch]) -> Decimal:
    low, high = _span(run)
    return high - low


def _step(program: Program, name: str, span: Span) -> Decimal:
    """The precision that it is recorded to or, if none is given, that the limits have."""
    question = program.measurements.get(name)
    decimals = question.decimals if question else None
    return Decimal(1).scaleb(-(max(map(places, span)) if decimals is None else decimals))
