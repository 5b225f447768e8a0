"""Which box of the page to change, and to what, so that the score has a chosen cut-off."""

from decimal import ROUND_FLOOR, Decimal
from typing import NamedTuple

import polars as pl

from scoreform.accuracy.scale import Scale
from scoreform.adapting.people import Patients
from scoreform.definition.document import dotted
from scoreform.expressions.nodes import names
from scoreform.expressions.numbers import plain
from scoreform.program import fields
from scoreform.tables.columns import Register
from scoreform.tables.scoring import score_rows
from scoreform.web.boxes import Boxes


class Adoption(NamedTuple):
    box: str
    number: str
    note: str


def adoption(scale: Scale, cutoff: float, boxes: Boxes, patients: Patients) -> Adoption | None:
    """None unless the result begins at one number, which a box holds."""
    program, decision = scale.definition.program, scale.decision
    condition = decision.own_conditions.get(scale.tested_from)
    stated = condition and program.threshold(condition)
    if not (condition and stated and stated.operator == ">="):
        return None
    keys = [dotted((*decision.key, "results", scale.tested_from, key)) for key in ("from", "if")]
    for setting in program.settings.keys() & names(condition):
        keys = [f"settings.{setting}", f"settings.{setting}.value"]
    parts = (part for row in boxes.rows for part in row.fields if part.key in keys)
    if not (box := next((part.boxes[0] for part in parts if len(part.boxes) == 1), None)):
        return None
    if stated.name == scale.name:
        return Adoption(box.name, plain(Decimal(str(cutoff)) * box.scale), "")
    is_by_total = stated.name == decision.probability and scale.name == decision.total
    if not (is_by_total and (share := _probability_from(scale, cutoff, patients))):
        return None
    label = decision.results[scale.tested_from].label
    note = f"“{label}” will begin at {plain(share * 100)}%, which picks the same people."
    return Adoption(box.name, plain(share * box.scale), note)


def _probability_from(scale: Scale, total: float, patients: Patients) -> Decimal | None:
    """A round probability that is reached by just those who reach this total, if there is one."""
    definition, decision = scale.definition, scale.decision
    nodes = definition.program.nodes
    register = Register(patients.data, patients.mapping, definition.program.questions, definition)
    rows = score_rows(definition, register.first_sent, details=True, only=decision.field)
    ends = (fields.range_fields(nodes[name]) for name in (scale.name, decision.probability or ""))
    pairs = [rows.select(total=t, share=p) for t, p in zip(*ends, strict=True)]
    share, reaches = pl.col("share"), pl.col("total") >= total
    below, above = register.first_sent.collect(
        pl.concat(pairs).select(
            below=share.filter(~reaches).max(), above=share.filter(reaches).min()
        )
    ).row(0)
    if below is None or above is None:
        return None
    steps = (Decimal(1).scaleb(-places) for places in (2, 3, 4))
    floors = (Decimal(str(above)).quantize(step, ROUND_FLOOR) for step in steps)
    return next((floor for floor in floors if floor > Decimal(str(below))), None)
