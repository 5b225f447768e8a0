format: 1
id: made-up-bedside
version: 1
title: Made-up bedside measurements
source: Made up. Not a clinical source.
status: local
use_for: Newborns.
questions:
  age: {ask: Age, unit: days, range: 0 to 59, whole: yes, from_birth_date: days, first_unit: birth_date}
  temperature:
    ask: Temperature
    unit: °C
    range: 25 to 45
    usual: 34 to 41
    other_units: {°F: (value - 32) / 1.8}
    first_unit: °F
  glucose: {ask: Glucose, unit: mmol/L, range: 0.6 to 33, too_low: 0.6, too_high: 33, optional: yes}
  white_cells: {ask: White cells, range: 0 to 5000, whole: yes}
  lymphocytes: {ask: Lymphocytes, range: 0 to 5000, whole: yes}
checks:
  cells: {require: lymphocytes <= white_cells, message: Lymphocytes cannot exceed white cells.}
points:
  young: {if: age < 7, add: 1}
  cold: {if: temperature < 35.5, add: 1}
  glucose: {cases: [{if: glucose < 2.5, add: 3}, {if: glucose > 11, add: 1}]}
  lymphocytes: {if: lymphocytes > 20, add: 1}
results:
  high: {from: 3, colour: red, action: "Refer now. The temperature is {temperature} °C."}
  low: {colour: green, action: Review tomorrow.}
if_undecided: Measure the glucose.
examples:
  - case: Six days old across the end of February, with a glucose too low to read
    given: {age: 2024-02-25, visit_date: 2024-03-02, temperature: 98.6 °F, glucose: too_low,
            white_cells: 5, lymphocytes: 5}
    expect: {total: 4, result: high}
