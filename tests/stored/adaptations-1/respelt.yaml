format: 1
id: respelt
version: 1
adapts: tb-hiv-auld
changes:
- set: questions.weight.unit
  was: kg
  to: kilograms
  why: Made up.
