"""Places where a coarse or an assumed value would pass for the patient's own."""

from collections.abc import Iterator
from functools import cache

from scoreform.definition.checks import Fault
from scoreform.definition.loading import Definition
from scoreform.expressions.nodes import RELATIONS, Expression, Not, Variable, names, operands, walk
from scoreform.expressions.numbers import plain
from scoreform.program.nodes import Measurement
from scoreform.program.program import Program
from scoreform.releasing.gaps import bands_that_do_not_meet
from scoreform.system.errors import Problem


def unsafe_assumptions(definition: Definition) -> Iterator[Problem]:
    program = definition.program
    for question in program.measurements.values():
        for check in _completed_ages, _assumed_amounts, _extremes_as_missing:
            yield from (definition.document.problem(*fault) for fault in check(program, question))
    for fault in *_unsure_treatments(program), *bands_that_do_not_meet(definition):
        yield definition.document.problem(*fault)


def cautions_about(definition: Definition) -> Iterator[str]:
    """For the commands that must still score with a definition that `check` refuses."""
    for problem in unsafe_assumptions(definition):
        yield f"'scoreform check' refuses this definition, at {problem.place}. {problem.cause}"


def _unsure_treatments(program: Program) -> Iterator[Fault]:
    """An unknown `applies_if` counts as true, so a treatment could be given as sure."""
    for decision in program.decisions.values():
        if not (decision.prefix and decision.applies_if):
            continue
        read = (program.questions[n] for n in program.questions_for(names(decision.applies_if)))
        unsure = [q.name for q in read if q.optional and q.if_unknown is None]
        absent = {part.operand for part in walk(decision.applies_if) if isinstance(part, Not)}
        tested = program.dependencies(names(*decision.tests))
        if unsure and len(decision.results) == 1:
            cause = f"With '{unsure[0]}' unknown, its one result would be given as if it applied."
            fix = "Move the condition to the result's 'if'. Add a last result, and 'if_undecided'."
        elif unsure := [n for n in unsure if Variable(n) in absent and n not in tested]:
            cause = f"With '{unsure[0]}' unknown, its actions would be given as if it were 'no'."
            fix = "Move the condition to the results' 'if', and add 'if_undecided'."
        else:
            continue
        yield Fault((*decision.key, "applies_if"), cause, fix)


def _completed_ages(program: Program, age: Measurement) -> Iterator[Fault]:
    """A date of birth gives whole units, so 10 months would be below half a year."""
    for _, operator, limit in program.thresholds[age.name] if age.from_birth_date else ():
        if limit % 1 or (age.other_units and operator not in ("<", ">=")):
            cause = (
                f"A date of birth gives completed {age.from_birth_date}, which cannot decide"
                f" '{age.name} {operator} {plain(limit)}' as a typed age does."
            )
            fix = "Compare it with whole numbers, by < or >=. For finer limits, use a smaller unit."
            yield Fault((*age.key, "from_birth_date"), cause, fix)


def _assumed_amounts(program: Program, question: Measurement) -> Iterator[Fault]:
    for name in program.quoted if question.if_unknown is not None else ():
        if question.name in program.own_dependencies([name]) and name not in program.owner:
            cause = (
                f"An action would give '{name}' from this assumed value, as if it were measured."
            )
            yield Fault(
                (*question.key, "if_unknown"), cause, "Give the points an 'if_unknown' instead."
            )


def _extremes_as_missing(program: Program, question: Measurement) -> Iterator[Fault]:
    """A reading off the scale decides only those thresholds that lie clear of it."""

    @cache
    def needs_number(expression: Expression) -> bool:
        if (found := program.threshold(expression)) and found.name == question.name:
            holds, spans = RELATIONS[found.operator], question.beyond.values()
            return any(holds(low, found.value) != holds(high, found.value) for low, high in spans)
        if isinstance(expression, Variable):
            name = expression.name
            if name not in program.formulas:
                return question.name in program.own_dependencies([name])
            return any(map(needs_number, program.formulas[name].expressions))
        return any(map(needs_number, operands(expression)))

    for item in program.items.values() if question.beyond else ():
        if item.if_unknown is not None and any(map(needs_number, item.expressions)):
            cause = (
                f"With '{question.name}' off the scale, this would count as simply not measured."
            )
            yield Fault(
                (*item.key, "if_unknown"), cause, "Remove it, so that the result stays undecided."
            )
