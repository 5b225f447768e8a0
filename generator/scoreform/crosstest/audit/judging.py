"""Whether what a record holds is what the definition gives for its answers."""

from collections.abc import Iterator
from decimal import Decimal
from random import Random
from typing import NamedTuple

from scoreform.cases.levels import levels_of
from scoreform.cases.patterns import combinations
from scoreform.crosstest.audit import xpath
from scoreform.crosstest.audit.binding import EITHER
from scoreform.crosstest.audit.entries import Translator
from scoreform.crosstest.audit.filling import Filled
from scoreform.crosstest.audit.sources import Entries
from scoreform.expressions.numbers import Span, parse_number, plain
from scoreform.program.answers import Answer, Answers
from scoreform.program.nodes import NOT_APPLICABLE, UNDECIDED
from scoreform.reference.evaluator import Evaluator, Outcome, rounded
from scoreform.system.errors import InvalidValueError

_TOLERANCE = Decimal("1e-8")
_MOST_COMPLETIONS = 200


class Discrepancy(NamedTuple):
    output: str
    """The name of a total, a probability or a decision."""
    expected: str
    found: str
    is_open: bool
    """The definition gives no one value, because an answer is blank or unknown."""


class Judgement(NamedTuple):
    outcome: Outcome
    compared: tuple[str, ...]
    differences: tuple[Discrepancy, ...]
    """At most one for each decision: a wrong total explains a wrong result."""
    every_difference: tuple[Discrepancy, ...]


class Judge:
    def __init__(self, translator: Translator, plainest: Answers, context: Entries) -> None:
        """`context` holds the answers to the surroundings with which the score is given."""
        self.translator, self.context = translator, context
        self.program, self.scope = translator.program, translator.scope
        self.outputs = self.scope.binding.outputs
        self.evaluator = Evaluator(self.program)
        self._unread = {n: answer for n, answer in plainest.items() if n not in translator.inputs}
        outline, binding = self.scope.outline, self.scope.binding
        self._gates = {
            row: [
                r for r in outline.behind(outline.shown_by(row), self.scope.fields) if r in context
            ]
            for row in (*binding.input_rows, *binding.output_rows, *context)
        }
        self._operands = outline.operands(binding.output_rows, self.scope.fields)

    def closed(self, filled: Filled) -> set[str]:
        """The score's rows that the surroundings hide.

        Without consent, say, nobody learns the answers. But if the score's own answers hide a
        question, the patient still has the sign that was not asked about.
        """
        hidden = self._gates.keys() - filled.shown - self.context.keys()
        return {row for row in hidden if self._changed_gates(row, filled)}

    def closing(self, filled: Filled) -> set[str]:
        """The surroundings that hide them."""
        return {gate for row in self.closed(filled) for gate in self._changed_gates(row, filled)}

    def stand_ins(self, filled: Filled) -> list[str]:
        """Questions that are asked in place of one of the score's, as in another unit."""
        gates = self.closing(filled)
        asked = (row for row in self.context if row in filled.shown and row in self._operands)
        return [row for row in asked if gates.intersection(self._gates[row])]

    def _changed_gates(self, row: str, filled: Filled) -> list[str]:
        return [gate for gate in self._gates[row] if filled.entries[gate] != self.context[gate]]

    def judge(self, filled: Filled) -> Judgement:
        """Raises `InvalidValueError` for answers that the definition does not allow."""
        closed, answers = self.closed(filled), self.translator.answers(filled.entries)
        if closed and self.stand_ins(filled):
            raise InvalidValueError("The mapping does not say what the answers are.")
        for name, source in self.translator.inputs.items() if closed else ():
            if not closed.isdisjoint(source.rows):
                answers.pop(name, None)
        answers |= self._unread
        outcome = self.evaluator.evaluate(answers)
        if outcome.contradicted:
            raise InvalidValueError("The answers contradict each other.")
        compared, every = [], []
        first: dict[str, Discrepancy] = {}
        for output, source in self.outputs.items():
            if not closed.isdisjoint(source.rows) or self._is_skipped(output, outcome):
                continue
            compared.append(output)
            if difference := self._difference(output, self.found(output, filled), answers, outcome):
                every.append(difference)
                first.setdefault(self.program.owner[output], difference)
        return Judgement(outcome, tuple(compared), tuple(first.values()), tuple(every))

    def _is_skipped(self, output: str, outcome: Outcome) -> bool:
        """Where a rule stops the questions, the definition has a result and no total."""
        verdict = outcome.verdicts[self.program.owner[output]]
        return output not in self.program.decisions and bool(verdict.result) and not verdict.scored

    def found(self, output: str, filled: Filled) -> str:
        source = self.outputs[output]
        try:
            return source.meaning(filled.values)
        except InvalidValueError:
            return " ".join(filled.values[row] for row in source.rows)

    def expected(self, output: str, outcome: Outcome) -> str:
        if output in self.program.decisions:
            return outcome.verdicts[output].result or ""
        span = outcome.span(output)
        return str(Span(*map(rounded, span))) if span else ""

    def _difference(
        self, output: str, found: str, answers: Answers, outcome: Outcome
    ) -> Discrepancy | None:
        expected = self.expected(output, outcome)
        is_result = output in self.program.decisions
        is_open = expected in ("", UNDECIDED) if is_result else outcome.exact(output) is None
        if self.agrees(output, found, outcome):
            return None
        if (is_open or expected == NOT_APPLICABLE) and not found:
            return None
        if not expected and (found == UNDECIDED or self._is_sure(output, found, answers)):
            return None
        return Discrepancy(output, expected, found, is_open)

    def agrees(self, output: str, found: str, outcome: Outcome) -> bool:
        if output in self.program.decisions:
            return outcome.verdicts[output].result in found.lower().split(EITHER)
        expected, number = outcome.exact(output), as_number(found)
        if expected is None or number is None:
            return False
        return abs(expected - number) <= self._rounding(output) + _TOLERANCE

    def _rounding(self, output: str) -> Decimal:
        """A form may round a probability."""
        source = self.outputs[output]
        if output in self.program.sums or len(source.rows) != 1:
            return Decimal(0)
        (row,) = source.rows
        places = xpath.rounded_to(self.scope.outline.rows[row].expressions.get("calculate", ""))
        if places is None:
            return Decimal(0)
        half = Decimal(5).scaleb(-1 - places)
        zero, up = (as_number(source.meaning({row: plain(x)})) or Decimal(0) for x in (0, half))
        return abs(up - zero)

    def _is_sure(self, output: str, found: str, answers: Answers) -> bool:
        """Whether the form is right whatever the missing answers are."""
        return all(self.agrees(output, found, each) for each in self._completed(answers))

    def _completed(self, answers: Answers) -> Iterator[Outcome]:
        blank = (name for name in self.program.questions if name not in answers)
        levels: dict[str, list[Answer]] = {
            name: [a for a in (*own.coarse, *own.fine) if a is not None]
            for name in blank
            for own in [levels_of(self.program, name)]
        }
        for more in combinations(levels, _MOST_COMPLETIONS, Random(0)):
            if not (outcome := self.evaluator.evaluate({**answers, **more})).contradicted:
                yield outcome


def as_number(text: str) -> Decimal | None:
    try:
        return parse_number(text)
    except InvalidValueError:
        return None
