# A made-up ministry, to show the format. It is not advice.
format: 1
id: tb-hiv-example-ministry
version: 1
adapts: tb-hiv-auld@2
languages: [en, fr]
changes:
  - set: results.moderate.from
    was: 2
    to: 3
    why: Too few Xpert cartridges to test everyone who scores 2.
