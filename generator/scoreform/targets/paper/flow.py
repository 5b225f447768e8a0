"""A list of rules as the tree that it came from, so that each question is asked once."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from scoreform.expressions.nodes import And, Expression
from scoreform.program.nodes import Branch
from scoreform.program.program import Program
from scoreform.targets.paper.conditions import Conditions, grouped, is_negative, opposite
from scoreform.targets.paper.sheet import FlowStep, Test, leaves

_DEEPEST = 5


class _Rule(NamedTuple):
    needs: tuple[tuple[Test, Test], ...]
    """Each test that must hold, with its opposite."""
    result: str


def tree(conditions: Conditions, decisions: Sequence[Branch[str]]) -> tuple[FlowStep, ...]:
    """Only for a score whose conditions are never unknown: the two differ where they are."""

    def needs(condition: Expression | None) -> list[tuple[Test, Test]]:
        if isinstance(condition, And):
            return [need for part in condition.operands for need in needs(part)]
        return (
            [(conditions.test(condition), conditions.test(condition, False))] if condition else []
        )

    return _steps([_Rule(tuple(needs(test)), result) for test, result in decisions], 0)


def _steps(rules: list[_Rule], depth: int) -> tuple[FlowStep, ...]:
    steps = []
    while rules[0].needs:
        (test, opposite), *more = rules[0].needs
        if_yes, if_no = _knowing(rules, test, opposite), _knowing(rules, opposite, test)
        repeats = any(rule.needs and rule in if_no for rule in if_yes)
        if more and (repeats or depth == _DEEPEST):
            steps.append(FlowStep(grouped(True, (t for t, _ in rules[0].needs)), rules[0].result))
            rules = rules[1:]
        else:
            steps.append(
                FlowStep(test, _steps(if_yes, depth + 1) if if_yes[0].needs else if_yes[0].result)
            )
            rules = if_no
    return (*steps, FlowStep(None, rules[0].result))


def _knowing(rules: list[_Rule], true: Test, false: Test) -> list[_Rule]:
    """The rules that can still decide, without the test whose answer is known."""
    left = []
    for needs, result in rules:
        if all(test != false for test, _ in needs):
            left.append(_Rule(tuple(need for need in needs if need[0] != true), result))
            if not left[-1].needs:
                break
    return left


def asked_plainly(program: Program, step: FlowStep) -> FlowStep:
    """A box of negatives is asked the other way round, and left by its No arrow."""

    def negatives(test: Test) -> int:
        return sum(is_negative(program, leaf) for leaf in leaves(test))

    if not isinstance(step.then, str):
        step = replace(step, then=tuple(asked_plainly(program, inner) for inner in step.then))
    turned = step.test and opposite(program, step.test)
    if step.test and turned and negatives(turned) < negatives(step.test):
        return FlowStep(turned, step.then, not step.on_yes)
    return step
