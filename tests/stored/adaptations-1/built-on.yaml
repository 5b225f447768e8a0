format: 1
id: built-on
version: 1
adapts: displayed.yaml
changes:
- set: results.moderate.from
  was: 2
  to: 2.0
  why: Made up.
