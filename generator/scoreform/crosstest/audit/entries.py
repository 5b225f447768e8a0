"""From a patient's answers to the ways of entering them in the form's own fields, and back."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, timedelta
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from functools import cache
from itertools import islice, product
from typing import NamedTuple

from scoreform.cases.levels import levels_of
from scoreform.crosstest.audit import xpath
from scoreform.crosstest.audit.binding import codes_of
from scoreform.crosstest.audit.scope import AuditScope
from scoreform.crosstest.audit.sources import Entries, FormSource
from scoreform.expressions.numbers import parse_number, plain
from scoreform.expressions.types import UNKNOWN, YES
from scoreform.program.answers import Answer, Answers, Born, InOtherUnit, parse_answer
from scoreform.program.nodes import Measurement, Question
from scoreform.program.program import Program
from scoreform.reference.evaluator import convert
from scoreform.system.errors import InvalidValueError

_MOST_COMBINATIONS = 600
_MOST_WAYS = 40
_FAR = Decimal(10) ** 12
_DAYS = {"years": Decimal("365.25"), "months": Decimal("30.4375"), "days": Decimal(1)}
_STEPS = (Decimal(1), Decimal("0.1"), Decimal("0.01"))


class Way(NamedTuple):
    entries: Entries
    is_exact: bool
    """Otherwise it gives only the nearest answers that the form can hold."""


class SharedFields(NamedTuple):
    """Questions that share fields, such as the signs in one multiple choice."""

    questions: tuple[str, ...]
    rows: tuple[str, ...]


class Translator:
    def __init__(self, program: Program, scope: AuditScope) -> None:
        self.program, self.scope, self.inputs = program, scope, scope.binding.inputs
        self.today = date.today()
        self.groups = _grouped(self.inputs)
        self._ways = cache(self._ways_to)
        self._read = cache(self._answer_in)
        self._usual = cache(self._usual_texts)

    def answers(self, entries: Entries) -> dict[str, Answer]:
        """A question that needs an answer and has none is left out.

        Raises `InvalidValueError` for a value that the definition does not allow.
        """
        found = (self._answer(name, entries) for name in self.inputs)
        return dict(pair for own in found for pair in own)

    def _answer(self, name: str, entries: Entries) -> list[tuple[str, Answer]]:
        return self._read(name, tuple(entries.get(row, "") for row in self.inputs[name].rows))

    def _answer_in(self, name: str, texts: tuple[str, ...]) -> list[tuple[str, Answer]]:
        question, source = self.program.questions[name], self.inputs[name]
        text = source.meaning(dict(zip(source.rows, texts, strict=True)))
        if text.lower() in ("", UNKNOWN):
            return [(name, None)] if question.optional else []
        return [(name, _in_main_unit(question, parse_answer(question, text, self.today)))]

    def wanted(self, group: SharedFields, answers: Answers) -> tuple[Answer, ...]:
        return tuple(_in_main_unit(self.program.questions[q], answers[q]) for q in group.questions)

    def ways(self, group: SharedFields, answers: Answers) -> list[Way]:
        """The exact ones first, and the plainest of those before the others."""
        return self._ways(group, self.wanted(group, answers))

    def _ways_to(self, group: SharedFields, answers: tuple[Answer, ...]) -> list[Way]:
        wanted = dict(zip(group.questions, answers, strict=True))
        distances: dict[tuple[str, ...], Decimal] = {}
        for entries, is_rounded in self._candidates(group, wanted):
            with suppress(InvalidValueError, KeyError):
                held = dict(pair for name in wanted for pair in self._answer(name, entries))
                distance = sum((_distance(wanted[n], held[n]) for n in wanted), Decimal(0))
                distances.setdefault(
                    tuple(entries.values()),
                    Decimal(0) if is_rounded and distance < _FAR else distance,
                )
        nearest = sorted(distances, key=distances.__getitem__)
        return [
            Way(dict(zip(group.rows, texts, strict=True)), not distances[texts])
            for place, texts in enumerate(nearest)
            if place < _MOST_WAYS or not distances[texts]
        ]

    def _candidates(self, group: SharedFields, wanted: Answers) -> Iterator[tuple[Entries, bool]]:
        """Entries that may give these answers, and whether a box of whole numbers rounded one."""
        texts = (self._texts(row, group, wanted) for row in group.rows)
        combined = islice(product(*texts), _MOST_COMBINATIONS)
        listed = [dict(zip(group.rows, each, strict=True)) for each in combined]
        for name, answer in wanted.items():
            for row in self.inputs[name].rows if isinstance(answer, Decimal) else ():
                others = {tuple({**entries, row: ""}.items()) for entries in listed}
                for rest in map(dict, sorted(others)):
                    for text, is_rounded in self._solved(name, row, rest, answer):
                        yield {**rest, row: text}, is_rounded
        yield from ((entries, False) for entries in listed)

    def _solved(
        self, name: str, row: str, rest: Entries, answer: Answer
    ) -> Iterator[tuple[str, bool]]:
        """What the row must hold for this number. A formula is taken for a straight line."""
        node, question = self.scope.form.nodes[row], self.program.measurements[name]
        assert isinstance(answer, Decimal)
        if node.bind.get("type") == "date" and question.from_birth_date:
            yield from ((text, answer % 1 != 0) for text in self._birth_dates(question, answer))
        elif not node.choices:
            with suppress(InvalidValueError, ArithmeticError):
                meanings = (self.inputs[name].meaning({**rest, row: x}) for x in ("1000", "2000"))
                low, high = map(parse_number, meanings)
                value = round(1000 + 1000 * (answer - low) / (high - low), 9)
                if node.bind.get("type") == "int" and value % 1:
                    for rounding in ROUND_FLOOR, ROUND_CEILING:
                        yield plain(value.to_integral_value(rounding)), True
                else:
                    yield plain(value), False

    def _birth_dates(self, question: Measurement, age: Decimal) -> list[str]:
        """Half way through that age, then on its first day and on its last."""
        days = _DAYS[question.from_birth_date or "days"]
        around = range(max(int(int(age) * days) - 3, 0), int((int(age) + 1) * days) + 4)
        births = (self.today - timedelta(min(back, 300_000)) for back in around)
        fitting = [b for b in births if convert(question, Born(b, self.today)) == int(age)]
        chosen = (fitting[len(fitting) // 2], fitting[0], fitting[-1]) if fitting else ()
        return [birth.isoformat() for birth in chosen]

    def _texts(self, row: str, group: SharedFields, wanted: Answers) -> list[str]:
        if self.scope.form.nodes[row].control == "select":
            return self._ticks(row, wanted)
        return self._usual(row, group)

    def _ticks(self, row: str, wanted: Answers) -> list[str]:
        """The options that the answers call for, alone and with each option of no question."""
        options = self.scope.form.nodes[row].choices
        direct = {n: s for n in wanted if (s := self.inputs[n]).ticked and s.row == row}
        ticked = {s.ticked for n, s in direct.items() if s.codes.get(YES, YES) == wanted[n]}
        parts = (
            part for name in wanted if name not in direct for part in self.inputs[name].parts()
        )
        in_formulas = dict.fromkeys(p.ticked for p in parts if p.row == row and p.ticked)
        taken = {*in_formulas, *(source.ticked for source in direct.values())}
        # The option that the constraint names is usually "none of these".
        named = xpath.texts(self.scope.outline.rows[row].expressions.get("constraint", ""))
        spare = sorted((o for o in options if o not in taken), key=lambda o: o not in named)
        subsets = islice(product(*(("", option) for option in in_formulas)), _MOST_COMBINATIONS)
        sets = ({*ticked, *subset, extra} for subset in subsets for extra in ("", *spare))
        return [" ".join(option for option in options if option in own) for own in sets]

    def _usual_texts(self, row: str, group: SharedFields) -> list[str]:
        """Its codes, and the numbers at which the form or the mapping may do something new."""
        sources = [self.inputs[name] for name in group.questions]
        texts = codes_of(self.scope.outline, row)
        if not self.scope.form.nodes[row].choices:
            texts += (c for s in sources for p in s.parts() if p.row == row for c in p.codes)
            texts += self.near(row, set().union(*(source.constants for source in sources)))
            for name in group.questions:
                texts += self._plain_answers(name, row)
        return list(dict.fromkeys([*filter(None, texts), ""]))

    def _plain_answers(self, name: str, row: str) -> Iterator[str]:
        question, source = self.program.questions[name], self.inputs[name]
        if isinstance(question, Measurement):
            levels = levels_of(self.program, name).coarse
            for level in (level for level in levels if isinstance(level, Decimal)):
                yield from (text for text, _ in self._solved(name, row, {}, level))
        elif not source.codes and source.row and not codes_of(self.scope.outline, row):
            yield from question.answers

    def near(self, row: str, more: set[Decimal]) -> list[str]:
        """On and beside these numbers, and those in the expressions that read the row."""
        outline, kind = self.scope.outline, self.scope.form.nodes[row].bind.get("type")
        if kind not in ("int", "decimal") and not more and not self._holds_number(row):
            return []
        written = [outline.rows[row].expressions.get("constraint", ""), *self.scope.reading(row)]
        marks = more.union(*map(xpath.numbers, written))
        near = {mark + side * step for mark in marks for step in _STEPS for side in (-1, 0, 1)}
        is_whole = kind != "decimal"
        return [plain(n) for n in sorted(near) if n >= 0 or n in marks if not (is_whole and n % 1)]

    def _holds_number(self, row: str) -> bool:
        sources = (self.inputs.get(name) for name in self.program.measurements)
        is_date = self.scope.form.nodes[row].bind.get("type") == "date"
        return not is_date and any(source and row in source.rows for source in sources)

    def texts_to_try(self, group: SharedFields) -> Iterator[tuple[str, str]]:
        """Each code of each field, the numbers in the form's formulas, and some out of range."""
        for row in group.rows:
            if self.scope.form.nodes[row].control != "select":
                yield from ((row, text) for text in self._usual(row, group))
        for name in self.program.measurements.keys() & group.questions:
            low, high = self.program.measurements[name].range
            for row, beyond in product(self.inputs[name].rows, (low - 1, high + 1)):
                yield from ((row, text) for text, _ in self._solved(name, row, {}, beyond))


def _grouped(inputs: Mapping[str, FormSource]) -> list[SharedFields]:
    groups: list[SharedFields] = []
    for name, source in inputs.items():
        joined = [group for group in groups if not {*group.rows}.isdisjoint(source.rows)]
        questions = (*(q for group in joined for q in group.questions), name)
        rows = dict.fromkeys(row for question in questions for row in inputs[question].rows)
        groups = [*(g for g in groups if g not in joined), SharedFields(questions, tuple(rows))]
    return groups


def _in_main_unit(question: Question, answer: Answer) -> Answer:
    if isinstance(question, Measurement) and isinstance(answer, InOtherUnit | Born):
        return convert(question, answer)
    return answer


def _distance(wanted: Answer, held: Answer) -> Decimal:
    if isinstance(wanted, Decimal) and isinstance(held, Decimal):
        return round(abs(wanted - held), 7)
    # Any answer says more than none does.
    return Decimal(0) if wanted == held else _FAR * (2 if held is None else 1)
