"""A score's steps, in the order in which they can be worked out."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal

from scoreform.expressions.nodes import PROBABILITY, TOTAL, names, to_text
from scoreform.expressions.types import NO, YES
from scoreform.logic import lists
from scoreform.logic.asking import Interview
from scoreform.logic.deciding import Grounds, decide
from scoreform.logic.lookups import FoundRow, find_row, look_up
from scoreform.logic.scope import Scope, Source
from scoreform.logic.terms import (
    BLANK,
    ONE,
    ZERO,
    Field,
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
from scoreform.program.lookup import Lookup
from scoreform.program.nodes import (
    UNDECIDED,
    Calculated,
    Check,
    Decision,
    FirstMatch,
    Item,
    Node,
    Probability,
    Prorating,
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
    """They read the entered fields of `program.fields`, and end in its output fields."""
    shown: Mapping[str, Term]
    """When each entered field counts."""
    offered: Mapping[str, Term]
    """When a measurement's fields are on screen. An empty box is, though it does not count."""
    known: Mapping[str, Term]
    """How a form works out each `x_known`. The steps read it as an entered field."""
    ages: Mapping[str, Term]
    """The age that each date of birth gives. Blank unless one was entered."""
    accepted: Mapping[str, Term]
    """The limits on each entered number or date."""
    answered: Mapping[str, Term]
    """When each question has a valid answer or is not asked. The result waits for all."""
    assumed: Mapping[str, Term]
    """When the `if_unknown` rule of a question or of an item is applied."""
    values: Mapping[str, Field]
    """The field that holds each name's value, such as a number that an action gives."""
    contradicted: Mapping[str, Term]
    """When each check across answers fails."""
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
        self.contradicted: dict[str, Term] = {}
        self.grounds: dict[str, Grounds] = {}
        self.rows: dict[str, FoundRow] = {}
        self._progress: dict[str, tuple[Term, Term]] = {}

    def logic(self) -> Logic:
        for name in self.program.order:
            self.scope.sources[name] = self.source(self.program.nodes[name])
        return Logic(
            steps=tuple(self.steps.listed),
            shown=self.interview.shown,
            offered=self.interview.offered,
            known=self.interview.known,
            ages=self.interview.ages,
            accepted=self.interview.accepted,
            answered=self.interview.answered,
            assumed=self.interview.assumed | self.assumed,
            values={
                n: s.value for n, s in self.scope.sources.items() if isinstance(s.value, Field)
            },
            contradicted=self.contradicted,
            decisions=self.grounds,
        )

    def progress(self, owned: Node) -> tuple[Term, Term]:
        """When the node's decision has all that it waits for, and when it is also scored."""
        decision = self.program.decisions[self.program.owner[owned.name]]
        if decision.name not in self._progress:
            self.interview.pass_gates(lambda gate: gate.decision == decision.name)
            complete = self.complete(decision)
            going_on = self.interview.going_on[decision.name]
            self._progress[decision.name] = complete, all_of(complete, going_on)
        return self._progress[decision.name]

    def decision(self, node: Decision) -> Source:
        complete, scored = self.progress(node)
        if not node.prefix:
            self.blank_outputs(node)
        self.grounds[node.name] = grounds = decide(node, self.interview, complete, scored)
        is_open = bool(grounds.possible) and equals(Field(node.field), UNDECIDED)
        ruled_out = {
            a: all_of(is_open, negation(grounds.possible.get(a, False))) for a in node.answers
        }
        return Source(Field(node.field), answers=node.answers, ruled_out=ruled_out)

    def lookup(self, node: Lookup) -> Source:
        if (table := node.table).name not in self.rows:
            self.rows[table.name] = find_row(table, self.scope, self.steps)
        value = look_up(node, self.rows[table.name], self.steps)
        step = self.steps.add(node.field, value, f"Looked up by {', '.join(node.reads)}")
        return Source(step, needs_rounding=not has_fixed_values(self.program, node.name))

    def blank_outputs(self, decision: Decision) -> None:
        """Every form has these fields, so that the exports of all scores look alike."""
        absent = {} if decision.total else dict.fromkeys(fields.TOTALS, TOTAL)
        absent |= {} if decision.probability else {PROBABILITY: PROBABILITY}
        for field, name in absent.items():
            self.steps.add(field, BLANK, f"This score has no {name}")

    def complete(self, decision: Decision) -> Term:
        waited, prefix = self.program.waits_for[decision.name], decision.prefix
        tests = self.interview.has_answers[decision.name]
        tests += (negation(fails) for name, fails in self.contradicted.items() if name in waited)
        tests += (filled(self.scope.sources[name].value) for name in self.grounds if name in waited)
        if len(tests) > _TERMS_IN_A_STEP:
            tests = [
                self.steps.flag(
                    f"answered__{prefix}{part}", all_of(*some), "these have valid answers"
                )
                for part, some in _in_parts(tests)
            ]
        about = "every question on the way has a valid answer"
        return self.steps.flag(f"all__{prefix}answered", all_of(*tests), about)

    def in_parts(self, name: str, terms: list[Term]) -> list[Term]:
        """Fewer terms with the same sum. An answer then changes one part, and not all."""
        if len(terms) <= _TERMS_IN_A_STEP:
            return terms
        return [
            self.steps.add(
                f"{name}__{part}",
                choose(all_of(*map(filled, some)), added(some)),
                "Part of the sum",
            )
            for part, some in _in_parts(terms)
        ]

    def source(self, node: Node) -> Source:
        match node:
            case Setting():
                step = self.steps.add(node.field, node.value, "A setting of the site")
                return Source(step, is_constant=True)
            case Question():
                return self.interview.ask(node)
            case Check():
                self.contradicted[node.name] = self.scope.fails(node.require)
                return Source(BLANK)
            case Lookup():
                return self.lookup(node)
            case Decision():
                return self.decision(node)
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
            term = lists.where_all_agree(scope, self.steps, node.branches, step)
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
        has_total = all_of(self.progress(node)[1], *(filled(ends[item][0]) for item in open_ended))
        if rule := node.prorated:
            ends[node.name] = self.prorated(node, rule, [ends.pop(item) for item in rule.items])
            is_exact = False

        # What both ends of a long sum share is added up once.
        is_long = len(ends) > _TERMS_IN_A_STEP
        fixed = {item: low for item, (low, high) in ends.items() if is_long and low == high}
        shared = self.in_parts(f"fixed__{node.field}", list(fixed.values()))

        def add_up(name: str, end: int, about: str) -> Term:
            own = [pair[end] for item, pair in ends.items() if item not in fixed]
            total = added([*shared, *self.in_parts(name, own)])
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

    def prorated(
        self, node: Sum, rule: Prorating, ends: list[tuple[Term, Term]]
    ) -> tuple[Term, Term]:
        """The ends of the sum of the prorated items. They meet while few enough are missing."""
        _, scored = self.progress(node)
        points, count = [self.scope.sources[item].value for item in rule.items], len(rule.items)

        def summed(word: str, terms: list[Term], about: str) -> Term:
            name = f"{word}__{node.field}"
            return self.steps.add(name, choose(scored, added(self.in_parts(name, terms))), about)

        given = summed(
            "given", [choose(filled(p), ONE, ZERO) for p in points], "The items answered"
        )
        earned = summed("earned_by", [call("otherwise", p, ZERO) for p in points], "Their points")
        scaled: Term = call("/", call("*", earned, Decimal(count)), given)
        applies = all_of(
            call("<", given, Decimal(count)), call(">=", given, Decimal(count - rule.up_to))
        )
        self.assumed[node.name] = applies
        low, high = (
            choose(
                applies,
                call("round", scaled) if rule.rounds else scaled,
                summed(word, [*own], "Not prorated"),
            )
            for word, own in zip(("least", "most"), zip(*ends, strict=True), strict=True)
        )
        return low, high

    def probability(self, node: Probability) -> Source:
        formula, about, total = node.branches[0].then, _as_written(node), node.total or ""

        _, scored = self.progress(node)

        def lowered(scope: Scope) -> Term:
            is_known = all_of(total in names(formula) or scored, scope.is_known(formula))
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
