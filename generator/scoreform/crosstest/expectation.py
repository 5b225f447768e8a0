"""What a form must hold and show for a patient, according to the reference evaluator."""

from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache

from scoreform.engines.protocol import Reading, Watch, reading
from scoreform.expressions.nodes import PROBABILITY
from scoreform.expressions.numbers import Span
from scoreform.program import fields
from scoreform.program.answers import Answer, Answers
from scoreform.program.display import display_of, figure, has_fixed_values
from scoreform.program.nodes import (
    NOT_APPLICABLE,
    UNDECIDED,
    Calculated,
    Item,
    Measurement,
    Probability,
    Setting,
)
from scoreform.program.program import Program
from scoreform.reference.evaluator import Evaluator, Outcome, Value, Verdict, rounded

State = Mapping[str, Reading]

TOLERANCE = 1e-8
"""For continuous values. Points, totals of points and results must match exactly."""

_CACHE_SIZE = 8_192


class Expectation:
    """Knows the names of the form's rows, and nothing of the expressions in them."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.evaluator = Evaluator(program)
        self._computed = [*program.settings, *program.formulas, *program.sums]
        self._converted = [name for name, q in program.measurements.items() if q.other_units]
        self._question = lru_cache(_CACHE_SIZE)(self._of_question)
        self._value = lru_cache(_CACHE_SIZE)(self._of_value)
        self._verdict = lru_cache(_CACHE_SIZE)(self._of_verdict)
        self._displays = {n: display_of(program, n) for n in (*program.formulas, *program.sums)}
        self._hidden = dict.fromkeys(fields.question_fields(program), False)
        self.continuous = frozenset(
            field
            for node in (program.nodes[name] for name in self._displays)
            if isinstance(node, Probability)
            or not (node.answers or has_fixed_values(program, node.name))
            for field in (node.field, *fields.range_fields(node))
        )

    @property
    def everything(self) -> Watch:
        """Every row that an expectation can speak of. A form need not have them all."""
        state = self.of({})[1]
        visible = frozenset(name for name, value in state.items() if isinstance(value, bool))
        return Watch(frozenset(state) - visible, visible)

    def of(self, answers: Answers) -> tuple[Outcome, dict[str, Reading]]:
        outcome = self.evaluator.evaluate(answers)
        state: dict[str, Reading] = {**self._hidden}
        for name, verdict in outcome.verdicts.items():
            state.update(self._verdict(name, verdict, outcome.assumed))
        for name in outcome.asked:
            state.update(self._question(name, answers.get(name), name in answers))
        for name in self._converted:
            state[f"value__{name}"] = _number(outcome.exact(name))
        values, has_result, scored = outcome.values, bool(verdict.result), verdict.scored
        for name in self._computed:
            state.update(self._value(name, values[name], has_result, scored))
        return outcome, state

    def agree(self, field: str, expected: Reading, found: Reading) -> bool:
        if field in self.continuous and type(expected) is float and type(found) is float:
            # A phone holds 16 digits, so the tolerance grows with numbers beyond ten thousand.
            return abs(expected - found) <= TOLERANCE * 1.000001 + abs(expected) * 1e-12
        return expected == found

    def _of_question(self, name: str, answer: Answer, is_answered: bool) -> State:
        question = self.program.questions[name]
        if is_answered:
            return dict.fromkeys(fields.entries(question, answer), True)
        if isinstance(question, Measurement) and not question.optional:
            offered = set(fields.fields_of(question))
            return dict.fromkeys(offered & {fields.unit_field(name), name}, True)
        return {next(fields.fields_of(question)): True}

    def _of_verdict(self, name: str, verdict: Verdict, assumed: tuple[str, ...]) -> State:
        program, result = self.program, verdict.result
        decision = program.decisions[name]
        notes = {("note", other): result == other for other in (UNDECIDED, NOT_APPLICABLE)}
        for own in decision.results:
            notes["result", own] = result == own
            notes["at_least", own] = decision.in_any_case(verdict.possible) == own
            notes["maybe", own] = result == UNDECIDED and own in verdict.possible
        notes |= {
            ("needed", question): question in verdict.needed for question in program.questions
        }
        for rule, reasons in enumerate(decision.reasons):
            for place, part in enumerate(dict.fromkeys(reason.part for reason in reasons), 1):
                is_why = verdict.rule == rule and part in verdict.reasons
                notes["rule", f"{rule + 1}__{place}"] = is_why
        state: dict[str, Reading] = {decision.field: result or ""}
        state |= {f"{kind}__{decision.prefix}{own}": shown for (kind, own), shown in notes.items()}
        state |= dict.fromkeys(() if decision.total else fields.TOTALS, "")
        state |= {} if decision.probability else {PROBABILITY: ""}
        state |= {f"assumed__{q}": bool(result) and q in assumed for q in program.questions}
        for item in program.items_of(decision):
            state[f"assumed__{item.field}"] = verdict.scored and item.name in assumed
        return state

    def _of_value(self, name: str, value: Value, has_result: bool, scored: bool) -> State:
        node, exact = self.program.nodes[name], value if isinstance(value, Decimal) else None
        field = node.field
        match node:
            case Setting():
                return {field: _number(exact)}
            case Calculated(answers=()):
                is_shown = has_result and exact is not None and node.show
                return {**self._with_figure(name, field, exact), f"show__{field}": is_shown}
            case Calculated():
                notes = {f"show__{field}__{a}": has_result and value == a for a in node.answers}
                return {field: str(value or ""), **(notes if node.show else {})}
            case Item():
                return {
                    **self._with_figure(name, field, exact),
                    f"earned__{node.short_name}": scored and bool(exact and rounded(exact)),
                    f"open__{node.short_name}": scored and exact is None,
                }
        low, high = value if isinstance(value, Span) else (exact, exact)
        lowest, highest = fields.range_fields(node)
        return {
            **self._with_figure(name, field, exact),
            **self._with_figure(name, lowest, low),
            **self._with_figure(name, highest, high),
            f"note__{field}": exact is not None,
            f"note__{field}_range": isinstance(value, Span),
        }

    def _with_figure(self, name: str, field: str, value: Decimal | None) -> State:
        shown = "" if value is None else reading(figure(value, self._displays[name]))
        return {field: _number(value), f"shown__{field}": shown}


def _number(value: Decimal | None) -> str | float:
    return "" if value is None else float(value)
