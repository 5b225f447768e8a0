format: 1
id: formulas-in-conditions
version: 1
title: Formulas inside conditions
source: Made up for a test
status: local
use_for: Nobody.
questions:
  a: {ask: First reading, range: 1 to 40, optional: yes}
  b: {ask: Second reading, range: 1 to 40, optional: yes}
  c: {ask: Third reading, range: 1 to 40, optional: yes}
points:
  product: {if: a < 0.2 * b, add: 1}
  sum: {if: a + b + c > 60 or 2 - a > 0, add: 1}
  most: {if: "c > 30 and max(a, b) > 20", add: 1}
  least: {if: "c < 5 or min(3, a + 1, 2 * b) < 3", add: 1}
  whole: {if: a > 10 and floor(b / c) = round(2 * a), add: 1}
results:
  high: {if: total >= 2 and 10 < 100 / a, action: Refer.}
  low: {action: Review.}
if_undecided: Measure again.
examples:
  - {case: Product and least, given: {a: 2, b: 20, c: 3}, expect: {total: 2, result: high}}
  - {case: "Sum, least and whole", given: {a: 20, b: 40, c: 1}, expect: {total: 3, result: low}}
