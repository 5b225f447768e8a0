"""Strips are kept from one edit to the next, but never one whose numbers have changed."""

from scoreform.adapting.drafting import Edit, adapt
from scoreform.definition.document import parse_document
from scoreform.definition.library import load
from scoreform.targets.paper.formulas import Formulas
from scoreform.targets.paper.tables import strip_for

BASE = """\
format: 1
id: strips
version: 1
title: Strips
source: Made up
status: local
use_for: Tests
settings: {factor: {value: 1, range: 1 to 3}}
questions:
  age: {ask: Age, range: 1 to 3, whole: yes}
  weight: {ask: Weight, range: 1 to 90, whole: yes}
tables:
  usual: {by: age, interpolate: age, rows: [{age: 1, kg: 10}, {age: 3, kg: 14}]}
calculated: {least: {formula: factor * usual.kg}}
points: {light: {if: weight < least, add: 1}}
results: {high: {from: 1, action: Refer}, low: {action: Go home}}
"""


def heaviest_who_score(*edits):
    base = load(parse_document(BASE, "strips.yaml"))
    program = adapt(base, [Edit(*edit, "Why") for edit in edits], id="local").definition.program
    (limits,) = strip_for(Formulas(program), program.items["points.light"].earned_if).limits
    return list(limits)


def test_a_strip_follows_its_table_its_setting_and_its_formula():
    assert heaviest_who_score() == [9, 11, 13]
    assert heaviest_who_score(("tables.usual.rows.2.kg", "20")) == [9, 14, 19]
    assert heaviest_who_score(("settings.factor.value", "2")) == [19, 23, 27]
    assert heaviest_who_score(("calculated.least.formula", "usual.kg + factor")) == [10, 12, 14]
