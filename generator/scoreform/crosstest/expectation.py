"""What a form must hold and show for a patient, according to the reference evaluator."""

from collections.abc import Mapping
from decimal import Decimal
from functools import lru_cache

from scoreform.definition.scalars import Span
from scoreform.definition.schema import NOT_APPLICABLE, UNDECIDED, MeasurementSpec
from scoreform.engines.protocol import Reading, Watch, reading
from scoreform.expressions.nodes import POINTS, PROBABILITY, TOTAL
from scoreform.expressions.reasons import reasons_for
from scoreform.expressions.types import NO, YES
from scoreform.program import fields
from scoreform.program.answers import Answer, Answers
from scoreform.program.display import display_of, has_fixed_values
from scoreform.program.program import Program
from scoreform.reference.evaluator import Evaluator, Outcome, Value, rounded
from scoreform.reference.explain import figure

State = Mapping[str, Reading]

TOLERANCE = 1e-8
"""For continuous values. Points, totals of points and results must match exactly."""

_REMEMBERED = 8_192


class Expectation:
    """Knows the names of the form's rows, and nothing of the expressions in them."""

    def __init__(self, graph: Program) -> None:
        self.graph = graph
        self.score = graph.score
        self.evaluator = Evaluator(graph)
        self._numbers = [name for name in graph.reads if name not in graph.place]
        self._converted = [
            name
            for name, question in self.score.questions.items()
            if isinstance(question, MeasurementSpec) and question.other_units
        ]
        self._question = lru_cache(_REMEMBERED)(self._of_question)
        self._value = lru_cache(_REMEMBERED)(self._of_value)
        self._displays = {
            n: display_of(graph, n) for n in self._numbers if n not in self.score.settings
        }
        self._reasons = [
            dict.fromkeys(reason.part for reason in reasons_for(rule.if_))
            for rule in self.score.rules
        ]
        self._verdicts: dict[object, State] = {}
        self._hidden = dict.fromkeys(fields.question_fields(self.score), False)
        self.continuous = frozenset(
            field
            for name in graph.branches.keys() | {TOTAL} & graph.reads.keys()
            if name == PROBABILITY
            or not (graph.vocabulary.answers[name] or has_fixed_values(graph, name))
            for field in (name.replace(POINTS, "points_"), f"{name}_min", f"{name}_max")
        )

    @property
    def everything(self) -> Watch:
        """Every row that an expectation can speak of. A form need not have them all."""
        state = self.of({})[1]
        visible = frozenset(name for name, value in state.items() if isinstance(value, bool))
        return Watch(frozenset(state) - visible, visible)

    def of(self, answers: Answers) -> tuple[Outcome, dict[str, Reading]]:
        outcome = self.evaluator.evaluate(answers)
        key = (
            outcome.result,
            outcome.possible,
            outcome.needed,
            outcome.rule,
            outcome.reasons,
            outcome.assumed,
            outcome.scored,
        )
        if (verdict := self._verdicts.get(key)) is None:
            verdict = self._of_verdict(outcome)
            if len(self._verdicts) < _REMEMBERED:
                self._verdicts[key] = verdict
        state = dict(verdict)
        for name in outcome.asked:
            state.update(self._question(name, answers.get(name), name in answers))
        values, has_result, scored = outcome.values, bool(outcome.result), outcome.scored
        for name in self._converted:
            state[f"value__{name}"] = _number(outcome.exact(name))
        for name in self._numbers:
            state.update(self._value(name, values[name], has_result, scored))
        return outcome, state

    def agree(self, field: str, expected: Reading, found: Reading) -> bool:
        if field in self.continuous and type(expected) is float and type(found) is float:
            # A phone holds 16 digits, so the tolerance grows with numbers beyond ten thousand.
            return abs(expected - found) <= TOLERANCE * 1.000001 + abs(expected) * 1e-12
        return expected == found

    def _of_question(self, name: str, answer: Answer, is_answered: bool) -> State:
        question = self.score.questions[name]
        if is_answered:
            return dict.fromkeys(fields.entries(name, question, answer), True)
        if isinstance(question, MeasurementSpec) and not question.optional:
            offered = set(fields.fields_of(name, question))
            return dict.fromkeys(offered & {fields.unit_field(name), name}, True)
        return {next(fields.fields_of(name, question)): True}

    def _of_verdict(self, outcome: Outcome) -> State:
        score, result = self.score, outcome.result
        state: dict[str, Reading] = {**self._hidden, fields.RESULT: result or ""}
        if not score.points:
            state |= dict.fromkeys((TOTAL, fields.TOTAL_MIN, fields.TOTAL_MAX), "")
        if not score.probability:
            state[PROBABILITY] = ""
        for name in score.results:
            state[f"result__{name}"] = result == name
            state[f"at_least__{name}"] = score.in_any_case(outcome.possible) == name
            state[f"maybe__{name}"] = result == UNDECIDED and name in outcome.possible
        state |= {f"note__{name}": result == name for name in (UNDECIDED, NOT_APPLICABLE)}
        state |= {f"needed__{name}": name in outcome.needed for name in score.questions}
        for rule, parts in enumerate(self._reasons):
            for place, part in enumerate(parts, 1):
                is_why = outcome.rule == rule and part in outcome.reasons
                state[f"rule__{rule + 1}__{place}"] = is_why
        for name in *score.questions, *(POINTS + item for item in score.points):
            is_shown = bool(result) if name in score.questions else outcome.scored
            state[f"assumed__{name.replace('.', '_')}"] = is_shown and name in outcome.assumed
        return state

    def _of_value(self, name: str, value: Value, has_result: bool, scored: bool) -> State:
        exact = value if isinstance(value, Decimal) else None
        if name in self.score.settings:
            return {name: _number(exact)}
        if self.graph.vocabulary.answers[name]:
            notes = {
                f"show__{name}__{answer}": has_result and value == answer for answer in (YES, NO)
            }
            return {name: str(value or ""), **(notes if self.score.calculated[name].show else {})}
        if name.startswith(POINTS):
            item = name.removeprefix(POINTS)
            return {
                **self._with_figure(name, fields.points_field(item), exact),
                f"earned__{item}": scored and exact is not None and bool(rounded(exact)),
                f"open__{item}": scored and exact is None,
            }
        state = self._with_figure(name, name, exact)
        if name in self.score.calculated:
            is_shown = has_result and exact is not None and self.score.calculated[name].show
            return {**state, f"show__{name}": is_shown}
        low, high = value if isinstance(value, Span) else (exact, exact)
        return {
            **state,
            **self._with_figure(name, f"{name}_min", low),
            **self._with_figure(name, f"{name}_max", high),
            f"note__{name}": exact is not None,
            f"note__{name}_range": isinstance(value, Span),
        }

    def _with_figure(self, name: str, field: str, value: Decimal | None) -> State:
        shown = "" if value is None else reading(figure(value, self._displays[name]))
        return {field: _number(value), f"shown__{field}": shown}


def _number(value: Decimal | None) -> str | float:
    return "" if value is None else float(value)
