format: 1
id: older
version: 1
adapts: tb-child-who-a
changes:
- set: rules.2.if
  was: age >= 10
  to: age >= 15
  why: Made up.
