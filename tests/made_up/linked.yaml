format: 1
id: made-up-linked
version: 1
title: A made-up score with linked follow-up
source: Made up for the tests
status: local
use_for: Nobody.

record:
  site: {ask: Clinic, choices: {north: North clinic, south: South clinic}}

follow_up:
  for: [high, moderate, rash.spreading]
  undecided: yes
  seen_by: site
  carry: total

questions:
  cough: {ask: Cough}
  fever: {ask: Fever, optional: yes}
  rash: {ask: Rash}

points:
  cough: {if: cough, add: 2}
  fever: {if: fever, add: 3}

results:
  high: {from: 5, colour: red, action: Test and see a clinician.}
  moderate: {from: 2, colour: yellow, action: Test.}
  low: {colour: green, action: Go home., test_anyway: 0.1}
if_undecided: Test.

classifications:
  rash:
    results:
      spreading: {if: rash, colour: orange, action: Test for the rash.}
      none: {colour: green}

examples:
  - {case: Cough, given: {cough: yes, fever: no, rash: no}, expect: {total: 2, result: moderate}}
