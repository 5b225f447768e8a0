"""Bands copied as they are published, such as 38.1 to 39.0 and 39.1 or more."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import product

from scoreform.definition.checks import Fault
from scoreform.expressions.numbers import places, plain
from scoreform.program.display import has_fixed_values
from scoreform.program.nodes import Decision, FirstMatch
from scoreform.program.program import Program, Threshold


def gaps_between_bands(program: Program) -> Iterator[Fault]:
    """A finer or a converted value would fit neither band, and fall to the last case."""
    lists: list[FirstMatch | Decision] = [*program.formulas.values(), *program.decisions.values()]
    for node in lists:
        limits = [
            (limit, place)
            for place, (condition, _) in enumerate(node.branches)
            for limit in (program.limits_in(condition) if condition else ())
        ]
        tops = {limit for limit, _ in limits if limit.operator == "<="}
        bottoms = {limit: place for limit, place in limits if limit.operator == ">="}
        # Another band that starts or ends at the same number fills the gap.
        closed = {limit for limit, _ in limits if limit.operator in ("<", ">")}
        for top, bottom in product(sorted(tops), bottoms):
            is_closed = {top._replace(operator=">"), bottom._replace(operator="<")} & closed
            if top.name == bottom.name and not is_closed and _is_one_step(program, top, bottom):
                name, low, high = top.name, plain(top.value), plain(bottom.value)
                cause = f"A '{name}' between {low} and {high} fits neither band."
                fix = f"Write '{name} > {low}' or '{name} < {high}', whichever the source means."
                if name in program.measurements and not (places(top.value) or places(bottom.value)):
                    fix += " If it is always a whole number, give the question 'whole: yes'."
                yield Fault(node.key_of(bottoms[bottom]), cause, fix)


def _is_one_step(program: Program, top: Threshold, bottom: Threshold) -> bool:
    """Of the precision that it is recorded to or, if none is given, that the limits have."""
    question = program.measurements.get(top.name)
    if question.whole if question else has_fixed_values(program, top.name):
        return False
    decimals = question.decimals if question else None
    if decimals is None:
        decimals = max(places(top.value), places(bottom.value))
    return 0 < bottom.value - top.value <= Decimal(1).scaleb(-decimals)
