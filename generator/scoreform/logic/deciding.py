"""From the values to the result, and to what an undecided person still needs."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from scoreform.definition.schema import NOT_APPLICABLE, UNDECIDED
from scoreform.expressions.nodes import POINTS, Expression, names
from scoreform.expressions.reasons import reasons_for
from scoreform.logic.asking import Interview
from scoreform.logic.scope import Scope
from scoreform.logic.terms import (
    ONE,
    ZERO,
    Steps,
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
from scoreform.program import fields


@dataclass(frozen=True)
class Reasons:
    """Conditions that explain a result. They mean nothing while there is none."""

    by_rule: tuple[Mapping[Expression, Term], ...]
    """For each part of each rule, that the rule is the first to hold, and that part is why."""
    possible: Mapping[str, Term]
    """For each result, that it is still possible. Empty if the score is never undecided."""
    needed: Mapping[str, Term]
    """For each question, that its being unknown keeps the result open."""


def decide(scope: Scope, steps: Steps, asking: Interview, complete: Term) -> Reasons:
    graph, score = scope.graph, scope.graph.score
    tests = [branch.condition for branch in score.decisions]
    places = [Decimal(place) for place in range(1, len(tests) + 1)]
    wins = [scope.holds(test) for test in tests]
    possible: dict[str, Term] = {}
    needed: dict[str, Term] = {}

    if score.rules or graph.can_be_undecided:
        about = "The place of the first rule or result whose condition surely holds"
        first = steps.add("first__sure", first_match(zip(wins, places, strict=True)), about)
        wins = [equals(first, place) for place in places]
    result = first_match(zip([*wins[:-1], True], (b.then for b in score.decisions), strict=True))

    if graph.can_be_undecided:
        is_open = [
            not graph.uncertain.isdisjoint(names(test))
            and all_of(call(">", first, place), negation(scope.fails(test)))
            for test, place in zip(tests, places, strict=True)
        ]
        flags = {}
        for name in score.results:
            own = [place for place, branch in enumerate(score.decisions) if branch.then == name]
            condition = any_of(*(any_of(wins[place], is_open[place]) for place in own))
            term = choose(condition, ONE, ZERO)
            flags[name] = steps.add(f"possible__{name}", term, f"1 if {name} is still possible")
        possible = {name: equals(flag, ONE) for name, flag in flags.items()}
        result = choose(call(">", added(flags.values()), ONE), UNDECIDED, result)
        needed = _needed(scope, steps, asking, is_open)

    result = choose(scope.fails(score.applies_if), NOT_APPLICABLE, result)
    about = "Empty until every question on the way has a valid answer"
    steps.add(fields.RESULT, choose(complete, result), about, is_text=True)
    by_rule = (_why(scope, rule.if_, won) for rule, won in zip(score.rules, wins, strict=False))
    return Reasons(tuple(by_rule), possible, needed)


def _why(scope: Scope, condition: Expression, wins: Term) -> dict[Expression, Term]:
    ways: dict[Expression, Term] = {}
    for part, given, unless in reasons_for(condition):
        unguarded = negation(any_of(*map(scope.holds, unless)))
        holds = part == condition or all_of(unguarded, *map(scope.holds, (*given, part)))
        ways[part] = any_of(ways.get(part, False), holds)
    return {part: all_of(wins, way) for part, way in ways.items()}


def _needed(scope: Scope, steps: Steps, asking: Interview, is_open: list[Term]) -> dict[str, Term]:
    """Follows each open condition back to the questions, but not through settled items."""
    graph = scope.graph
    wanted_by: dict[str, list[Term]] = {name: [] for name in graph.reads}
    for branch, condition in zip(graph.score.decisions, is_open, strict=True):
        for name in names(branch.condition):
            wanted_by[name].append(condition)
    needed: dict[str, Term] = {}
    for name in reversed(graph.order):
        if name not in graph.uncertain:
            continue
        wanted = any_of(*wanted_by[name])
        if name.startswith(POINTS):
            wanted = all_of(wanted, negation(filled(scope.sources[name].value)))
        if name in graph.score.questions:
            needed[name] = all_of(asking.said_unknown[name], wanted)
        elif len(wanted_by[name]) > 1 or len(graph.uncertain.intersection(graph.reads[name])) > 2:
            step = f"wanted__{name.replace('.', '_')}"
            wanted = steps.flag(step, wanted, f"an open condition waits for {name}")
        for read in graph.reads[name]:
            wanted_by[read].append(wanted)
    return {n: needed[n] for n in graph.score.questions if needed.get(n, False) is not False}
