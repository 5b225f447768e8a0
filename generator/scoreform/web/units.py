"""The unit of a column of numbers. It is asked for, unless the file itself names it."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import polars as pl

from scoreform.definition.adaptations.quantities import unit_named
from scoreform.expressions.numbers import plain
from scoreform.expressions.parser import parse
from scoreform.program import fields
from scoreform.program.nodes import ENTERED_VALUE, Measurement
from scoreform.program.units import conversion_line, unit_code
from scoreform.releasing.conversions import defined_formula
from scoreform.tables.entries import converted
from scoreform.web.chosen import AS_WRITTEN, BY_NAME, ChosenColumn
from scoreform.web.controls import Entry

_COMMON = "kg", "g", "lb", "m", "cm", "mm", "inches", "°C", "°F", "g/dL", "g/L"
_OTHER, _AS_MAPPED = "(other)", "(mapped)"
_NUMBER, _ROWS = pl.col("number"), pl.col("rows")


class OfferedUnit(NamedTuple):
    code: str
    """Empty if the table itself says the unit of each row."""
    converted: pl.Expr = _NUMBER
    formula: str = ""


def ask_unit(column: ChosenColumn, question: Measurement, earlier: Entry) -> OfferedUnit:
    """`earlier` is a mapping's entry for the unit. Another file's unit is never taken over."""
    if column.register.has(fields.unit_field(question.name)):
        return OfferedUnit("")
    if not question.unit or not any(column.values["text"]):
        return OfferedUnit(fields.MAIN_UNIT)
    others = {unit_code(unit): unit for unit in question.other_units}
    formulas = _common_formulas(question)
    units = {fields.MAIN_UNIT: question.unit, **others, **{f"({u})": u for u in formulas}}
    options = {"": "Choose a unit", **units, _OTHER: "Another unit"}
    if earlier.keys() - {"always"}:
        options[_AS_MAPPED] = "As the mapping file says"
    default = fields.MAIN_UNIT if _is_from_our_form(column) else _named_in(column.heading, units)
    control = column.controls.select("(unit)", "Its unit is", options, default)
    code = column.row.add(replace(control, note=_spread(column, units), is_aside=True)).value
    raw = question.name + AS_WRITTEN
    if code in others:
        return OfferedUnit(
            code, converted(_NUMBER, conversion_line(question.other_units[others[code]]))
        )
    if formula := formulas.get(units.get(code, "")):
        line = conversion_line(parse(formula))
        return OfferedUnit(code, converted(_NUMBER, line), formula.replace(ENTERED_VALUE, raw))
    if code == _OTHER:
        label = f"To get {question.unit}, divide by"
        box = column.controls.box("(divisor)", label, column.earlier_number("/"))
        for divisor in column.row.add_numbers(box):
            if divisor > 0:
                return OfferedUnit(code, _NUMBER / float(divisor), f"{raw} / {plain(divisor)}")
            column.row.details[-1] = box.refused("Type a number above 0.")
    return OfferedUnit("" if code == _AS_MAPPED else code)


def _common_formulas(question: Measurement) -> dict[str, str]:
    """For each common unit that the question does not have under any name."""
    own = {None, ENTERED_VALUE, *(defined_formula(question, u) for u in question.other_units)}
    found = {unit: defined_formula(question, unit) for unit in _COMMON}
    return {unit: formula for unit, formula in found.items() if formula and formula not in own}


def _is_from_our_form(column: ChosenColumn) -> bool:
    headings = column.register.headings
    is_ours = (headings.is_central or headings.is_kobo) and column.register.has(fields.FINGERPRINT)
    return is_ours and column.row.column.value == BY_NAME


def _named_in(heading: str, units: Mapping[str, str]) -> str:
    """The unit that ends the heading, as in `Weight (lbs)`. Not if it names a second one."""
    words = unit_code(heading).split("_")
    for code, unit in units.items():
        spelt = unit_code(unit).split("_")
        before, end = words[: -len(spelt)], words[-len(spelt) :]
        is_synonym = unit_named(unit) and unit_named(unit) == unit_named("/".join(end))
        # A lone letter may be a column's own name, and 'in' may be a plain word.
        is_plain = end != ["in"] and not re.fullmatch(".?", heading.strip())
        has_second = any(unit_named(word) or unit_named(f"°{word}") for word in before)
        if (end == spelt or is_synonym) and is_plain and not has_second:
            return code
    return ""


def _spread(column: ChosenColumn, units: Mapping[str, str]) -> str:
    values = column.numbers([unit.lower() for unit in units.values()])
    if (values := values.drop_nulls("number").sort("number")).is_empty():
        return ""
    middle = values.filter(_ROWS.cum_sum() * 2 >= _ROWS.sum())["number"][0]
    low, high = values["number"][0], values["number"][-1]
    return f"Lowest {low:.10g}, middle {middle:.10g}, highest {high:.10g}."
