"""The reference meaning of a score, in decimal arithmetic and three-valued logic.

It shares only the program with the targets, so that their agreement means something.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal
from functools import partial, reduce
from operator import itemgetter
from types import NoneType
from typing import Any, NamedTuple, TypeVar

from scoreform.expressions.nodes import (
    COMPARED_PLACES,
    RELATIONS,
    And,
    Arithmetic,
    Comparison,
    Constant,
    Expression,
    Is,
    Not,
    Or,
    Variable,
    names,
)
from scoreform.expressions.numbers import Span
from scoreform.expressions.reasons import Reason
from scoreform.expressions.types import NO, YES
from scoreform.program.answers import Answer, Answers, Born, InOtherUnit
from scoreform.program.lookup import Lookup
from scoreform.program.nodes import (
    ENTERED_VALUE,
    NOT_APPLICABLE,
    UNDECIDED,
    Branch,
    Check,
    Decision,
    FirstMatch,
    Item,
    Measurement,
    Probability,
    Question,
    Sum,
)
from scoreform.program.program import Gate, Program
from scoreform.system.errors import Problem, ScoreformError

Value = str | Decimal | Span | frozenset[str] | None
"""A word or a number; all that it can be, if it is open; or unknown."""
Values = Mapping[str, Value]
Truth = bool | None
Ends = tuple[Decimal, Decimal]
"""The lowest and the highest that a number can be."""
T = TypeVar("T")

_EXACT = Context(prec=40)
_LN_2 = _EXACT.ln(2)
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)
_COMPARED_STEP = Decimal(1).scaleb(-COMPARED_PLACES)
_CACHE_SIZE = 4_096
_SETTLED = str, Decimal


class Verdict(NamedTuple):
    """What one decision comes to."""

    result: str | None
    """A result's name, `undecided` or `not_applicable`. None while a question is unanswered."""
    scored: bool
    """Every question has its answer, and no gate has stopped the form."""
    possible: tuple[str, ...] = ()
    """The results still possible, most severe first."""
    needed: tuple[str, ...] = ()
    """The unknown answers that stand between an undecided person and a result."""
    rule: int | None = None
    """The place of the first rule that holds."""
    reasons: tuple[Expression, ...] = ()
    """The parts of that rule's condition that make it hold."""


_WAITING = Verdict(None, scored=False)


@dataclass(frozen=True, slots=True)
class Outcome:
    values: Values
    """Of every node."""
    verdicts: Mapping[str, Verdict]
    """Of every decision."""
    asked: tuple[str, ...]
    unanswered: tuple[str, ...]
    assumed: tuple[str, ...]
    """The questions and items to which `if_unknown` was applied, and the prorated sums."""
    contradicted: tuple[str, ...]
    """The checks across answers that fail."""

    @property
    def verdict(self) -> Verdict:
        """For code that takes one decision at a time."""
        (only,) = self.verdicts.values()
        return only

    def span(self, name: str | None) -> Span | None:
        if isinstance(value := self.values.get(name or ""), Decimal):
            return Span(value, value)
        assert value is None or isinstance(value, Span)
        return value

    def exact(self, name: str | None) -> Decimal | None:
        value = self.values.get(name or "")
        return value if isinstance(value, Decimal) else None


def rounded(number: Decimal) -> Decimal:
    return number.quantize(_COMPARED_STEP, context=_ROUNDING)


def _logistic(x: Decimal) -> Decimal:
    odds = _EXACT.exp(_EXACT.minus(_EXACT.abs(x)))  # Never above 1, so it cannot overflow.
    return _EXACT.divide(odds if x < 0 else 1, _EXACT.add(1, odds))


OPERATIONS: Mapping[str, Callable[..., Decimal]] = {
    "+": _EXACT.add,
    "-": _EXACT.subtract,
    "*": _EXACT.multiply,
    "/": _EXACT.divide,
    "^": _EXACT.power,
    "negate": _EXACT.minus,
    "min": min,
    "max": max,
    "abs": _EXACT.abs,
    "sqrt": _EXACT.sqrt,
    "ln": _EXACT.ln,
    "log2": lambda x: _EXACT.divide(_EXACT.ln(x), _LN_2),
    "log10": _EXACT.log10,
    "exp": _EXACT.exp,
    "logistic": _logistic,
    "floor": lambda x: rounded(x).to_integral_value(ROUND_FLOOR),
    "round": lambda x: rounded(x).to_integral_value(ROUND_HALF_UP),
}


def number(formula: Expression, values: Values) -> Decimal | None:
    """Arithmetic on an unknown, or on a span, is unknown."""
    if isinstance(formula, Constant):
        return formula.value
    if isinstance(formula, Variable):
        value = values[formula.name]
        return value if isinstance(value, Decimal) else None
    assert isinstance(formula, Arithmetic)
    operands = [number(operand, values) for operand in formula.operands]
    if any(operand is None for operand in operands):
        return None
    return OPERATIONS[formula.operator](*operands)


def convert(question: Measurement, answer: Decimal | InOtherUnit | Born) -> Decimal:
    """An answer in the question's own unit."""
    if isinstance(answer, InOtherUnit):
        converted = number(question.other_units[answer.unit], {ENTERED_VALUE: answer.number})
        assert converted is not None
        return rounded(converted)
    if isinstance(answer, Born):
        return Decimal(answer.age(question) // (12 if question.from_birth_date == "years" else 1))
    return answer


class _Choice(NamedTuple):
    """What a decision's branches give, whatever was asked."""

    possible: tuple[str, ...]
    open_names: tuple[str, ...]
    """What the conditions that are unknown read."""
    rule: int | None
    reasons: tuple[Expression, ...]


@dataclass(slots=True)
class _State:
    """How far the questions have come for one person."""

    answers: Answers
    values: dict[str, Value]
    verdicts: dict[str, Verdict] = field(default_factory=dict)
    asked: list[str] = field(default_factory=list)
    unanswered: list[str] = field(default_factory=list)
    assumed: list[str] = field(default_factory=list)
    contradicted: list[str] = field(default_factory=list)
    stopped: set[str] = field(default_factory=set)
    """The decisions that a gate has stopped."""
    waiting: set[str] = field(default_factory=set)
    """The decisions that lack an answer."""
    lacking: set[str] = field(default_factory=set)
    """The checks that fail, and the decisions that have no result."""


class Evaluator:
    """Scores one person at a time. Each node caches its value for inputs that it has seen."""

    def __init__(self, program: Program, like: "Evaluator | None" = None) -> None:
        """It shares the caches of `like`, for the nodes that mean the same in both programs."""
        self.program = program
        self._as_typed = program.questions.keys() | program.settings.keys()
        self._settings = {name: setting.value for name, setting in program.settings.items()}
        computed: list[FirstMatch | Lookup | Sum]
        computed = [*program.formulas.values(), *program.lookups.values(), *program.sums.values()]
        self.functions = {node.name: self._function(node) for node in computed}
        if like:
            same = program.same_as(like.program)
            self.functions |= {name: f for name, f in like.functions.items() if name in same}
        self._choosers = {
            name: _cached(names(*decision.tests), partial(self._choose, decision))
            for name, decision in program.decisions.items()
        }
        self._stops = {name: [test for test, _ in d.stops] for name, d in program.decisions.items()}
        self._steps = [step for name in program.order for step in self._steps_for(name)]

    def evaluate(self, answers: Answers) -> Outcome:
        """The answers must be valid. Those to questions that are not asked are ignored."""
        state = _State(answers, dict(self._settings))
        try:
            for step in self._steps:
                step(state)
        except ArithmeticError as error:
            cause = f"A formula of '{self.program.about.id}' has no value for these answers."
            fix = "Narrow the questions' ranges so that no divisor or logarithm reaches zero."
            raise ScoreformError(Problem(cause, fix)) from error
        lists = state.asked, state.unanswered, state.assumed, state.contradicted
        return Outcome(state.values, state.verdicts, *map(tuple, lists))

    def _steps_for(self, name: str) -> Iterator[Callable[[_State], None]]:
        """What a node does to each person's state. The choice is made once, for all of them."""
        program = self.program
        match node := program.nodes[name]:
            case Question():
                gates = (gate for gate in program.gates if gate.after == program.place[name])
                yield from (partial(self._pass_gate, gate) for gate in gates)
                yield partial(self._ask, node)
            case Check():
                yield partial(self._check, node)
            case Decision():
                yield partial(self._decide, node)
            case Sum() | Probability():
                yield partial(self._score, node)
            case FirstMatch() | Lookup():
                yield partial(_compute, name, self.functions[name])
        if isinstance(node, Item) and node.if_unknown is not None:
            yield partial(_assume_points, node)

    def _pass_gate(self, gate: Gate, state: _State) -> None:
        if gate.decision not in state.stopped and self.truth(gate.stops_if, state.values):
            state.stopped.add(gate.decision)

    def _ask(self, question: Question, state: _State) -> None:
        name, stopped = question.name, state.stopped
        value: Value = None
        state.values[name] = None
        if stopped and (askers := self.program.askers[name]) and stopped.issuperset(askers):
            return
        is_asked = True if question.ask_if is None else self.truth(question.ask_if, state.values)
        if is_asked:
            state.asked.append(name)
            if name not in state.answers:
                state.unanswered.append(name)
                askers, waits = self.program.askers[name], self.program.waits_for
                state.waiting.update(d for d in askers if d not in stopped and name in waits[d])
                return
            value = _value_of(question, state.answers[name])
        elif is_asked is False:
            value = question.if_not_asked
        if value is None and question.if_unknown is not None:
            value = question.if_unknown
            state.assumed.append(name)
        state.values[name] = value

    def _check(self, check: Check, state: _State) -> None:
        if self.truth(check.require, state.values) is False:
            state.contradicted.append(check.name)
            state.lacking.add(check.name)

    def _score(self, node: Sum | Probability, state: _State) -> None:
        name, values = node.name, state.values
        is_scored = self._is_scored(self.program.owner[name], state)
        values[name] = self.functions[name](values) if is_scored else None
        if is_scored and isinstance(node, Sum) and _is_prorated(node, values):
            state.assumed.append(name)

    def _decide(self, decision: Decision, state: _State) -> None:
        name, verdict = decision.name, self._verdict(decision, state)
        state.verdicts[name] = verdict
        state.values[name] = frozenset(verdict.possible) if verdict.possible[1:] else verdict.result
        if not verdict.result:
            state.lacking.add(name)

    def _is_complete(self, decision: str, state: _State) -> bool:
        needed = self.program.waits_for[decision]
        return decision not in state.waiting and needed.isdisjoint(state.lacking)

    def _is_scored(self, decision: str, state: _State) -> bool:
        if decision in state.stopped or not self._is_complete(decision, state):
            return False
        return not self._any_holds(self._stops[decision], state.values)

    def _verdict(self, decision: Decision, state: _State) -> Verdict:
        if not self._is_complete(decision.name, state):
            return _WAITING
        values, scored = state.values, self._is_scored(decision.name, state)
        if decision.applies_if and self.truth(decision.applies_if, values) is False:
            return Verdict(NOT_APPLICABLE, scored)
        possible, open_names, rule, reasons = self._choosers[decision.name](values)
        if len(possible) == 1:
            return Verdict(possible[0], scored, possible, (), rule, reasons)
        unknown = [name for name in state.asked if not isinstance(values[name], _SETTLED)]
        unknown = [name for name in unknown if name not in state.unanswered]
        needed = self._needed(unknown, open_names, values)
        return Verdict(UNDECIDED, scored, possible, needed, rule, reasons)

    def truth(self, condition: Expression, values: Values) -> Truth:
        # Not `match`, which takes three times as long.
        if isinstance(condition, Variable):
            value = values[condition.name]
            return None if value is None else value == YES
        if isinstance(condition, Comparison):
            a, b = self._compared(condition.left, values), self._compared(condition.right, values)
            return None if a is None or b is None else compare(condition.operator, a, b)
        if isinstance(condition, Is):
            if isinstance(value := values[condition.name], frozenset):
                return None if condition.choice in value else False
            return None if value is None else value == condition.choice
        if isinstance(condition, Not):
            inner = self.truth(condition.operand, values)
            return None if inner is None else not inner
        assert isinstance(condition, (And, Or))
        decisive = isinstance(condition, Or)
        verdict: Truth = not decisive
        for operand in condition.operands:
            inner = self.truth(operand, values)
            if inner is decisive:
                return decisive
            if inner is None:
                verdict = None
        return verdict

    def _is_why(self, reason: Reason, values: Values) -> bool:
        needs = (self.truth(condition, values) for condition in (*reason.given, reason.part))
        return not self._any_holds(reason.unless, values) and all(needs)

    def _any_holds(self, conditions: Iterable[Expression], values: Values) -> bool:
        return any(self.truth(condition, values) for condition in conditions)

    def _compared(self, formula: Expression, values: Values) -> Ends | None:
        """Computed numbers are rounded. Literals, settings and answers stand as typed."""
        if isinstance(formula, Constant):
            return formula.value, formula.value
        if isinstance(formula, Variable):
            value, as_typed = values[formula.name], formula.name in self._as_typed
        else:
            value, as_typed = number(formula, values), False
        if isinstance(value, Decimal):
            value = value if as_typed else rounded(value)
            return value, value
        assert value is None or isinstance(value, Span)
        return value if value is None or as_typed else (rounded(value.low), rounded(value.high))

    def possible(
        self, branches: Iterable[Branch[T]], values: Values
    ) -> Iterator[tuple[int, Truth]]:
        """The places of the first branch that holds and of every unknown one before it."""
        for place, (condition, _) in enumerate(branches):
            verdict = True if condition is None else self.truth(condition, values)
            if verdict is not False:
                yield place, verdict
            if verdict:
                return

    def _function(self, node: FirstMatch | Lookup | Sum) -> Callable[[Values], Value]:
        if isinstance(node, Sum):
            return partial(_sum, node)
        if isinstance(node, Lookup):
            return _cached(node.reads, partial(_looked_up, node))
        if not isinstance(node, Probability):
            return _cached(node.reads, partial(self._first_match, node))
        between = self.program.steps_to(node)
        read = {name for step in (node.name, *between) for name in self.program.reads[step]}
        return _cached(sorted(read - set(between)), partial(self._probability, node, between))

    def _first_match(self, node: FirstMatch, values: Values) -> Value:
        if node.answers:
            return {True: YES, False: NO, None: None}[self.truth(node.branches[0].then, values)]
        places = self.possible(node.branches, values)
        span = _between([number(node.branches[place].then, values) for place, _ in places])
        return span if isinstance(node, Item) or isinstance(span, Decimal) else None

    def _probability(self, node: Probability, between: Iterable[str], values: Values) -> Value:
        total = values.get(node.total or "")
        ends = []
        for end in total if isinstance(total, Span) else [total]:
            at_end = {**values, node.total or "": end}
            for name in between:
                at_end[name] = self._first_match(self.program.formulas[name], at_end)
            ends.append(number(node.branches[0].then, at_end))
        return _between(ends)

    def _choose(self, decision: Decision, values: Values) -> _Choice:
        branches = decision.branches
        places = dict(self.possible(branches, values))
        reached = {branches[place].then for place in places}
        unknown = (branches[place].condition for place, holds in places.items() if not holds)
        rule = max(places) if max(places) < len(decision.rules) else None
        reasons = [] if rule is None else decision.reasons[rule]
        return _Choice(
            possible=tuple(result for result in decision.results if result in reached),
            open_names=names(*unknown),
            rule=rule,
            reasons=tuple(dict.fromkeys(r.part for r in reasons if self._is_why(r, values))),
        )

    def _needed(
        self, unknown: Iterable[str], read: Iterable[str], values: Values
    ) -> tuple[str, ...]:
        """The unknown answers that these names depend on, except through what is settled."""
        program, waiting, seen = self.program, list(read), set()
        while waiting:
            name = waiting.pop()
            is_settled = name in program.owner and isinstance(values[name], _SETTLED)
            if name in program.uncertain and name not in seen and not is_settled:
                seen.add(name)
                waiting += program.reads[name]
        return tuple(name for name in unknown if name in seen)


def _compute(name: str, function: Callable[[Values], Value], state: _State) -> None:
    state.values[name] = function(state.values)


def _assume_points(item: Item, state: _State) -> None:
    if not isinstance(state.values[item.name], Decimal):
        state.values[item.name] = item.if_unknown
        state.assumed.append(item.name)


def _looked_up(node: Lookup, values: Values) -> Decimal | None:
    row, onward, share = 0, 0, Decimal(0)
    for number_of_axis, axis in enumerate(node.table.axes):
        value = values[axis.name]
        key = rounded(value) if isinstance(value, Decimal) else value
        if not isinstance(key, str | Decimal) or (place := axis.place_of(key)) is None:
            return None
        row += place * node.table.stride(number_of_axis)
        if axis.interpolated and isinstance(key, Decimal):
            before, after = axis.edges[place : place + 2]
            onward, share = node.table.stride(number_of_axis), (key - before) / (after - before)
    return node.cells[row] + share * (node.cells[row + onward] - node.cells[row])


def _is_prorated(node: Sum, values: Values) -> bool:
    if not (rule := node.prorated):
        return False
    return 0 < sum(not isinstance(values[name], Decimal) for name in rule.items) <= rule.up_to


def _sum(node: Sum, values: Values) -> Value:
    points: list[Any] = [values[name] for name in node.items]
    if (rule := node.prorated) and _is_prorated(node, values):
        given = [value for name in rule.items if isinstance(value := values[name], Decimal)]
        scaled = _EXACT.divide(sum(given) * len(rule.items), len(given))
        points = [values[name] for name in node.items if name not in rule.items]
        points.append(OPERATIONS["round"](scaled) if rule.rounds else scaled)
    kinds = set(map(type, points))
    if NoneType in kinds:
        return None
    if Span not in kinds:
        return rounded(reduce(_EXACT.add, points))
    ends = ([value[end] if type(value) is Span else value for value in points] for end in (0, 1))
    return _between([rounded(reduce(_EXACT.add, end)) for end in ends])


def _value_of(question: Question, answer: Answer) -> Value:
    if isinstance(answer, str):
        return question.beyond[answer] if isinstance(question, Measurement) else answer
    if answer is None or isinstance(answer, Decimal):
        return answer
    assert isinstance(question, Measurement)
    return convert(question, answer)


def _between(numbers: list[Decimal | None]) -> Decimal | Span | None:
    known = [value for value in numbers if value is not None]
    if len(known) < len(numbers):
        return None
    low, high = min(known), max(known)
    return low if rounded(low) == rounded(high) else Span(low, high)


def compare(relation: str, a: Ends, b: Ends) -> Truth:
    """True or false only if it is so for every value in the two spans."""
    (a_low, a_high), (b_low, b_high) = a, b
    if relation in ("=", "!="):
        apart = a_high < b_low or b_high < a_low
        same = a_low == a_high == b_low == b_high
        return same == (relation == "=") if same or apart else None
    holds = RELATIONS[relation]
    verdict: bool = holds(a_low, b_high)
    return verdict if verdict == holds(a_high, b_low) else None


def _cached(read: Iterable[str], function: Callable[[Values], T]) -> Callable[[Values], T]:
    """`function`, which reads only these names, called once for each set of their values."""
    listed = tuple(read)
    inputs_in = itemgetter(*listed) if listed else lambda _: ()
    found: dict[object, T] = {}

    def cached(values: Values) -> T:
        inputs = inputs_in(values)
        try:
            return found[inputs]
        except KeyError:
            if len(found) >= _CACHE_SIZE:
                found.clear()
            found[inputs] = value = function(values)
            return value

    return cached
