"""The reference meaning of a score, in decimal arithmetic and three-valued logic.

It shares only the program with the targets, so that their agreement means something.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from decimal import ROUND_FLOOR, ROUND_HALF_UP, Context, Decimal
from functools import lru_cache, partial, reduce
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
from scoreform.program.program import Program
from scoreform.system.errors import Problem, ScoreformError

Value = str | Decimal | Span | frozenset[str] | None
"""A word or a number; all that it can be, if it is open; or unknown."""
Values = Mapping[str, Value]
Truth = bool | None
T = TypeVar("T")

_EXACT = Context(prec=40)
_LN_2 = _EXACT.ln(2)
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)
_COMPARED_STEP = Decimal(1).scaleb(-COMPARED_PLACES)
_CACHE_SIZE = 4_096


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
        value = self.values.get(name or "")
        assert not isinstance(value, str | frozenset)
        return Span(value, value) if isinstance(value, Decimal) else value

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

    values: dict[str, Value]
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

    def __init__(self, program: Program) -> None:
        self.program = program
        self._as_typed = program.questions.keys() | program.settings.keys()
        self._settings = {name: setting.value for name, setting in program.settings.items()}
        self._if_unknown = {
            name: item.if_unknown
            for name, item in program.items.items()
            if item.if_unknown is not None
        }
        self._nodes = [program.nodes[name] for name in program.order if name not in self._settings]
        computed: list[FirstMatch | Lookup | Sum]
        computed = [*program.formulas.values(), *program.lookups.values(), *program.sums.values()]
        self.functions = {node.name: self._function(node) for node in computed}
        self._choosers = {
            name: _cached(names(*decision.tests), partial(self._choose, decision))
            for name, decision in program.decisions.items()
        }
        self._gates_before = {
            name: [gate for gate in program.gates if gate.after == place]
            for name, place in program.place.items()
        }
        self._stops = {name: [test for test, _ in d.stops] for name, d in program.decisions.items()}

    def evaluate(self, answers: Answers) -> Outcome:
        """The answers must be valid. Those to questions that are not asked are ignored."""
        try:
            return self._evaluate(answers)
        except ArithmeticError as error:
            cause = f"A formula of '{self.program.about.id}' has no value for these answers."
            fix = "Narrow the questions' ranges so that no divisor or logarithm reaches zero."
            raise ScoreformError(Problem(cause, fix)) from error

    def _evaluate(self, answers: Answers) -> Outcome:
        program, state = self.program, _State(dict(self._settings))
        values, verdicts = state.values, {}
        for node in self._nodes:
            name = node.name
            if isinstance(node, Question):
                self._ask(node, answers, state)
            elif isinstance(node, Check):
                if self.truth(node.require, values) is False:
                    state.contradicted.append(name)
                    state.lacking.add(name)
            elif isinstance(node, Decision):
                verdicts[name] = verdict = self._decide(node, state)
                values[name] = (
                    frozenset(verdict.possible) if verdict.possible[1:] else verdict.result
                )
                state.lacking.update(() if verdict.result else [name])
            elif isinstance(node, Sum | Probability) and not self._is_scored(
                program.owner[name], state
            ):
                values[name] = None
            else:
                self._compute(name, values, state.assumed)
        lists = state.asked, state.unanswered, state.assumed, state.contradicted
        return Outcome(values, verdicts, *map(tuple, lists))

    def _ask(self, question: Question, answers: Answers, state: _State) -> None:
        name, values, stopped = question.name, state.values, state.stopped
        for gate in self._gates_before[name]:
            if gate.decision not in stopped and self.truth(gate.stops_if, values):
                stopped.add(gate.decision)
        values[name], askers = None, self.program.askers[name]
        if stopped and askers and stopped.issuperset(askers):
            return
        is_asked = True if question.ask_if is None else self.truth(question.ask_if, values)
        if is_asked:
            state.asked.append(name)
            if name not in answers:
                state.unanswered.append(name)
                waits = self.program.waits_for
                state.waiting.update(d for d in askers if d not in stopped and name in waits[d])
                return
            values[name] = _value_of(question, answers[name])
        elif is_asked is False:
            values[name] = question.if_not_asked
        if values[name] is None and question.if_unknown is not None:
            values[name] = question.if_unknown
            state.assumed.append(name)

    def _is_complete(self, decision: str, state: _State) -> bool:
        needed = self.program.waits_for[decision]
        return decision not in state.waiting and needed.isdisjoint(state.lacking)

    def _is_scored(self, decision: str, state: _State) -> bool:
        if decision in state.stopped or not self._is_complete(decision, state):
            return False
        return not self._any_holds(self._stops[decision], state.values)

    def _compute(self, name: str, values: dict[str, Value], assumed: list[str]) -> None:
        values[name] = value = self.functions[name](values)
        if name in self.program.sums and _is_prorated(self.program.sums[name], values):
            assumed.append(name)
        if name in self._if_unknown and not isinstance(value, Decimal):
            values[name] = self._if_unknown[name]
            assumed.append(name)

    def _decide(self, decision: Decision, state: _State) -> Verdict:
        if not self._is_complete(decision.name, state):
            return _WAITING
        values, scored = state.values, self._is_scored(decision.name, state)
        if decision.applies_if and self.truth(decision.applies_if, values) is False:
            return Verdict(NOT_APPLICABLE, scored)
        possible, open_names, rule, reasons = self._choosers[decision.name](values)
        if len(possible) == 1:
            return Verdict(possible[0], scored, possible, (), rule, reasons)
        given = (name for name in state.asked if name not in state.unanswered)
        unknown = (name for name in given if not isinstance(values[name], str | Decimal))
        needed = self._needed(unknown, open_names, values)
        return Verdict(UNDECIDED, scored, possible, needed, rule, reasons)

    def truth(self, condition: Expression, values: Values) -> Truth:
        match condition:
            case Variable(name):
                return None if values[name] is None else values[name] == YES
            case Is(name, choice):
                if isinstance(value := values[name], frozenset):
                    return None if choice in value else False
                return None if value is None else value == choice
            case Not(operand):
                inner = self.truth(operand, values)
                return None if inner is None else not inner
            case Comparison(relation, left, right):
                a, b = self._compared(left, values), self._compared(right, values)
                return None if a is None or b is None else compare(relation, a, b)
        assert isinstance(condition, And | Or)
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

    def _compared(self, formula: Expression, values: Values) -> Span | None:
        """Computed numbers are rounded. Literals, settings and answers stand as typed."""
        value = values[formula.name] if isinstance(formula, Variable) else number(formula, values)
        assert not isinstance(value, str | frozenset)
        span = Span(value, value) if isinstance(value, Decimal) else value
        as_typed = isinstance(formula, Constant) or getattr(formula, "name", "") in self._as_typed
        return span if span is None or as_typed else Span(*map(rounded, span))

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
            is_settled = name in program.owner and isinstance(values[name], Decimal | str)
            if name in program.uncertain and name not in seen and not is_settled:
                seen.add(name)
                waiting += program.reads[name]
        return tuple(name for name in unknown if name in seen)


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
    if all(type(value) is Decimal for value in points):
        return rounded(reduce(_EXACT.add, points))
    if any(value is None for value in points):
        return None
    ends = zip(*(value if type(value) is Span else (value, value) for value in points), strict=True)
    return _between([rounded(reduce(_EXACT.add, end)) for end in ends])


def _value_of(question: Question, answer: Answer) -> Value:
    if isinstance(answer, InOtherUnit | Born):
        assert isinstance(question, Measurement)
        return convert(question, answer)
    if isinstance(question, Measurement) and isinstance(answer, str):
        return question.beyond[answer]
    return answer


def _between(numbers: list[Decimal | None]) -> Decimal | Span | None:
    known = [value for value in numbers if value is not None]
    if len(known) < len(numbers):
        return None
    low, high = min(known), max(known)
    return low if rounded(low) == rounded(high) else Span(low, high)


def compare(relation: str, a: Span, b: Span) -> Truth:
    """True or false only if it is so for every value in the two spans."""
    if relation in ("=", "!="):
        apart = a.high < b.low or b.high < a.low
        same = a.low == a.high == b.low == b.high
        return same == (relation == "=") if same or apart else None
    holds = RELATIONS[relation]
    verdicts = {holds(a.low, b.high), holds(a.high, b.low)}
    return verdicts.pop() if len(verdicts) == 1 else None


def _cached(read: Iterable[str], function: Callable[[Values], T]) -> Callable[[Values], T]:
    """`function`, which reads only these names, called once for each set of their values."""
    listed = tuple(read)

    @lru_cache(_CACHE_SIZE)
    def of_inputs(*inputs: Value) -> T:
        return function(dict(zip(listed, inputs, strict=True)))

    return lambda values: of_inputs(*map(values.__getitem__, listed))
