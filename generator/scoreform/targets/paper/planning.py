"""From a definition to what the paper says."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import ROUND_CEILING, Decimal
from itertools import takewhile

from scoreform.expressions.nodes import COMPARED_PLACES, names
from scoreform.expressions.numbers import places
from scoreform.program.grid import round_numbers
from scoreform.program.nodes import Branch
from scoreform.program.program import Program
from scoreform.targets.paper.bands import item_bands, total_bands
from scoreform.targets.paper.conditions import Conditions
from scoreform.targets.paper.flow import tree
from scoreform.targets.paper.formulas import Formulas
from scoreform.targets.paper.sheet import (
    PHONE,
    Asking,
    FlowStep,
    ItemLine,
    PointsByPhone,
    PointsTable,
    Rounding,
    Sheet,
    SheetItem,
    leaves,
    names_read,
)
from scoreform.targets.paper.tables import Curve, curve_for
from scoreform.targets.paper.totals import Totals, short_rule

_BANDS_PER_TABLE = 80
"""On average, at most. Finer points would make the tables longer than they are worth."""
_MOST_BANDS = 1_500
_FINE = Decimal("0.01")
"""The step of the points where a finer one would not make a table longer."""

_Term = Decimal | Curve | PointsByPhone


def plan_sheet(program: Program) -> Sheet:
    decision, formulas = program.decision, Formulas(program)
    conditions = Conditions(formulas)
    terms = {name: list(_terms(formulas, name)) for name in program.items}
    items, rounding = _items(conditions, terms)

    early = list(
        takewhile(lambda rule: not program.waits_for_scoring(names(rule.condition)), decision.rules)
    )
    flow: Sequence[FlowStep] = [
        FlowStep(conditions.test(rule.condition), result)
        for rule, (_, result) in zip(early, decision.branches, strict=False)
    ]
    results: Sequence[FlowStep] = ()
    probabilities = None
    if decision.total:
        step = rounding.step if rounding else _common_step(items)
        in_steps = PointsByPhone() not in leaves(*items)
        totals = Totals(formulas, step, rounding.error if rounding else Decimal(0), in_steps)
        results = _results(conditions, totals, decision.branches[len(early) :])
        probabilities = totals.probabilities()
    elif decision.name in program.uncertain:
        flow = [FlowStep(conditions.test(t) if t else None, then) for t, then in decision.branches]
    else:
        flow = tree(conditions, decision.branches)

    applies_if = conditions.test(decision.applies_if) if decision.applies_if else None
    read = (n for leaf in leaves(applies_if, *flow, *items, *results) for n in names_read(leaf))
    askings = tuple(_askings(conditions, [name for name in read if name in program.questions]))
    curves = (term for listed in terms.values() for term in listed if isinstance(term, Curve))
    precision = conditions.precision | {curve.name: curve.step for curve in curves}
    return Sheet(
        askings=askings,
        applies_if=applies_if,
        flow=tuple(flow),
        items=items,
        results=tuple(results),
        precision=tuple(sorted(precision.items())),
        rounding=rounding,
        probabilities=probabilities,
        short_rule=() if rounding else short_rule(items, results),
        in_any_case=decision.sure_actions if decision.name in program.uncertain else (),
    )


def _terms(formulas: Formulas, item: str) -> Iterator[_Term]:
    program = formulas.program
    branches = program.formulas[item].branches
    tested = program.questions_for(names(*(test for test, _ in branches)))
    # `if_unknown` applies when the open cases differ, which rounded points cannot show.
    has_rule = program.items[item].if_unknown is not None
    open_questions = program.uncertain.intersection(tested if has_rule else ())
    for formula, reached in formulas.bounds.reached(branches, {}):
        if (constant := program.constant(formula)) is not None:
            yield constant
        elif not (inputs := formulas.inputs(formula)):
            yield Decimal(f"{formulas.function(formula)({}):.12f}")
        elif open_questions.difference(inputs):
            yield PointsByPhone()
        else:
            yield curve_for(formulas, formula, reached or [{}]) or PointsByPhone()


def _items(
    conditions: Conditions, terms: dict[str, list[_Term]]
) -> tuple[tuple[SheetItem, ...], Rounding | None]:
    program = conditions.program
    rules = {name: item.if_unknown for name, item in program.items.items()}
    step = _rounding_step(
        [*(term for listed in terms.values() for term in listed), *rules.values()]
    )
    items, error = [], 0.0
    for name, listed in terms.items():
        earned, errors = zip(*(_on_paper(term, step) for term in listed), strict=True)
        rule, rule_error = _on_paper(rules[name] or Decimal(0), step)
        assert isinstance(rule, Decimal)
        error += max(*errors, rule_error)
        tests = [conditions.test(test) for test, _ in program.formulas[name].branches if test]
        if len(tests) == 1 and earned[1] == 0:
            lines: tuple[ItemLine, ...] = (ItemLine(tests[0], earned[0]),)
        else:
            lines = tuple(ItemLine(test, earned[case]) for test, case in item_bands(program, tests))
        items.append(SheetItem(name, lines, None if rules[name] is None else rule))
    if step is None:
        return tuple(items), None
    # The hundredth covers what can lie between the values at which a curve was tried.
    stated = Decimal(error * 1.01 + 1e-7).quantize(step.normalize() / 10, ROUND_CEILING)
    return tuple(items), Rounding(step, stated)


def _rounding_step(terms: Sequence[_Term | None]) -> Decimal | None:
    """None if every item's points can be printed as they are."""
    curves = [term for term in terms if isinstance(term, Curve)]
    are_short = all(curve.is_short for curve in curves)
    listed = (round(points, 12) for curve in curves for _, points in curve.samples)
    fit = all(places(term) <= COMPARED_PLACES for term in terms if isinstance(term, Decimal))
    if are_short and fit and all(points == round(points, places(_FINE)) for points in listed):
        return None
    bands = min(_BANDS_PER_TABLE * len(curves), _MOST_BANDS)
    travel = math.fsum(curve.travel for curve in curves)
    finest = max(Decimal(travel / bands), _FINE / 100) if curves else _FINE
    step = round_numbers(finest, 10 * finest, "1 5")[0]
    return min(step, _FINE) if are_short else step


def _on_paper(
    term: _Term, step: Decimal | None
) -> tuple[Decimal | PointsTable | PointsByPhone, float]:
    """What is printed, and how far it can be from the phone's points."""
    if isinstance(term, Curve):
        return term.table(step or _FINE)
    if isinstance(term, PointsByPhone) or step is None:
        return term, 0
    printed = round(term / step) * step
    return printed, float(abs(printed - term))


def _common_step(items: Sequence[SheetItem]) -> Decimal:
    numbers = [line.points for item in items for line in item.lines]
    numbers += (
        n for table in leaves(*items) if isinstance(table, PointsTable) for n in table.points
    )
    numbers += (item.if_unknown for item in items if item.if_unknown)
    scale = Decimal(1).scaleb(COMPARED_PLACES)
    counts = (int(number * scale) for number in numbers if isinstance(number, Decimal))
    return math.gcd(int(scale), *counts) / scale


def _results(
    conditions: Conditions, totals: Totals, decisions: Sequence[Branch[str]]
) -> list[FlowStep]:
    """Where rounding leaves doubt about a row, a row that says to use the phone follows it."""
    steps = []
    for condition, result in decisions[:-1]:
        assert condition
        sure = conditions.test(condition, totals=totals.surely)
        possible = conditions.test(condition, totals=totals.possibly)
        steps += [(sure, result)] if sure == possible else [(sure, result), (possible, PHONE)]
    step = totals.step if totals.in_steps else None
    bands = total_bands([test for test, _ in steps], step, totals.start_at_zero)
    rows = map(FlowStep, bands, [*(result for _, result in steps), decisions[-1].then])
    return [row for row in rows if totals.can_reach(row.test)]


def _askings(conditions: Conditions, read: Sequence[str]) -> Iterator[Asking]:
    program = conditions.program
    for name in program.questions_for(read):
        question = program.questions[name]
        asking = Asking(name, if_unknown=question.if_unknown)
        if question.ask_if:
            skipped = question.if_not_asked
            yield replace(asking, only_if=conditions.test(question.ask_if), if_not_asked=skipped)
        elif asking.if_unknown is not None:
            yield asking
