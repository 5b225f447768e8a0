"""The column that is chosen in a row, and the words that all its controls share."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import polars as pl

from scoreform.accuracy.wording import counted
from scoreform.program.nodes import Question
from scoreform.tables import cells
from scoreform.tables.columns import Register
from scoreform.web.controls import Control, Controls, Entry, Row

AS_WRITTEN = "_as_written"
"""After a question's name, it is the entry of the column that its formula reads."""
OWN_FORMULA = re.compile(rf"(\w+{AS_WRITTEN}|\(\w+{AS_WRITTEN} - 32\)) (/|\*|>=) -?[\d.]+( \+ 32)?")
"""Those that the page writes, and so can show again."""
BY_NAME, SLIP = "(name)", "(slip)"
LEAVE_OUT = {SLIP: "A slip: leave these rows out"}
MOST_CODES = 30
"""A column with more different words holds no codes, and may hold names."""
_LONGEST_LONE_CODE = 20


@dataclass(frozen=True)
class ChosenColumn:
    row: Row
    name: str
    """The question, or other field, that it gives."""
    heading: str
    register: Register
    values: pl.DataFrame
    controls: Controls
    is_known: bool
    """An earlier mapping had this column. `codes` and `formula` are what it said."""
    codes: Mapping[str, str]
    formula: str

    def ask(self, key: str, label: str, options: Mapping[str, str], default: str) -> str:
        return self.row.add(self.controls.select(key, label, options, default)).value

    def meaning(self, text: str, rows: int, options: Mapping[str, str], default: str) -> Control:
        label = f"{f'“{text}”' if text else 'An empty cell'} ({counted(rows, 'row')}) means"
        return self.controls.select(text, label, {"": "Choose its meaning", **options}, default)

    def enter(self, codes: Mapping[str, str], formula: str = "") -> None:
        entry: Entry = {"from": self.heading} | ({"codes": dict(codes)} if codes else {})
        if formula:
            self.row.entries = {self.name + AS_WRITTEN: entry, self.name: {"formula": formula}}
        elif codes or self.row.column.value != BY_NAME:
            self.row.entries = {self.name: entry}

    def numbers(self, units: Collection[str]) -> pl.DataFrame:
        """The values, each with its `number` or else `is_word`. One of `units` may follow it."""
        number, is_word = cells.number(pl.col("text"), self.register.decimal_mark, units)
        return self.values.with_columns(number=number, is_word=is_word)

    def earlier_number(self, operator: str) -> str:
        return self.formula.partition(f"{AS_WRITTEN} {operator} ")[2]

    def refuse_many(self, values: pl.DataFrame) -> bool:
        """Whether there are too many to explain one by one."""
        if is_many := len(values) > MOST_CODES:
            why = f"It has {len(values):,} different values to explain. Is it the right column?"
            self.row.column = self.row.column.refused(why)
        return is_many


def without_notes(values: pl.DataFrame, known: Collection[str] = ()) -> pl.DataFrame:
    """Long text in one row alone is a note about that person, which no mapping may hold."""
    is_note = (pl.col("rows") == 1) & (pl.col("text").str.len_chars() > _LONGEST_LONE_CODE)
    return values.filter(~is_note | pl.col("text").is_in(list(known)))


def not_known(question: Question) -> str:
    return "Not known" if question.optional else "Not known: leave these rows out"
