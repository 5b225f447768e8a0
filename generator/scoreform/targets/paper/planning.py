"""From a definition to what the paper says."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import ROUND_CEILING, Decimal
from itertools import groupby, takewhile

from scoreform.expressions.nodes import COMPARED_PLACES, names
from scoreform.expressions.numbers import places
from scoreform.program.grid import grid_of, round_numbers
from scoreform.program.nodes import NOT_APPLICABLE, Branch, Check
from scoreform.program.program import Program
from scoreform.targets.paper.askings import askings_for
from scoreform.targets.paper.bands import item_bands, total_bands
from scoreform.targets.paper.conditions import Conditions, grouped, is_negative
from scoreform.targets.paper.flow import asked_plainly, tree
from scoreform.targets.paper.formulas import Formulas
from scoreform.targets.paper.missing import if_missing
from scoreform.targets.paper.sheet import (
    HIGHEST_ITEM,
    PHONE,
    FlowStep,
    Group,
    ItemLine,
    PointsByPhone,
    PointsTable,
    Rounding,
    Sheet,
    SheetItem,
    Test,
    Within,
    fixed_points,
    leaves,
    within,
)
from scoreform.targets.paper.tables import Curve, curve_for
from scoreform.targets.paper.totals import Totals, short_rule
from scoreform.targets.paper.values import prorated, stepped_inputs

_BANDS_PER_TABLE = 80
"""On average, at most. Finer points would make the tables longer than they are worth."""
_MOST_BANDS = 1_500
_FINE = Decimal("0.01")
"""The step of the points where a finer one would not make a table longer."""

_Term = Decimal | Curve | PointsByPhone


def plan_sheet(program: Program, whole: Program, checks: Sequence[Check]) -> Sheet:
    """The program has one of the decisions of `whole`."""
    decision, formulas = program.decision, Formulas(program)
    conditions = Conditions(formulas, whole)
    in_visit = len(whole.decisions) > 1
    terms = {name: list(_terms(formulas, name)) for name in program.items}
    items, rounding = _items(conditions, terms)

    def steps(branches: Sequence[Branch[str]]) -> list[FlowStep]:
        return [FlowStep(conditions.test(test) if test else None, then) for test, then in branches]

    flow: Sequence[FlowStep] = ()
    results: Sequence[FlowStep] = ()
    probabilities = None
    if decision.total:
        rules = (names(rule.condition) for rule in decision.rules)
        early = len(list(takewhile(lambda read: not program.waits_for_scoring(read), rules)))
        flow = steps(decision.branches[:early])
        step = rounding.step if rounding else _common_step(items)
        rule = program.sums[decision.total].prorated
        in_steps = PointsByPhone() not in leaves(*items) and (not rule or rule.rounds)
        totals = Totals(formulas, step, rounding.error if rounding else Decimal(0), in_steps)
        results = _results(conditions, totals, decision.branches[early:])
        results = [replace(row, test=_for_any_item(items, row.test)) for row in results]
        probabilities = totals.probabilities()
    elif in_visit or not program.lookups.keys().isdisjoint(program.dependencies(decision.reads)):
        results = _joined(steps(decision.branches))
    elif decision.name in program.uncertain:
        flow = steps(decision.branches)
    else:
        flow = tree(conditions, decision.branches)

    excluded = None
    if decision.applies_if:
        excluded = FlowStep(conditions.test(decision.applies_if), NOT_APPLICABLE, on_yes=False)
        excluded = excluded if in_visit else asked_plainly(program, excluded)
    total = decision.total or ""
    sheet = Sheet(
        total=total,
        askings=(),
        excluded=excluded,
        flow=tuple(asked_plainly(program, step) for step in flow),
        items=items,
        results=tuple(results),
        precision=(),
        rounding=rounding,
        probabilities=probabilities,
        short_rule=() if rounding else short_rule(total, items, results),
        quoted=tuple(filter(None, map(conditions.table_of, decision.quoted))),
        prorated=prorated(program, items),
    )
    askings = askings_for(conditions, sheet)
    sheet = replace(sheet, checks=tuple((c.name, conditions.test(c.require)) for c in checks))
    curves = (term for listed in terms.values() for term in listed if isinstance(term, Curve))
    precision = conditions.precision | {curve.name: curve.step for curve in curves}
    stepped = (name for table in sheet.quoted for name in stepped_inputs(formulas, table))
    precision |= {name: grid_of(program, name).step for name in stepped}
    sheet = replace(sheet, askings=askings, precision=tuple(sorted(precision.items())))
    return replace(sheet, if_missing=if_missing(program, sheet))


def _joined(rows: Sequence[FlowStep]) -> list[FlowStep]:
    """Neighbours with the same result become one row."""
    joined = []
    for result, same in groupby(rows, lambda row: row.then):
        tests = [row.test for row in same]
        joined.append(FlowStep(grouped(False, filter(None, tests)) if all(tests) else None, result))
    return joined


def _for_any_item(items: Sequence[SheetItem], test: Test | None) -> Test | None:
    """One limit in place of the same limit on each item that can reach it."""
    if not isinstance(test, Group) or test.every or test.needed > 1:
        return test
    points = {item.name: fixed_points(item) for item in items}
    limits = {part.name: part for part in test.parts if isinstance(part, Within)}
    limits = {name: part for name, part in limits.items() if name in points}
    if (
        len(limits) < 2
        or not all(points.values())
        or not (lower := next(iter(limits.values())).lower)
    ):
        return test
    highest = within(lower._replace(name=HIGHEST_ITEM))
    for name, earned in points.items():
        for number in earned:
            met = name in limits and limits[name].holds({name: number})
            if met != highest.holds({HIGHEST_ITEM: number}):
                return test
    rest = (part for part in test.parts if part not in limits.values())
    return grouped(False, [highest, *rest])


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
        if len(tests) == 1 and earned[1] == 0 and not is_negative(program, tests[0]):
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
    bands = total_bands(totals.total, [test for test, _ in steps], step, totals.start_at_zero)
    rows = map(FlowStep, bands, [*(result for _, result in steps), decisions[-1].then])
    return [row for row in rows if totals.can_reach(row.test)]
