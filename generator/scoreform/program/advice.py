"""Everything that a program can tell someone to do, in the order in which it is listed."""

from typing import NamedTuple

from scoreform.program.nodes import NOT_APPLICABLE, UNDECIDED
from scoreform.program.program import Program

_BY_URGENCY = ("red", "orange", "yellow", "blue", "grey", "green")


class Advice(NamedTuple):
    decision: str
    result: str
    """A result's name, `undecided` or `not_applicable`."""
    in_any_case: bool
    """It is given while the decision is undecided, with this as the mildest possible result."""
    action: str


def advice_of(program: Program) -> list[Advice]:
    """Most urgent first, by colour. An undecided one is as urgent as its most severe result."""
    ranked = []
    for name, decision in program.decisions.items():
        urgency = {own: _BY_URGENCY.index(r.colour) for own, r in decision.results.items()}
        found = [(rank, 0, own, False) for own, rank in urgency.items()]
        found += [(len(_BY_URGENCY), 0, NOT_APPLICABLE, False)] * bool(decision.applies_if)
        if name in program.uncertain:
            worst = min(urgency.values())
            found += ((worst, 1, own, True) for own in decision.sure_actions)
            found.append((worst, 1, UNDECIDED, False))
        ranked += [
            ((rank, is_open), Advice(name, own, sure, action))
            for rank, is_open, own, sure in found
            if (action := decision.action(own))
        ]
    return [advice for _, advice in sorted(ranked, key=lambda pair: pair[0])]
