"""A score's steps, in the order in which they can be worked out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal

from scoreform.expressions.nodes import POINTS, PROBABILITY, TOTAL, Constant, names, to_text
from scoreform.expressions.types import NO, YES
from scoreform.logic import lists
from scoreform.logic.asking import Interview
from scoreform.logic.deciding import Reasons, decide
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
    scored: Term
    """Every question has its answer, and no gate has stopped the form."""
    assumed: Mapping[str, Term]
    """When the `if_unknown` rule of a question or of `points.<item>` is applied."""
    reasons: Reasons


def compile_logic(graph: Program) -> Logic:
    return _Compiler(graph).logic()


class _Compiler:
    def __init__(self, graph: Program) -> None:
        self.graph = graph
        self.score = graph.score
        self.steps = Steps()
        self.scope = Scope(graph)
        self.asking = Interview(self.scope, self.steps)
        self.assumed: dict[str, Term] = {}
        self.scored: Term = False

    def logic(self) -> Logic:
        graph, asking = self.graph, self.asking
        late = [name for name in graph.order if graph.waits_for_scoring([name])]
        for name in graph.order[: len(graph.order) - len(late)]:
            self.scope.sources[name] = self.source(name)

        asking.pass_gates(len(self.score.questions))
        complete = self.complete()
        self.scored = all_of(complete, asking.going_on)
        for name in late:
            self.scope.sources[name] = self.source(name)
        # Every form has these fields, so that the exports of all scores look alike.
        if not self.score.points:
            self.alias(TOTAL, BLANK, TOTAL, fields.TOTAL_MIN, fields.TOTAL_MAX)
        if not self.score.probability:
            self.alias(PROBABILITY, BLANK, PROBABILITY)

        reasons = decide(self.scope, self.steps, asking, complete)
        return Logic(
            steps=tuple(self.steps.listed),
            shown=asking.shown,
            accepted=asking.accepted,
            answered=asking.answered,
            scored=self.scored,
            assumed=asking.assumed | self.assumed,
            reasons=reasons,
        )

    def complete(self) -> Term:
        tests = list(self.asking.answered.values())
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

    def source(self, name: str) -> Source:
        if name in self.score.settings:
            setting = self.score.settings[name]
            return Source(self.steps.add(name, setting.value, "A setting of the site"))
        if name in self.score.questions:
            return self.asking.ask(name, self.score.questions[name])
        if name in self.score.calculated:
            return self.calculated(name, self.scope, name)
        if name == TOTAL:
            return self.total()
        return self.probability() if name == PROBABILITY else self.item(name)

    def calculated(self, name: str, scope: Scope, step: str) -> Source:
        branches, about = self.graph.branches[name], self.as_written(name)
        if self.graph.vocabulary.answers[name]:
            test = branches[0].then
            answer = choose(scope.holds(test), YES, choose(scope.fails(test), NO))
            return Source(self.steps.add(step, answer, about, is_text=True))
        term = lists.all_or_nothing(scope, branches)
        if term is None:
            term = lists.blank_when_open(scope, branches)
        if term is None:
            term = lists.where_ends_meet(
                *lists.lowest_and_highest(scope, self.steps, branches, step)
            )
        needs_rounding = not has_fixed_values(self.graph, name)
        return Source(self.steps.add(step, term, about), needs_rounding=needs_rounding)

    def item(self, name: str) -> Source:
        graph, branches = self.graph, self.graph.branches[name]
        rule = self.score.points[name.removeprefix(POINTS)].if_unknown
        step = fields.points_field(name.removeprefix(POINTS))
        needs_ends = rule is None and (name in graph.uncertain or name in graph.used)
        ends = None
        term = lists.all_or_nothing(self.scope, branches)
        if term is None and not needs_ends:
            term = lists.blank_when_open(self.scope, branches)
        if term is None:
            ends = lists.lowest_and_highest(self.scope, self.steps, branches, step)
            term = lists.where_ends_meet(*ends)
        if rule is not None:
            term = self.steps.add(f"raw__{step}", term, self.as_written(name))
            self.assumed[name] = negation(filled(term))
            term = call("otherwise", term, rule)
        points = self.steps.add(step, term, self.as_written(name))
        if not ends and len(values := set(lists.literals(branches))) > 1:
            ends = call("otherwise", points, min(values)), call("otherwise", points, max(values))
        return Source(points, ends if needs_ends else None, not has_fixed_values(graph, name))

    def total(self) -> Source:
        graph, items = self.graph, self.graph.reads[TOTAL]
        formulas = [then for item in items for _, then in graph.branches[item]]
        formulas += (Constant(i.if_unknown) for i in self.score.points.values() if i.if_unknown)
        is_exact = all(isinstance(f, Constant) and not f.value % _EXACT_IN_BINARY for f in formulas)
        sources = {item: self.scope.sources[item] for item in items}
        ends = {
            item: source.ends if source.ends and item in graph.uncertain else (source.value,) * 2
            for item, source in sources.items()
        }
        # A continuous term with an unknown input has no ends, and leaves no total.
        open_ended = (
            i for i in items if i in graph.uncertain and not lists.literals(graph.branches[i])
        )
        has_total = all_of(self.scored, *(filled(ends[item][0]) for item in open_ended))
        if len(items) > _TERMS_IN_A_STEP:
            has_total = self.steps.flag("has__total", has_total, "the points can be added up")

        def add_up(name: str, end: int, about: str) -> Term:
            total = self.sum(name, [pair[end] for pair in ends.values()], has_total)
            return self.steps.add(
                name, choose(has_total, total if is_exact else rounded(total)), about
            )

        if all(lowest == highest for lowest, highest in ends.values()):
            total = add_up(TOTAL, 0, "The sum of the points")
            self.alias(TOTAL, total, fields.TOTAL_MIN, fields.TOTAL_MAX)
            return Source(total)
        low = add_up(fields.TOTAL_MIN, 0, "The sum, with each open item at its lowest")
        high = add_up(fields.TOTAL_MAX, 1, "The sum, with each open item at its highest")
        total = self.steps.add(TOTAL, choose(equals(low, high), low), "Empty while it is a range")
        return Source(total, (low, high))

    def probability(self) -> Source:
        formula, about = self.score.probability, self.as_written(PROBABILITY)
        assert formula

        def worked_out(scope: Scope) -> Term:
            is_known = all_of(TOTAL in names(formula) or self.scored, scope.is_known(formula))
            return choose(is_known, scope.number(formula))

        totals = TOTAL in self.graph.behind([PROBABILITY]) and self.scope.sources[TOTAL].ends
        if not totals:
            exact = self.steps.add(PROBABILITY, worked_out(self.scope), about)
            return Source(exact, needs_rounding=True)
        at_ends = []
        for end, total in zip(("at_min", "at_max"), totals, strict=True):
            scope = replace(self.scope, sources={**self.scope.sources, TOTAL: Source(total)})
            for name in self.graph.after_total:
                scope.sources[name] = self.calculated(name, scope, f"{end}__{name}")
            at_ends.append(self.steps.add(f"{end}__{PROBABILITY}", worked_out(scope), about))
        both = all_of(*map(filled, at_ends))
        low = self.steps.add(fields.PROBABILITY_MIN, choose(both, call("min", *at_ends)), about)
        high = self.steps.add(fields.PROBABILITY_MAX, choose(both, call("max", *at_ends)), about)
        exact = self.steps.add(PROBABILITY, lists.where_ends_meet(low, high), "Empty while a range")
        return Source(exact, (low, high), needs_rounding=True)

    def alias(self, name: str, term: Term, *steps: str) -> None:
        for step in steps:
            about = f"This score has no {name}" if term is BLANK else f"The {name} is never a range"
            self.steps.add(step, term, about)

    def as_written(self, name: str) -> str:
        return "; ".join(
            f"if {to_text(test)}: {to_text(then)}" if test else to_text(then)
            for test, then in self.graph.branches[name]
        )


def _in_parts(terms: list[Term]) -> Iterator[tuple[int, list[Term]]]:
    starts = range(0, len(terms), _TERMS_IN_A_STEP)
    return enumerate((terms[start : start + _TERMS_IN_A_STEP] for start in starts), 1)
