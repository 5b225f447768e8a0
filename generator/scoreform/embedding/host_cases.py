"""Answers to those of a host's questions that decide whether the score is shown, or feed it."""

from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from itertools import chain
from random import Random

from scoreform.cases.levels import finest_step
from scoreform.cases.plan import Plan
from scoreform.crosstest.audit import xpath
from scoreform.embedding.entries import Entry, Reuse, as_value, boxes_of
from scoreform.embedding.host_fields import behind, names_in
from scoreform.embedding.reference import value_of
from scoreform.engines.javarosa import JavaRosaRecord
from scoreform.engines.xform import FormNode
from scoreform.expressions.nodes import Constant, walk
from scoreform.expressions.numbers import plain
from scoreform.program.answers import InOtherUnit
from scoreform.program.nodes import Measurement
from scoreform.program.program import Program
from scoreform.program.units import limits_in, unit_code

_USUAL_NUMBERS = (0, 1, 2, 5, 18, 37, 60, 150)
_DAYS_AGO = (0, 0, 0, 1, 6, 7, 30, 59, 60, 200, 365, 730, 1_825, 1_827, 5_500, 12_000, 25_000)
_SHARE_LEFT_EMPTY = 0.06
_TRIES = 6
_MOST_ONE_BY_ONE = 40
"""Each answer recomputes all that follows it, so the questions before these go in together."""
_LARGEST_ENTRY = 10**9


class HostCases:
    def __init__(
        self, record: JavaRosaRecord, program: Program, plan: Plan, reuse: Reuse, score_path: str
    ) -> None:
        self.record, form = record, record.form
        own = {p: n for p, n in form.paths.items() if not f"{p}/".startswith(f"{score_path}/")}
        sources = reuse.host_paths
        nodes = behind([score_path.rpartition("/")[0], *sources], own)
        self.questions = [
            node
            for node in nodes
            if node.is_question or (node.path in sources and "calculate" not in node.bind)
        ]
        early = self.questions[:-_MOST_ONE_BY_ONE]
        self._together = [n for n in early if n.path not in sources and not n.choice_filter]
        self.expressions: dict[str, list[str]] = {}
        """By field, its own expressions and those of the rows that read it."""
        for node in nodes:
            for name in {node.name, *names_in(node)}:
                self.expressions.setdefault(name, []).append(node.expressions)
        self.aimed: dict[str, list[str]] = {}
        """By field, values that the mapping or the score gives a meaning."""
        for name, entries in reuse.questions.items():
            for box, entry in entries.items():
                aims = _aims(program.measurements.get(name), box, plan)
                for field, value in chain(_in_mapping(entry), _giving(entry, aims)):
                    self.aimed.setdefault(field, []).append(value)

    def answer(self, random: Random, fixed: Mapping[str, str]) -> None:
        """In the form's order, as a worker would. A hidden question keeps its old answer."""
        record, loaded = self.record, self._load(random, fixed)
        for node in self.questions:
            if node.path in loaded or not record.is_shown(node.path):
                continue
            if node.name in fixed:
                record.store(node.path, fixed[node.name])
                continue
            if not any(record.enter(node.path, text) for text in self._drawn(node, random)):
                record.store(node.path, "")

    def _load(self, random: Random, fixed: Mapping[str, str]) -> set[str]:
        """The early questions that took their answers."""
        free = (node for node in self._together if node.name not in fixed)
        texts = {node.path: next(self._drawn(node, random), "") for node in free}
        return texts.keys() - self.record.load(texts) if texts else set()

    def _drawn(self, node: FormNode, random: Random) -> Iterator[str]:
        """Answers to try in turn. None, where it is to be left empty."""
        levels = self._levels(node, random)
        tries = levels and random.random() > _SHARE_LEFT_EMPTY
        return (random.choice(levels) for _ in range(_TRIES if tries else 0))

    def _levels(self, node: FormNode, random: Random) -> list[str]:
        kind, expressions = node.bind.get("type"), " ".join(self.expressions[node.name])
        quoted = list(filter(None, xpath.texts(expressions)))
        if node.control in ("select1", "select"):
            codes = self.record.choices(node.path)
            if node.control == "select1":
                return [*codes, *dict.fromkeys(code for code in quoted if code in codes)]
            sizes = (min(size, len(codes)) for size in (1, 1, 2, 3, max(len(codes) // 2, 1)))
            return [" ".join(random.sample(codes, size)) for size in sizes]
        if kind == "date":
            return [(date.today() - timedelta(days)).isoformat() for days in _DAYS_AGO]
        if node.control == "trigger":
            return ["OK"]
        aimed = self.aimed.get(node.name, [])
        if kind not in ("int", "decimal"):
            return [*aimed, *quoted, "1", "yes", "no"] if kind == "string" else []
        written = sorted(xpath.numbers(expressions))
        near = (number + side for number in written for side in (-1, 0, 1))
        own = (value for value in map(as_value, aimed) if isinstance(value, Decimal))
        numbers = [*own, *dict.fromkeys(near), *map(Decimal, _USUAL_NUMBERS)]
        if kind == "int":
            ways = ROUND_FLOOR, ROUND_CEILING
            numbers = [number.to_integral_value(way) for number in numbers for way in ways]
        return [plain(number) for number in numbers if abs(number) < _LARGEST_ENTRY]


def _aims(question: Measurement | None, box: str, plan: Plan) -> list[Decimal]:
    """The numbers that the cross-test puts into this box, and both sides of its limits."""
    if question is None:
        return []
    way = boxes_of(question)[box]
    unit = next((unit for unit in question.other_units if unit_code(unit) == way), None)
    answers = (case.get(question.name) for case in plan.listed.get("thresholds", ()))
    numbers = {
        answer.number if isinstance(answer, InOtherUnit) else answer
        for answer in answers
        if isinstance(answer, Decimal | InOtherUnit) and getattr(answer, "unit", None) == unit
    }
    low, high = limits_in(question, unit) if unit else question.range
    step = finest_step(question)
    return sorted({*numbers, low, high, low - step, high + step, (low + high) / 2})


def _in_mapping(entry: Entry) -> Iterator[tuple[str, str]]:
    """Its codes and the numbers in its formulas, for each field that it reads."""
    parts = walk(*(part for branch in entry.branches for part in branch))
    constants = (part.value for part in parts if isinstance(part, Constant))
    values = [*entry.codes, *(number + side for number in constants for side in (-1, 0, 1))]
    for source in entry.host_fields:
        yield from ((source.name, plain(v) if isinstance(v, Decimal) else v) for v in values)
    for read in entry.reads.values():
        yield from _in_mapping(read)


def _giving(entry: Entry, aims: list[Decimal]) -> Iterator[tuple[str, str]]:
    """What the entry's one field must hold to give each number, if its formula is a line."""
    if len(entry.host_fields) != 1:
        return
    name = entry.host_fields[0].name
    start, run = Decimal(120), Decimal(1_200)
    first, second = (as_value(value_of(entry, {name: plain(x)})) for x in (start, start + run))
    if isinstance(first, Decimal) and isinstance(second, Decimal) and first != second:
        for aim in aims:
            yield name, plain(round(start + (aim - first) * run / (second - first), 6))
