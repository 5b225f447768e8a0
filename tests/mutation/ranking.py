"""A quick guess at which steps of the cross-test will kill a mutant, so that they can go first.

It evaluates the form's expressions for all the steps at once. It decides nothing: only JavaRosa
kills a mutant, and only a proof shows that one is equivalent.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, reduce
from typing import Any
from zlib import crc32

import numpy as np

from scoreform.crosstest.expectation import TOLERANCE
from scoreform.engines.protocol import reading
from tests.mutation.mutants import Mutant
from tests.mutation.rows import ALWAYS_NOTICED, Rows, is_output
from tests.mutation.syntax import Tree, parse

Column = Any
"""One number for each step. Empty is NaN, a date is YYYYMMDD, and a text is a huge number."""


def _equal(a: Column, b: Column) -> Column:
    return (a == b) | (np.isnan(a) & np.isnan(b))


@cache
def _coded(text: str) -> float:
    return (1 + crc32(text.encode())) * 1e100 if text else np.nan


def _date_part(date: Column, part: float) -> Column:
    parts = {"%Y": date // 10_000, "%n": date // 100 % 100, "%e": date % 100}
    return next((value for name, value in parts.items() if _coded(name) == part), np.nan)


_OPERATIONS: Mapping[str, Callable[..., Column]] = {
    "or": np.logical_or,
    "and": np.logical_and,
    "not": np.logical_not,
    "if": np.where,
    "true": lambda: True,
    "false": lambda: False,
    "(": lambda x: x,
    "number": lambda x: x,
    "=": _equal,
    "!=": lambda a, b: ~_equal(a, b),
    "format-date": _date_part,
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "div": np.divide,
    "pow": np.power,
    "abs": np.abs,
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "log10": np.log10,
    "min": lambda *numbers: reduce(np.fmin, numbers),
    "max": lambda *numbers: reduce(np.fmax, numbers),
    "int": np.trunc,
    "round": lambda x, places: np.floor(x * 10**places + 0.5) / 10**places,
}


class StepRanking:
    def __init__(self, rows: Rows, submissions: Sequence[str]) -> None:
        """There is a submission of the form as built for each step. It lacks hidden answers."""
        self.rows = rows
        held = [dict(re.findall(r"<(\w+)>([^<]+)</", xml)) for xml in submissions]
        self._values = {
            name: np.array([_as_number(texts.get(name, "")) for texts in held])
            for name, trees in rows.trees.items()
            if "calculate" not in trees
        }
        self._is_valid = np.ones(len(held), dtype=bool)
        self._built: dict[tuple[str, str], Column] = {}
        with np.errstate(all="ignore"):
            for name in rows.order:
                for column, tree in rows.trees[name].items():
                    self._built[name, column] = value = _evaluate(tree, name, self._values)
                    if column == "calculate":
                        self._values[name] = value
                    elif column == "constraint":
                        self._is_valid &= value | np.isnan(self._values[name])

    def likely_killers(self, mutant: Mutant) -> list[int]:
        values = dict(self._values)
        trees = {(mutant.row, mutant.column): parse(mutant.expression)}
        for name in self.rows.after(mutant.row) if mutant.column == "calculate" else ():
            trees |= {(name, column): tree for column, tree in self.rows.trees[name].items()}
        telling = np.zeros_like(self._is_valid)
        with np.errstate(all="ignore"):
            for (name, column), tree in trees.items():
                value = _evaluate(tree, name, values)
                if column == "calculate":
                    values[name] = value
                telling |= self._is_noticed(name, column, value)
        return [int(step) for step in np.flatnonzero(telling)]

    def _is_noticed(self, name: str, column: str, value: Column) -> Column:
        built = self._built[name, column]
        if column == "constraint":
            return (built != value) & ~np.isnan(self._values[name])
        if column == "relevant":
            groups = (
                self._built.get((g, column), True) for g in self.rows.form.groups_around(name)
            )
            return reduce(np.logical_and, groups, (built != value) & self._is_valid)
        differs = ~(_equal(built, value) | (np.abs(built - value) <= TOLERANCE))
        return differs & is_output(name) & (self._is_valid | (name in ALWAYS_NOTICED))


@cache
def _as_number(text: str) -> float:
    held = reading(text.replace("-", "") if re.fullmatch(r"\d{4}-\d\d-\d\d", text) else text)
    return _coded(held) if isinstance(held, str) else held


def _evaluate(tree: Tree, row: str, values: Mapping[str, Column]) -> Column:
    if tree.kind == "number":
        return float(tree.word)
    if tree.kind == "text":
        return _coded(tree.word[1:-1])
    if tree.kind == "field":
        return values[tree.field or row]
    return _OPERATIONS[tree.word](*[_evaluate(part, row, values) for part in tree.operands])
