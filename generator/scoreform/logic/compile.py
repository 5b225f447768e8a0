"""A score's steps, in the order in which they can be worked out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal

from scoreform.expressions.nodes import PROBABILITY, TOTAL, names, to_text
from scoreform.expressions.types import NO, YES
from scoreform.logic import lists
from scoreform.logic.asking import Interview
from scoreform.logic.deciding import Grounds, decide
from scoreform.logic.scope import Scope, Source
from scoreform.logic.terms import (
    BLANK,
    Step,
    Steps,
    Term,
    added,
    all_of,
    call,
    choose,
    equals,
    filled,
    negation,
    rounded,
)
from scoreform.program import fields
from scoreform.program.display import has_fixed_values
from scoreform.program.nodes import (
    Calculated,
    Decision,
    FirstMatch,
    Item,
    Node,
    Probability,
    Question,
    Setting,
    Sum,
)
from scoreform.program.program import Program

_EXACT_IN_BINARY = Decimal("0.125")
_TERMS_IN_A_STEP = 25
"""Longer lists are split, so that each part fits a spreadsheet cell."""


@dataclass(frozen=True)
class Logic:
    steps: tuple[Step, ...]
    """They read the entered fields of `definition.fields`, and end in its output fields."""
    shown: Mapping[str, Term]
    """When each entered field is shown."""
    accepted: Mapping[str, Term]
    """The limits on each entered number or date."""
    answered: Mapping[str, Term]
    """When each question has a valid answer or is not asked. The result waits for all."""
    assumed: Mapping[str, Term]
    """When the `if_unknown` rule of a question or of an item is applied."""
    decisions: Mapping[str, Grounds]


def compile_logic(program: Program) -> Logic:
    return _Compiler(program).logic()


class _Compiler:
    def __init__(self, program: Program) -> None:
        self.program = program
        self.steps = Steps()
        self.scope = Scope()
        self.interview = Interview(program, self.scope, self.steps)
        self.assumed: dict[str, Term] = {}
        self.scored: Term = False

    def logic(self) -> Logic:
        program, interview = self.program, self.interview
        late = [name for name in program.order if program.waits_for_scoring([name])]
        for name in program.order[: len(program.order) - len(late)]:
            self.scope.sources[name] = self.source(program.nodes[name])

        interview.pass_gates(len(program.questions))
        complete = self.complete()
        self.scored = all_of(complete, interview.going_on)
        decisions = {}
        for name in late:
            if decision := program.decisions.get(name):
                self.blank_outputs(decision)
                decisions[name] = decide(decision, interview, complete, self.scored)
            else:
                self.scope.sources[name] = self.source(program.nodes[name])
        return Logic(
            steps=tuple(self.steps.listed),
            shown=interview.shown,
            accepted=interview.accepted,
            answered=interview.answered,
            assumed=interview.assumed | self.assumed,
            decisions=decisions,
        )

    def blank_outputs(self, decision: Decision) -> None:
        """Every form has these fields, so that the exports of all scores look alike."""
        absent = {} if decision.total else dict.fromkeys(fields.TOTALS, TOTAL)
        absent |= {} if decision.probability else {PROBABILITY: PROBABILITY}
        for field, name in absent.items():
            self.steps.add(field, BLANK, f"This score has no {name}")

    def complete(self) -> Term:
        tests = list(self.interview.answered.values())
        if len(tests) > _TERMS_IN_A_STEP:
            tests = [
                self.steps.flag(f"answered__{part}", all_of(*some), "these have valid answers")
                for part, some in _in_parts(tests)
            ]
        about = "every question on the way has a valid answer"
        return self.steps.flag("all__answered", all_of(*tests), about)

    def sum(self, name: str, terms: list[Term], has_total: Term) -> Term:
        if len(terms) > _TERMS_IN_A_STEP:
            terms = [
                self.steps.add(f"{name}__{part}", choose(has_total, added(some)), "Part of the sum")
                for part, some in _in_parts(terms)
            ]
        return added(terms)

    def source(self, node: Node) -> Source:
        match node:
            case Setting():
                step = self.steps.add(node.field, node.value, "A setting of the site")
                return Source(step, is_constant=True)
            case Question():
                return self.interview.ask(node)
            case Sum():
                return self.total(node)
            case Item():
                return self.item(node)
            case Probability():
                return self.probability(node)
        assert isinstance(node, Calculated)
        return self.calculated(node, self.scope, node.field)

    def calculated(self, node: Calculated, scope: Scope, step: str) -> Source:
        about = _as_written(node)
        if node.answers:
            test = node.branches[0].then
            answer = choose(scope.holds(test), YES, choose(scope.fails(test), NO))
            return Source(self.steps.add(step, answer, about, is_text=True), answers=node.answers)
        term = lists.all_or_nothing(scope, node)
        if term is None:
            term = lists.blank_when_open(scope, node)
        if term is None:
            ends = lists.lowest_and_highest(scope, self.steps, node.branches, step)
            term = lists.where_ends_meet(*ends)
        needs_rounding = not has_fixed_values(self.program, node.name)
        return Source(self.steps.add(step, term, about), needs_rounding=needs_rounding)

    def item(self, item: Item) -> Source:
        program, name, rule = self.program, item.name, item.if_unknown
        needs_ends = rule is None and (name in program.uncertain or name in program.used)
        ends = None
        term = lists.all_or_nothing(self.scope, item)
        if term is None and not needs_ends:
            term = lists.blank_when_open(self.scope, item)
        if term is None:
            ends = lists.lowest_and_highest(self.scope, self.steps, item.branches, item.field)
            term = lists.where_ends_meet(*ends)
        if rule is not None:
            term = self.steps.add(f"raw__{item.field}", term, _as_written(item))
            self.assumed[name] = negation(filled(term))
            term = call("otherwise", term, rule)
        points = self.steps.add(item.field, term, _as_written(item))
        if not ends and len(values := set(item.literals)) > 1:
            ends = call("otherwise", points, min(values)), call("otherwise", points, max(values))
        return Source(points, ends if needs_ends else None, not has_fixed_values(program, name))

    def total(self, node: Sum) -> Source:
        uncertain, items = self.program.uncertain, [self.program.items[n] for n in node.items]
        numbers = (n for item in items for n in (*item.literals, item.if_unknown or 0))
        is_exact = all(i.literals for i in items) and not any(n % _EXACT_IN_BINARY for n in numbers)
        sources = {item: self.scope.sources[item] for item in node.items}
        ends = {
            item: source.ends if source.ends and item in uncertain else (source.value,) * 2
            for item, source in sources.items()
        }
        # A continuous term with an unknown input has no ends, and leaves no total.
        open_ended = (item.name for item in items if item.name in uncertain and not item.literals)
        has_total = all_of(self.scored, *(filled(ends[item][0]) for item in open_ended))
        if len(items) > _TERMS_IN_A_STEP:
            about = "the points can be added up"
            has_total = self.steps.flag(f"has__{node.field}", has_total, about)

        def add_up(name: str, end: int, about: str) -> Term:
            total = self.sum(name, [pair[end] for pair in ends.values()], has_total)
            return self.steps.add(
                name, choose(has_total, total if is_exact else rounded(total)), about
            )

        lowest, highest = fields.range_fields(node)
        if all(low == high for low, high in ends.values()):
            total = add_up(node.field, 0, "The sum of the points")
            for end in lowest, highest:
                self.steps.add(end, total, "The total is never a range")
            return Source(total)
        low = add_up(lowest, 0, "The sum, with each open item at its lowest")
        high = add_up(highest, 1, "The sum, with each open item at its highest")
        exact = choose(equals(low, high), low)
        return Source(self.steps.add(node.field, exact, "Empty while it is a range"), (low, high))

    def probability(self, node: Probability) -> Source:
        formula, about, total = node.branches[0].then, _as_written(node), node.total or ""

        def lowered(scope: Scope) -> Term:
            is_known = all_of(total in names(formula) or self.scored, scope.is_known(formula))
            return choose(is_known, scope.number(formula))

        totals = total in self.program.dependencies([node.name]) and self.scope.sources[total].ends
        if not totals:
            exact = self.steps.add(node.field, lowered(self.scope), about)
            return Source(exact, needs_rounding=True)
        at_ends = []
        for end, value in zip(("at_min", "at_max"), totals, strict=True):
            scope = replace(self.scope, sources={**self.scope.sources, total: Source(value)})
            for name in self.program.steps_to(node):
                step = self.program.calculated[name]
                scope.sources[name] = self.calculated(step, scope, f"{end}__{step.field}")
            at_ends.append(self.steps.add(f"{end}__{node.field}", lowered(scope), about))
        both = all_of(*map(filled, at_ends))
        lowest, highest = fields.range_fields(node)
        low = self.steps.add(lowest, choose(both, call("min", *at_ends)), about)
        high = self.steps.add(highest, choose(both, call("max", *at_ends)), about)
        exact = self.steps.add(node.field, lists.where_ends_meet(low, high), "Empty while a range")
        return Source(exact, (low, high), needs_rounding=True)


def _as_written(node: FirstMatch) -> str:
    return "; ".join(
        f"if {to_text(test)}: {to_text(then)}" if test else to_text(then)
        for test, then in node.branches
    )


def _in_parts(terms: list[Term]) -> Iterator[tuple[int, list[Term]]]:
    starts = range(0, len(terms), _TERMS_IN_A_STEP)
    return enumerate((terms[start : start + _TERMS_IN_A_STEP] for start in starts), 1)
