"""Faults in a definition's numbers: what can never happen, and what must never happen."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise
from random import Random

from scoreform.definition.checks import Fault
from scoreform.expressions.intervals import Interval
from scoreform.expressions.nodes import Expression, walk
from scoreform.expressions.numbers import plain
from scoreform.program.bounds import Bounds, Box, Domain
from scoreform.program.display import display_of, figure, numbers_listed
from scoreform.program.lookup import Lookup
from scoreform.program.nodes import Calculated, Decision, Item, Key, Probability, Sum
from scoreform.program.program import Program
from scoreform.system.errors import InvalidValueError

LARGEST_VALUE = 1e15
"""Beyond it a phone's arithmetic no longer holds even the units digit."""

_SHADOWED = "Check its condition and the order: the first that holds wins."
_SLACK = 1e-9
_TRIALS = 12


def faults_in_numbers(program: Program) -> Iterator[Fault]:
    bounds = Bounds(program)
    conditions = list(program.conditions())
    faults = [fault for key, test in conditions for fault in _out_of_range(program, key, test)]
    faults += (Fault(key, error.cause, error.fix) for key, error in bounds.faults)
    if not bounds.faults:
        for decision in program.decisions.values():
            faults += _unreachable(bounds, decision)
        faults += _too_large(bounds)
        faults += _amounts_lost_in_rounding(bounds)
        for probability in program.of_kind(Probability).values():
            faults += _misbehaving_probability(bounds, probability)
    # A threshold out of range also makes its case unreachable; the cause is enough.
    yield from {fault.key: fault for fault in reversed(faults)}.values()


def _out_of_range(program: Program, key: Key, condition: Expression) -> Iterator[Fault]:
    for threshold in filter(None, map(program.threshold, walk(condition))):
        name, _, value = threshold
        question = program.measurements.get(name)
        if question:
            if not question.range.low <= value <= question.range.high:
                limits = f"{question.range} {question.unit or ''}".strip()
                cause = f"The threshold {plain(value)} is outside the range of '{name}', {limits}."
                yield Fault(key, cause, "Write the threshold in that unit, or correct the range.")
        elif isinstance(program.nodes[name], Probability) and not 0 <= value <= 1:
            cause = f"A probability is never {plain(value)}."
            yield Fault(key, cause, "Write it as a number from 0 to 1: 40% is 0.4.")


def _unreachable(bounds: Bounds, decision: Decision) -> Iterator[Fault]:
    applies_if = decision.applies_if
    key: Key = (*decision.key, "applies_if")
    try:
        scored = bounds.where(applies_if, True, [{}]) if applies_if else [{}]
        if not scored:
            yield Fault(key, "This holds for nobody.", "Check the condition.")
            return
        for question in bounds.program.questions.values():
            key = (*question.key, "ask_if")
            if question.ask_if and not bounds.where(question.ask_if, True, [{}]):
                yield Fault(key, "This holds for nobody.", "Check the condition.")
        for check in bounds.program.checks.values():
            key = check.key
            if not bounds.where(check.require, True, [{}]):
                yield Fault(key, "No answers can pass this check.", "Write what must be true.")
        yield from _unreachable_cases(bounds)
        walks = [bounds.reached(decision.branches, box) for box in scored]
        reached = set()
        for place, (condition, result) in enumerate(decision.branches):
            key = decision.key_of(place)
            if [box for branches in walks for box in next(branches)[1]]:
                reached.add(result)
            elif condition or result not in reached:
                what = "rule" if place < len(decision.rules) else "result"
                cause = f"Nobody can reach this {what}.{_why_not(bounds, decision, place, scored)}"
                yield Fault(key, cause, _SHADOWED)
    except InvalidValueError as error:
        yield Fault(key, error.cause, error.fix)


def _unreachable_cases(bounds: Bounds) -> Iterator[Fault]:
    for node in bounds.program.formulas.values():
        for place, (_, boxes) in enumerate(bounds.reached(node.branches, {})):
            key = node.key_of(place)
            if not boxes and place < node.written_cases:
                yield Fault(key, "Nobody can reach this case.", _SHADOWED)
            elif not boxes and len(node.branches) == 2 and not node.written_cases:
                cause = f"This condition holds for {'everybody' if place else 'nobody'}."
                yield Fault(key, cause, "Check it against the ranges of what it reads.")


def _why_not(bounds: Bounds, decision: Decision, place: int, scored: list[Box]) -> str:
    condition = decision.branches[place].condition
    meeting = bounds.where(condition, True, scored) if condition else scored
    walks = (bounds.reached(decision.branches[:place], box) for box in meeting)
    earlier = {decision.results[then].label: None for w in walks for then, boxes in w if boxes}
    if not earlier:
        return _total_range(bounds, decision)
    return f" Everyone whom it fits gets {' or '.join(f'“{label}”' for label in earlier)} first."


def _total_range(bounds: Bounds, decision: Decision) -> str:
    if not decision.total:
        return ""
    low, high = bounds.of(decision.total)
    return f" The total runs from {low:g} to {high:g}."


def _too_large(bounds: Bounds) -> Iterator[Fault]:
    for name, domain in bounds.domains.items():
        scores = isinstance(node := bounds.program.nodes[name], Sum | Item)
        if scores and isinstance(domain, Interval) and max(map(abs, domain)) > LARGEST_VALUE:
            cause = f"This can exceed {LARGEST_VALUE:g}, which a phone cannot add up exactly."
            yield Fault(node.key, cause, "Narrow the ranges, or scale it down.")
            return


def _amounts_lost_in_rounding(bounds: Bounds) -> Iterator[Fault]:
    program = bounds.program
    for name in program.quoted:
        node, display = program.nodes[name], display_of(program, name)
        if display is None or display.percent or not isinstance(node, Calculated | Lookup):
            continue
        changed = [n for n in numbers_listed(program, name) if display.rounded(n) != n]
        least = Decimal(f"{bounds.of(name).low:.3g}")
        changed += [least] * (least > 0 and not display.rounded(least))
        if changed:
            cause = f"An action would give {plain(changed[0])} as {figure(changed[0], display)}."
            yield Fault(node.key, cause, "Raise 'decimals', or use a smaller unit.")


def _misbehaving_probability(bounds: Bounds, node: Probability) -> Iterator[Fault]:
    """Tried along the totals, at the ends and at some inner values of whatever else it reads."""
    totals: list[Box] = [{}]
    if node.total and node.total in bounds.program.dependencies([node.name]):
        totals = [{node.total: Interval(t, t)} for t in _totals_to_try(bounds, node.total)]
    for others in _other_inputs(bounds, node):
        curve = [bounds.probability(node, {**others, **total}).low for total in totals]
        steps = [after - before for before, after in pairwise(curve)]
        if stray := [value for value in curve if not -_SLACK <= value <= 1 + _SLACK]:
            cause = f"The probability can be {stray[0]:.3g}, which is outside 0 to 1."
            yield Fault(node.key, cause, "Give a share, not a percentage, or use logistic().")
            return
        if steps and min(steps) < -_SLACK and max(steps) > _SLACK:
            cause = "The probability rises with the total in one place and falls in another."
            yield Fault(node.key, cause, "Check the table, or pool neighbouring totals.")
            return


def _totals_to_try(bounds: Bounds, name: str) -> list[float]:
    totals = {end for stretch in bounds.totals(name, 100) for end in stretch}
    if name not in bounds.values:
        low, high = bounds.of(name)
        limits = (float(threshold.value) for threshold in bounds.program.thresholds[name])
        near = (limit + offset for limit in limits for offset in (-1e-6, 0, 1e-6))
        totals.update(total for total in near if low <= total <= high)
    return sorted(totals)


def _other_inputs(bounds: Bounds, node: Probability) -> Iterator[Box]:
    program = bounds.program
    between = (node.name, *program.steps_to(node))
    read = sorted(
        {name for step in between for name in program.reads[step]} - {node.total, *between}
    )
    random = Random(0)

    def pick(domain: Domain, share: float) -> Domain:
        if isinstance(domain, frozenset):
            return frozenset([random.choice(sorted(domain))])
        value = domain.low + (domain.high - domain.low) * share
        return Interval(value, value)

    for trial in range(_TRIALS if read else 1):
        shares = [trial if trial < 2 else random.choice([0, 1, random.random()]) for _ in read]
        yield {n: pick(bounds.domains[n], share) for n, share in zip(read, shares, strict=True)}
