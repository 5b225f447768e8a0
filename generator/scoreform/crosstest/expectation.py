"""What a form must hold and show for a patient, according to the reference evaluator."""

from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import lru_cache
from itertools import accumulate, repeat

from scoreform.crosstest.entering import Entering
from scoreform.engines.protocol import Reading, Watch, reading
from scoreform.expressions.nodes import PROBABILITY
from scoreform.expressions.numbers import Span
from scoreform.expressions.types import NO, YES
from scoreform.logic.result_view import advice_row, is_visit, named_sources, subsets
from scoreform.program import fields
from scoreform.program.advice import Advice, advice_of
from scoreform.program.answers import Answer, Answers, Born
from scoreform.program.display import display_of, figure, has_fixed_values
from scoreform.program.lookup import Lookup
from scoreform.program.nodes import (
    NOT_APPLICABLE,
    UNDECIDED,
    Calculated,
    Item,
    Probability,
    Setting,
)
from scoreform.program.program import Program
from scoreform.reference.evaluator import Evaluator, Outcome, Value, Verdict, rounded
from scoreform.reference.explain import advice_given, earning, known_values

State = Mapping[str, Reading]

TOLERANCE = 1e-8
"""For continuous values. Points, totals of points and results must match exactly."""

UNANSWERED = "(unanswered)"
"""No choice can have this name."""

_CACHE_SIZE = 8_192


class Expectation:
    """Knows the names of the form's rows, and nothing of the expressions in them."""

    def __init__(self, program: Program, is_first_layout: bool = False) -> None:
        self.program = program
        self.entering = Entering(program, is_first_layout)
        self.evaluator = Evaluator(program)
        computed = [*program.settings, *program.formulas, *program.lookups, *program.sums]
        self._computed: dict[str | None, list[str]] = {}
        """By the decision that they belong to."""
        for name in computed:
            self._computed.setdefault(program.owner.get(name), []).append(name)
        self._converted = [name for name, q in program.measurements.items() if q.other_units]
        self._question = lru_cache(_CACHE_SIZE)(self._of_question)
        self._value = lru_cache(_CACHE_SIZE)(self._of_value)
        self._verdict = lru_cache(_CACHE_SIZE)(self._of_verdict)
        self._displays = {n: display_of(program, n) for n in computed}
        self._hidden: dict[str, Reading] = dict.fromkeys(self.entering.every_row(), False)
        lacking = filter(self.entering.missing, program.measurements)
        self._hidden |= dict.fromkeys(map(fields.known_field, lacking), "")
        self._aged = [n for n, q in program.measurements.items() if q.from_birth_date]
        self._hidden |= {f"age__{name}": False for name in self._aged}
        self._hidden |= {f"worked_out__{name}": "" for name in self._aged}
        self.sources = {
            f"sources__{decision.prefix}of_points": items
            for decision in program.decisions.values()
            if (items := [item.name for item in named_sources(program, decision)])
        }
        """By the name of each note that says where the points came from."""
        self._unusual = {n: q.usual for n, q in program.measurements.items() if q.usual}
        self._hidden |= dict.fromkeys(map(fields.confirmed_field, self._unusual), False)
        self._hidden |= {f"note__{check.field}": False for check in program.checks.values()}
        self.advice: dict[str, Advice] = {
            advice_row(decision, advice, unknown): advice
            for advice in advice_of(program)
            if (decision := program.decisions[advice.decision])
            for unknown in subsets(decision.values_in(advice.result))
        }
        """By the name of each note that gives it."""
        self._hidden |= dict.fromkeys(self.advice, False)
        self._assumed = lru_cache(_CACHE_SIZE)(self._of_assumed)
        self._given = lru_cache(_CACHE_SIZE)(self._advice_given)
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
        asked = outcome.asked
        for part in map(self._question, asked, map(answers.get, asked, repeat(UNANSWERED))):
            state.update(part)
        for name in self._converted:
            state[f"value__{name}"] = _number(outcome.exact(name))
        state.update(self._of_entries(answers, outcome))
        given, counts = self._given(tuple(outcome.verdicts.items()))
        state.update(counts)
        for advice in given:
            decision = self.program.decisions[advice.decision]
            unknown = {*decision.quoted} - known_values(self.program, advice, outcome).keys()
            state[advice_row(decision, advice, unknown)] = True
        values, owner = outcome.values, self.program.owner
        has_result = any(verdict.result for verdict in outcome.verdicts.values())
        state[fields.DETAILS] = has_result
        state.update(self._assumed(has_result, outcome.assumed))
        for name in self._aged:
            if name in outcome.asked and isinstance(answers.get(name), Born):
                state[f"worked_out__{name}"] = _number(outcome.exact(name))
                state[f"age__{name}"] = has_result
        for row, items in self.sources.items():
            state[row] = outcome.verdicts[owner[items[0]]].scored and any(earning(items, outcome))
        for decision, own in self._computed.items():
            scored = repeat(decision is not None and outcome.verdicts[decision].scored)
            for part in map(self._value, own, map(values.get, own), repeat(has_result), scored):
                state.update(part)
        return outcome, state

    def _advice_given(
        self, verdicts: tuple[tuple[str, Verdict], ...]
    ) -> tuple[list[Advice], State]:
        """With the numbers that a visit's list of actions has counted."""
        given = advice_given(self.program, dict(verdicts))
        counted = advice_of(self.program) if is_visit(self.program) else []
        counts = accumulate(float(advice in given) for advice in counted)
        return given, {f"actions__{place}": count for place, count in enumerate(counts, 1)}

    def _of_assumed(self, has_result: bool, assumed: tuple[str, ...]) -> State:
        return {f"assumed__{q}": has_result and q in assumed for q in self.program.questions}

    def _of_entries(self, answers: Answers, outcome: Outcome) -> Iterator[tuple[str, Reading]]:
        """The rows that query what was entered."""
        for name in outcome.contradicted:
            yield f"note__{self.program.nodes[name].field}", True
        for name, usual in self._unusual.items():
            is_typed = name in outcome.asked and not isinstance(answers.get(name), str | None)
            if is_typed and (value := outcome.exact(name)) is not None:
                yield fields.confirmed_field(name), not usual.low <= value <= usual.high

    def agree(self, field: str, expected: Reading, found: Reading) -> bool:
        if field in self.continuous and type(expected) is float and type(found) is float:
            # A phone holds 16 digits, so the tolerance grows with numbers beyond ten thousand.
            return abs(expected - found) <= TOLERANCE * 1.000001 + abs(expected) * 1e-12
        return expected == found

    def _of_question(self, name: str, answer: Answer) -> State:
        if answer == UNANSWERED:
            return dict.fromkeys(self.entering.untouched(name), True)
        state: dict[str, Reading] = dict.fromkeys(self.entering.entries(name, answer), True)
        if self.entering.missing(name):
            state[fields.known_field(name)] = NO if isinstance(answer, str | None) else YES
        return state

    def _of_verdict(self, name: str, verdict: Verdict, assumed: tuple[str, ...]) -> State:
        program, result = self.program, verdict.result
        decision = program.decisions[name]
        told = [*decision.results, UNDECIDED, *[NOT_APPLICABLE] * bool(decision.if_not_applicable)]
        notes = {("verdict", own): result == own for own in told}
        for own in decision.results:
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
        state |= dict.fromkeys(() if decision.total or decision.prefix else fields.TOTALS, "")
        state |= {} if decision.probability or decision.prefix else {PROBABILITY: ""}
        for own in (own for own, owner in program.owner.items() if owner == name):
            state[f"assumed__{program.nodes[own].field}"] = verdict.scored and own in assumed
        return state

    def _of_value(self, name: str, value: Value, has_result: bool, scored: bool) -> State:
        node, exact = self.program.nodes[name], value if isinstance(value, Decimal) else None
        field = node.field
        match node:
            case Setting():
                return {field: _number(exact)}
            case Lookup():
                return self._with_figure(name, field, exact)
            case Calculated(answers=()):
                is_shown = has_result and exact is not None and node.show
                return {**self._with_figure(name, field, exact), f"show__{field}": is_shown}
            case Calculated():
                notes = {f"show__{field}__{a}": has_result and value == a for a in node.answers}
                return {field: str(value or ""), **(notes if node.show else {})}
            case Item():
                own = self.program.decisions[self.program.owner[name]].prefix + node.short_name
                return {
                    **self._with_figure(name, field, exact),
                    f"earned__{own}": scored and bool(exact and rounded(exact)),
                    f"open__{own}": scored and exact is None,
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
