"""The reference meaning of a score, in decimal arithmetic and three-valued logic.

It shares only the parsed model with the targets, so that their agreement means something.
"""

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache, reduce
from typing import Any, NamedTuple, TypeVar

from scoreform.definition.scalars import Span
from scoreform.definition.schema import (
    ENTERED_VALUE,
    NOT_APPLICABLE,
    UNDECIDED,
    Branch,
    MeasurementSpec,
    QuestionSpec,
)
from scoreform.expressions.nodes import (
    COMPARED_PLACES,
    POINTS,
    PROBABILITY,
    TOTAL,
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
from scoreform.expressions.reasons import Reason, reasons_for
from scoreform.expressions.types import NO, YES
from scoreform.program.answers import Answer, Answers, Born, InOtherUnit, stand_in
from scoreform.program.program import Program
from scoreform.system.errors import Problem, ScoreformError

Value = str | Decimal | Span | None
"""An answer or a number; a span for points, totals and probabilities that are open; or unknown."""
Values = Mapping[str, Value]
Truth = bool | None
T = TypeVar("T")

_EXACT = Context(prec=40)
_LN_2 = _EXACT.ln(2)
_ROUNDING = Context(prec=400, rounding=ROUND_HALF_UP)
_COMPARED_STEP = Decimal(1).scaleb(-COMPARED_PLACES)
_REMEMBERED = 4_096


@dataclass(frozen=True, slots=True)
class Outcome:
    result: str | None
    """A result's name, `undecided` or `not_applicable`. None while a question is unanswered."""
    values: Values
    """Of every name that an expression can use."""
    asked: tuple[str, ...]
    unanswered: tuple[str, ...]
    assumed: tuple[str, ...]
    """The questions and the `points.<item>` to which an `if_unknown` rule was applied."""
    scored: bool
    """Every question has its answer, and no gate has stopped the form."""
    possible: tuple[str, ...] = ()
    """The results still possible, most severe first."""
    needed: tuple[str, ...] = ()
    """The unknown answers that stand between an undecided person and a result."""
    rule: int | None = None
    """The place in `rules` of the first rule that holds."""
    reasons: tuple[Expression, ...] = ()
    """The parts of that rule's condition that make it hold."""

    def span(self, name: str) -> Span | None:
        value = self.values.get(name)
        assert not isinstance(value, str)
        return Span(value, value) if isinstance(value, Decimal) else value

    def exact(self, name: str) -> Decimal | None:
        value = self.values.get(name)
        return value if isinstance(value, Decimal) else None

    @property
    def total(self) -> Decimal | None:
        return self.exact(TOTAL)

    @property
    def total_min(self) -> Decimal | None:
        return span.low if (span := self.span(TOTAL)) else None

    @property
    def total_max(self) -> Decimal | None:
        return span.high if (span := self.span(TOTAL)) else None

    @property
    def probability(self) -> Decimal | None:
        return self.exact(PROBABILITY)


def rounded(number: Decimal) -> Decimal:
    return number.quantize(_COMPARED_STEP, context=_ROUNDING)


def _logistic(x: Decimal) -> Decimal:
    odds = _EXACT.exp(_EXACT.minus(_EXACT.abs(x)))  # Never above 1, so it cannot overflow.
    return _EXACT.divide(odds if x < 0 else 1, _EXACT.add(1, odds))


_OPERATIONS: Mapping[str, Callable[..., Decimal]] = {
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
    return _OPERATIONS[formula.operator](*operands)


def convert(question: MeasurementSpec, answer: Decimal | InOtherUnit | Born) -> Decimal:
    """An answer in the question's own unit."""
    if isinstance(answer, InOtherUnit):
        converted = number(question.other_units[answer.unit], {ENTERED_VALUE: answer.number})
        assert converted is not None
        return rounded(converted)
    if isinstance(answer, Born):
        months = answer.completed_months
        return Decimal(months // 12 if question.from_birth_date == "years" else months)
    return answer


class _Decision(NamedTuple):
    possible: tuple[str, ...]
    open_names: tuple[str, ...]
    """What the conditions that are unknown read."""
    rule: int | None
    reasons: tuple[Expression, ...]


class Evaluator:
    """Scores one person at a time. Each step remembers its value for inputs that it has seen."""

    def __init__(self, graph: Program) -> None:
        self.graph = graph
        self.score = score = graph.score
        self._as_typed = score.questions.keys() | score.settings.keys()
        self._settings = {name: setting.value for name, setting in score.settings.items()}
        self._rules_for_unknown = {
            POINTS + name: item.if_unknown
            for name, item in score.points.items()
            if item.if_unknown is not None
        }
        self._early: list[tuple[str, QuestionSpec | None, list[Expression]]] = []
        self._late: list[str] = []
        for name in graph.order:
            if graph.waits_for_scoring([name]):
                self._late.append(name)
            elif name not in score.settings:
                gates = [g.stops_if for g in graph.gates if g.after == graph.place.get(name)]
                self._early.append((name, score.questions.get(name), gates))
        self._last_gates = [g.stops_if for g in graph.gates if g.after == len(score.questions)]
        self._steps = {name: self._step(name) for name in graph.branches} | {TOTAL: self._total}
        conditions = names(*(branch.condition for branch in score.decisions))
        self._reasons = [reasons_for(rule.if_) for rule in score.rules]
        self._decide = _remembering(conditions, self._decision)

    def evaluate(self, answers: Answers) -> Outcome:
        """The answers must be valid. Those to questions that are not asked are ignored."""
        try:
            return self._evaluate(answers)
        except ArithmeticError as error:
            cause = f"A formula of '{self.score.id}' has no value for these answers."
            fix = "Narrow the questions' ranges so that no divisor or logarithm reaches zero."
            raise ScoreformError(Problem(cause, fix)) from error

    def _evaluate(self, answers: Answers) -> Outcome:
        values: dict[str, Value] = dict(self._settings)
        asked, unanswered = [], []
        assumed: list[str] = []
        stopped = False
        for name, question, gates in self._early:
            if question is None:
                self._work_out(name, values, assumed)
                continue
            values[name] = None
            if stopped or (gates and (stopped := self._any_holds(gates, values))):
                continue
            is_asked = True if question.ask_if is None else self.truth(question.ask_if, values)
            if is_asked:
                asked.append(name)
                if name not in answers:
                    unanswered.append(name)
                    continue
                values[name] = _value_of(question, answers[name])
            elif is_asked is False:
                values[name] = stand_in(question, question.if_not_asked)
            if question.if_unknown and values[name] is None:
                values[name] = stand_in(question, question.if_unknown)
                assumed.append(name)

        scored = not (unanswered or stopped or self._any_holds(self._last_gates, values))
        for name in self._late:
            if name in (TOTAL, PROBABILITY) and not scored:
                values[name] = None
            else:
                self._work_out(name, values, assumed)

        facts = values, tuple(asked), tuple(unanswered), tuple(assumed), scored
        if unanswered:
            return Outcome(None, *facts)
        if self.score.applies_if and self.truth(self.score.applies_if, values) is False:
            return Outcome(NOT_APPLICABLE, *facts)
        possible, open_names, rule, reasons = self._decide(values)
        if len(possible) == 1:
            return Outcome(possible[0], *facts, possible, (), rule, reasons)
        unknown = [name for name in asked if answers[name] is None and values[name] is None]
        needed = self._needed(unknown, open_names, values)
        return Outcome(UNDECIDED, *facts, possible, needed, rule, reasons)

    def _work_out(self, name: str, values: dict[str, Value], assumed: list[str]) -> None:
        values[name] = value = self._steps[name](values)
        if name in self._rules_for_unknown and not isinstance(value, Decimal):
            values[name] = self._rules_for_unknown[name]
            assumed.append(name)

    def truth(self, condition: Expression, values: Values) -> Truth:
        match condition:
            case Variable(name):
                return None if values[name] is None else values[name] == YES
            case Is(name, choice):
                return None if values[name] is None else values[name] == choice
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
        assert not isinstance(value, str)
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

    def _step(self, name: str) -> Callable[[Values], Value]:
        graph = self.graph
        if name == PROBABILITY:
            read = {r for step in (name, *graph.after_total) for r in graph.reads[step]}
            return _remembering(sorted(read - set(graph.after_total)), self._probability)
        return _remembering(graph.reads[name], lambda values: self._first_match(name, values))

    def _first_match(self, name: str, values: Values) -> Value:
        branches = self.graph.branches[name]
        if self.graph.vocabulary.answers[name]:
            return {True: YES, False: NO, None: None}[self.truth(branches[0].then, values)]
        places = self.possible(branches, values)
        span = _between([number(branches[place].then, values) for place, _ in places])
        return span if name.startswith(POINTS) or isinstance(span, Decimal) else None

    def _total(self, values: Values) -> Value:
        points: list[Any] = [values[name] for name in self.graph.reads[TOTAL]]
        if all(type(value) is Decimal for value in points):
            return rounded(reduce(_EXACT.add, points))
        if any(value is None for value in points):
            return None
        ends = zip(
            *(value if type(value) is Span else (value, value) for value in points), strict=True
        )
        return _between([rounded(reduce(_EXACT.add, end)) for end in ends])

    def _probability(self, values: Values) -> Value:
        assert self.score.probability
        total = values.get(TOTAL)
        ends = []
        for end in total if isinstance(total, Span) else [total]:
            at_end = {**values, TOTAL: end}
            for name in self.graph.after_total:
                at_end[name] = self._first_match(name, at_end)
            ends.append(number(self.score.probability, at_end))
        return _between(ends)

    def _decision(self, values: Values) -> _Decision:
        decisions = self.score.decisions
        places = dict(self.possible(decisions, values))
        reached = {decisions[place].then for place in places}
        unknown = (decisions[place].condition for place, holds in places.items() if not holds)
        rule = max(places) if max(places) < len(self.score.rules) else None
        reasons = [] if rule is None else self._reasons[rule]
        return _Decision(
            possible=tuple(result for result in self.score.results if result in reached),
            open_names=names(*unknown),
            rule=rule,
            reasons=tuple(dict.fromkeys(r.part for r in reasons if self._is_why(r, values))),
        )

    def _needed(self, unknown: list[str], read: Iterable[str], values: Values) -> tuple[str, ...]:
        """The unknown answers behind these names, short of what an answer or a rule settles."""
        waiting, seen = list(read), set()
        while waiting:
            name = waiting.pop()
            is_settled = name.startswith(POINTS) and isinstance(values[name], Decimal)
            if name in self.graph.uncertain and name not in seen and not is_settled:
                seen.add(name)
                waiting += self.graph.reads[name]
        return tuple(name for name in unknown if name in seen)


def _value_of(question: QuestionSpec, answer: Answer) -> Value:
    if isinstance(answer, InOtherUnit | Born):
        assert isinstance(question, MeasurementSpec)
        return convert(question, answer)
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
    holds = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}[relation]
    verdicts = {holds(a.low, b.high), holds(a.high, b.low)}
    return verdicts.pop() if len(verdicts) == 1 else None


def _remembering(read: Iterable[str], step: Callable[[Values], T]) -> Callable[[Values], T]:
    """`step`, which reads only these names, worked out once for each set of their values."""
    listed = tuple(read)

    @lru_cache(_REMEMBERED)
    def remembered(*inputs: Value) -> T:
        return step(dict(zip(listed, inputs, strict=True)))

    return lambda values: remembered(*map(values.__getitem__, listed))
