"""From the values to the result, and to what an undecided person still needs."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from scoreform.expressions.nodes import Expression, names
from scoreform.logic.asking import Interview
from scoreform.logic.scope import Scope
from scoreform.logic.terms import (
    ONE,
    ZERO,
    Term,
    added,
    all_of,
    any_of,
    call,
    choose,
    equals,
    filled,
    first_match,
    negation,
)
from scoreform.program.nodes import NOT_APPLICABLE, UNDECIDED, Decision


@dataclass(frozen=True)
class Grounds:
    """Conditions that explain a result. They mean nothing while there is none."""

    scored: Term
    """Every question has its answer, and no gate has stopped the form."""
    by_rule: tuple[Mapping[Expression, Term], ...]
    """For each part of each rule, that the rule is the first to hold, and that part is why."""
    possible: Mapping[str, Term]
    """For each result, that it is still possible. Empty if the score is never undecided."""
    needed: Mapping[str, Term]
    """For each question, that its being unknown keeps the result open."""


def decide(decision: Decision, interview: Interview, complete: Term, scored: Term) -> Grounds:
    program, scope, steps = interview.program, interview.scope, interview.steps
    can_be_undecided, prefix = decision.name in program.uncertain, decision.prefix
    tests = [branch.condition for branch in decision.branches]
    places = [Decimal(place) for place in range(1, len(tests) + 1)]
    wins = [scope.holds(test) for test in tests]
    possible: dict[str, Term] = {}
    needed: dict[str, Term] = {}

    if decision.rules or can_be_undecided:
        about = "The place of the first rule or result whose condition surely holds"
        first = steps.add(
            f"first__{prefix}sure", first_match(zip(wins, places, strict=True)), about
        )
        wins = [equals(first, place) for place in places]
    result = first_match(zip([*wins[:-1], True], (b.then for b in decision.branches), strict=True))

    if can_be_undecided:
        is_open = [
            not program.uncertain.isdisjoint(names(test))
            and all_of(call(">", first, place), negation(scope.fails(test)))
            for test, place in zip(tests, places, strict=True)
        ]
        flags = {}
        for name in decision.results:
            own = [place for place, branch in enumerate(decision.branches) if branch.then == name]
            condition = any_of(*(any_of(wins[place], is_open[place]) for place in own))
            term = choose(condition, ONE, ZERO)
            flags[name] = steps.add(
                f"possible__{prefix}{name}", term, f"1 if {name} is still possible"
            )
        possible = {name: equals(flag, ONE) for name, flag in flags.items()}
        result = choose(call(">", added(flags.values()), ONE), UNDECIDED, result)
        needed = _needed(decision, interview, is_open)

    result = choose(scope.fails(decision.applies_if), NOT_APPLICABLE, result)
    about = "Empty until every question on the way has a valid answer"
    steps.add(decision.field, choose(complete, result), about, is_text=True)
    by_rule = tuple(_why(scope, decision, n, wins[n]) for n in range(len(decision.rules)))
    return Grounds(scored, by_rule, possible, needed)


def _why(scope: Scope, decision: Decision, rule: int, wins: Term) -> dict[Expression, Term]:
    ways: dict[Expression, Term] = {}
    condition = decision.rules[rule].condition
    for part, given, unless in decision.reasons[rule]:
        unguarded = negation(any_of(*map(scope.holds, unless)))
        holds = part == condition or all_of(unguarded, *map(scope.holds, (*given, part)))
        ways[part] = any_of(ways.get(part, False), holds)
    return {part: all_of(wins, way) for part, way in ways.items()}


def _needed(decision: Decision, interview: Interview, is_open: list[Term]) -> dict[str, Term]:
    """Follows each open condition back to the questions, but not through settled items."""
    program, scope, steps = interview.program, interview.scope, interview.steps
    wanted_by: dict[str, list[Term]] = {name: [] for name in program.reads}
    for branch, condition in zip(decision.branches, is_open, strict=True):
        for name in names(branch.condition):
            wanted_by[name].append(condition)
    needed: dict[str, Term] = {}
    for name in reversed(program.order):
        if name not in program.uncertain or not wanted_by[name]:
            continue
        wanted = any_of(*wanted_by[name])
        if name in program.decisions:
            wanted = all_of(wanted, equals(scope.sources[name].value, UNDECIDED))
        elif name in program.owner:
            wanted = all_of(wanted, negation(filled(scope.sources[name].value)))
        if name in program.questions:
            needed[name] = all_of(interview.left_open[name], wanted)
        elif (
            len(wanted_by[name]) > 1 or len(program.uncertain.intersection(program.reads[name])) > 2
        ):
            step = f"wanted__{decision.prefix}{program.nodes[name].field}"
            wanted = steps.flag(step, wanted, f"an open condition waits for {name}")
        for read in program.reads[name]:
            wanted_by[read].append(wanted)
    return {n: needed[n] for n in program.questions if needed.get(n, False) is not False}
