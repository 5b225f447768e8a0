"""Faults in a definition's numbers: what can never happen, and what must never happen."""

from collections.abc import Iterator
from itertools import pairwise
from random import Random

from scoreform.definition.checks import Fault
from scoreform.definition.document import Key
from scoreform.definition.scalars import InvalidValueError, plain
from scoreform.definition.schema import MeasurementSpec
from scoreform.expressions.intervals import Interval
from scoreform.expressions.nodes import POINTS, PROBABILITY, TOTAL, Expression, walk
from scoreform.program.bounds import Bounds, Box, Domain
from scoreform.program.program import Program

LARGEST_VALUE = 1e15
"""Beyond it a phone's arithmetic no longer holds even the units digit."""

_SHADOWED = "Check its condition and the order: the first that holds wins."
_SLACK = 1e-9
_TRIALS = 12


def faults_in_numbers(graph: Program) -> Iterator[Fault]:
    bounds = Bounds(graph)
    conditions = list(graph.conditions())
    faults = [fault for key, test in conditions for fault in _out_of_range(graph, key, test)]
    faults += (Fault(key, error.cause, error.fix) for key, error in bounds.faults)
    if not bounds.faults:
        faults += _unreachable(bounds)
        faults += _too_large(bounds)
        faults += _misbehaving_probability(bounds)
    # A threshold out of range also makes its case unreachable; the cause is enough.
    yield from {fault.key: fault for fault in reversed(faults)}.values()


def _out_of_range(graph: Program, key: Key, condition: Expression) -> Iterator[Fault]:
    for threshold in filter(None, map(graph.threshold, walk(condition))):
        name, _, value = threshold
        question = graph.score.questions.get(name)
        if isinstance(question, MeasurementSpec):
            if not question.range.low <= value <= question.range.high:
                limits = f"{question.range} {question.unit or ''}".strip()
                cause = f"The threshold {plain(value)} is outside the range of '{name}', {limits}."
                yield Fault(key, cause, "Write the threshold in that unit, or correct the range.")
        elif name == PROBABILITY and not 0 <= value <= 1:
            cause = f"A probability is never {plain(value)}."
            yield Fault(key, cause, "Write it as a number from 0 to 1: 40% is 0.4.")


def _unreachable(bounds: Bounds) -> Iterator[Fault]:
    graph, score = bounds.graph, bounds.graph.score
    key: Key = ("applies_if",)
    try:
        scored = bounds.where(score.applies_if, True, [{}]) if score.applies_if else [{}]
        if not scored:
            yield Fault(key, "This holds for nobody.", "Check the condition.")
            return
        for name, question in score.questions.items():
            key = ("questions", name, "ask_if")
            if question.ask_if and not bounds.where(question.ask_if, True, [{}]):
                yield Fault(key, "This holds for nobody.", "Check the condition.")
        yield from _unreachable_cases(bounds)
        walks = [bounds.reached(score.decisions, box) for box in scored]
        reached = set()
        for key, (condition, result) in zip(graph.decision_keys, score.decisions, strict=True):
            if [box for branches in walks for box in next(branches)[1]]:
                reached.add(result)
            elif condition or result not in reached:
                what = "rule" if key[0] == "rules" else "result"
                yield Fault(key, f"Nobody can reach this {what}.{_total_range(bounds)}", _SHADOWED)
    except InvalidValueError as error:
        yield Fault(key, error.cause, error.fix)


def _unreachable_cases(bounds: Bounds) -> Iterator[Fault]:
    graph = bounds.graph
    for name, branches in graph.branches.items():
        for place, (_, boxes) in enumerate(bounds.reached(branches, {})):
            key = graph.key(name, place)
            if not boxes and "cases" in key[2:]:
                yield Fault(key, "Nobody can reach this case.", _SHADOWED)
            elif not boxes and len(branches) == 2 and key == graph.key(name, 0):
                cause = f"This condition holds for {'everybody' if place else 'nobody'}."
                yield Fault(key, cause, "Check it against the ranges of what it reads.")


def _total_range(bounds: Bounds) -> str:
    if TOTAL not in bounds.domains:
        return ""
    low, high = bounds.of(TOTAL)
    return f" The total runs from {low:g} to {high:g}."


def _too_large(bounds: Bounds) -> Iterator[Fault]:
    for name, domain in bounds.domains.items():
        scores = name == TOTAL or name.startswith(POINTS)
        if scores and isinstance(domain, Interval) and max(map(abs, domain)) > LARGEST_VALUE:
            cause = f"This can exceed {LARGEST_VALUE:g}, which a phone cannot add up exactly."
            yield Fault(bounds.graph.key(name), cause, "Narrow the ranges, or scale it down.")
            return


def _misbehaving_probability(bounds: Bounds) -> Iterator[Fault]:
    """Tried along the totals, at the ends and at some inner values of whatever else it reads."""
    graph = bounds.graph
    if PROBABILITY not in bounds.domains:
        return
    reads_total = TOTAL in graph.behind([PROBABILITY])
    totals = _totals_to_try(bounds) if reads_total else [0.0]
    for others in _other_inputs(bounds):
        curve = [bounds.probability({**others, TOTAL: Interval(t, t)}).low for t in totals]
        steps = [after - before for before, after in pairwise(curve)]
        if stray := [value for value in curve if not -_SLACK <= value <= 1 + _SLACK]:
            cause = f"The probability can be {stray[0]:.3g}, which is outside 0 to 1."
            yield Fault((PROBABILITY,), cause, "Give a share, not a percentage, or use logistic().")
            return
        if steps and min(steps) < -_SLACK and max(steps) > _SLACK:
            cause = "The probability rises with the total in one place and falls in another."
            yield Fault((PROBABILITY,), cause, "Check the table, or pool neighbouring totals.")
            return


def _totals_to_try(bounds: Bounds) -> list[float]:
    totals = {end for stretch in bounds.totals(100) for end in stretch}
    if TOTAL not in bounds.values:
        low, high = bounds.of(TOTAL)
        limits = (float(threshold.value) for threshold in bounds.graph.thresholds[TOTAL])
        near = (limit + offset for limit in limits for offset in (-1e-6, 0, 1e-6))
        totals.update(total for total in near if low <= total <= high)
    return sorted(totals)


def _other_inputs(bounds: Bounds) -> Iterator[Box]:
    graph = bounds.graph
    between = (PROBABILITY, *graph.after_total)
    read = sorted({name for step in between for name in graph.reads[step]} - {TOTAL, *between})
    random = Random(0)

    def pick(domain: Domain, share: float) -> Domain:
        if isinstance(domain, frozenset):
            return frozenset([random.choice(sorted(domain))])
        value = domain.low + (domain.high - domain.low) * share
        return Interval(value, value)

    for trial in range(_TRIALS if read else 1):
        shares = [trial if trial < 2 else random.choice([0, 1, random.random()]) for _ in read]
        yield {n: pick(bounds.domains[n], share) for n, share in zip(read, shares, strict=True)}
