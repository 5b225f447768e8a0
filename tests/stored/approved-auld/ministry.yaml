format: 1
id: stored-ministry
version: 1
adapts: tb-hiv-auld
languages: [en, fr]
changes:
  - {set: results.moderate.from, was: 2, to: 3, why: Made up for a test.}
