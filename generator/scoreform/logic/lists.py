"""First-match lists of numbers: the cases of an item or of a calculated value."""

from collections.abc import Sequence
from decimal import Decimal

from scoreform.expressions.nodes import (
    Comparison,
    Expression,
    Is,
    names,
    walk,
)
from scoreform.logic.scope import Scope
from scoreform.logic.terms import (
    ONE,
    ZERO,
    Call,
    Steps,
    Term,
    all_of,
    any_of,
    call,
    choose,
    equals,
    filled,
    first_match,
    negation,
    rounded,
)
from scoreform.program.nodes import Branch, FirstMatch

Branches = Sequence[Branch[Expression]]

_EXTREMES = ("min", "lowest"), ("max", "highest")
_MOST_NESTED = 40
"""Branches in one term that nests two levels for each."""
_MOST_CHAINED = 12
"""A chain takes the fewest rows for a short list, but must stay well within `LONGEST_CHAIN`."""


def all_or_nothing(scope: Scope, node: FirstMatch) -> Term | None:
    """One term for a list in which either one branch is sure or every branch is open."""
    branches = node.branches
    if len(branches) == 1:
        return scope.number_or_blank(branches[0].then)
    if len(set(node.literals)) == 1:
        return node.literals[0]
    if subject := _only_number_read(scope, node):
        sure = scope.knowing(subject)
        chain = first_match((sure.holds(test), sure.number(then)) for test, then in branches)
        return choose(filled(scope.sources[subject].value), chain)
    if len(branches) > _MOST_CHAINED and (subject := _only_choice_read(scope, node)):
        chain = first_match((scope.holds(test), scope.number(then)) for test, then in branches)
        return choose(scope.is_settled(subject), chain)
    return blank_when_open(scope, node) if len(branches) == 2 else None


def blank_when_open(scope: Scope, node: FirstMatch) -> Term | None:
    """One term for a list of different numbers, where any open branch leaves the value open."""
    values = node.literals
    if not values or len(set(values)) < len(values) or len(values) > _MOST_NESTED:
        return None
    term: Term = values[-1]
    for (test, _), value in zip(node.branches[-2::-1], values[-2::-1], strict=True):
        term = choose(scope.holds(test), value, choose(scope.fails(test), term))
    return term


def where_all_agree(scope: Scope, steps: Steps, branches: Branches, name: str) -> Term:
    """The value of any list, if its open branches give the same as the first that holds."""
    if not _MOST_CHAINED < len(branches) <= _MOST_NESTED:
        return where_ends_meet(*lowest_and_highest(scope, steps, branches, name))
    # Two rows in place of one for each branch, and an engine reads them only as far as it must.
    given = first_match((scope.holds(test), scope.number_or_blank(then)) for test, then in branches)
    sure = steps.add(f"sure__{name}", given, "What the first case that holds gives")
    agree: Term = True
    for test, then in branches[-2::-1]:
        is_same = all_of(scope.is_known(then), equals(rounded(scope.number(then)), rounded(sure)))
        agree = any_of(scope.holds(test), all_of(any_of(scope.fails(test), is_same), agree))
    none_open = all_of(*map(scope.is_settled, names(*(test for test, _ in branches))))
    return choose(all_of(filled(sure), any_of(none_open, agree)), sure)


def lowest_and_highest(
    scope: Scope, steps: Steps, branches: Branches, name: str
) -> tuple[Term, Term]:
    """Steps for the ends of any list, from its last branch up."""
    if len(branches) > _MOST_CHAINED:
        return _ends_without_a_chain(scope, steps, branches, name)
    ends = []
    for extreme, word in _EXTREMES:
        rest = scope.number_or_blank(branches[-1].then)
        for place in reversed(range(len(branches) - 1)):
            test, then = branches[place]
            both_known = all_of(scope.is_known(then), filled(rest))
            either = choose(both_known, call(extreme, scope.number(then), rest))
            term = choose(
                scope.holds(test),
                scope.number_or_blank(then),
                choose(scope.fails(test), rest, either),
            )
            suffix, start = (f"__{place + 1}", f", from case {place + 1} on") if place else ("", "")
            about = f"The {word} that {name} can be{start}"
            rest = steps.add(f"{extreme}__{name}{suffix}", term, about)
        ends.append(rest)
    return ends[0], ends[1]


def _ends_without_a_chain(
    scope: Scope, steps: Steps, branches: Branches, name: str
) -> tuple[Term, Term]:
    """The ends are those of the first branch that holds, and of the open ones before it."""
    tests: dict[Decimal, Term] = {}
    values: dict[Decimal, Term] = {}
    for number, (test, then) in enumerate(branches, 1):
        place, value = Decimal(number), scope.number_or_blank(then)
        if isinstance(value, Call):
            value = steps.add(f"gives__{name}__{place}", value, f"What case {place} gives")
        values[place] = value
        if test:
            holds = choose(scope.holds(test), ONE, choose(scope.fails(test), ZERO))
            about = f"1 if case {place} holds; empty while it is open"
            tests[place] = steps.add(f"case__{name}__{place}", holds, about)
    holding = [(equals(tests[p], ONE) if p in tests else True, p) for p in values]
    first = steps.add(f"first_case__{name}", first_match(holding), "The first case that holds")
    given = first_match((equals(first, place), value) for place, value in values.items())
    sure = steps.add(f"sure__{name}", given, "What that case gives")
    is_open = {p: all_of(call(">", first, p), negation(filled(t))) for p, t in tests.items()}
    known = (any_of(negation(is_open[place]), filled(values[place])) for place in tests)
    has_ends = steps.flag(f"bounded__{name}", all_of(filled(sure), *known), f"{name} has ends")
    rivals = [choose(is_open[place], values[place], sure) for place in tests]
    low, high = (
        steps.add(
            f"{extreme}__{name}",
            choose(has_ends, call(extreme, sure, *rivals)),
            f"The {word} that {name} can be",
        )
        for extreme, word in _EXTREMES
    )
    return low, high


def where_ends_meet(low: Term, high: Term) -> Term:
    return choose(all_of(filled(low), equals(rounded(low), rounded(high))), low)


def _only_choice_read(scope: Scope, node: FirstMatch) -> str | None:
    """The question, if every branch gives a number for one of its answers."""
    tests = [test for test, _ in node.branches if test]
    read = names(*tests)
    if not (node.literals and len(read) == 1 and all(isinstance(test, Is) for test in tests)):
        return None
    return None if scope.sources[read[0]].ruled_out else read[0]


def _only_number_read(scope: Scope, node: FirstMatch) -> str | None:
    """The one name that every comparison reads, if the list reads no other and it is no span."""
    branches, sources = node.branches, scope.sources
    parts = [part for branch in branches for part in branch]
    read = [name for name in names(*parts) if not sources[name].is_constant]
    if len(read) != 1 or sources[read[0]].answers or sources[read[0]].ends:
        return None
    tests = (part for part in walk(*parts) if isinstance(part, Comparison))
    # Formulas of the settings alone could all be equal, which would leave nothing open.
    can_differ = node.literals or read[0] in names(*(then for _, then in branches))
    return read[0] if can_differ and all(read[0] in names(test) for test in tests) else None
