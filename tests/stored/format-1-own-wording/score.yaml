format: 1
id: stored-own-wording
version: 1
title: A made-up score
source: Made up
status: local
use_for: Nobody.
languages: [en, fr]
questions:
  cough: {ask: Cough, optional: yes}
results:
  high: {if: cough, action: Test.}
  low: {action: Reassure.}
if_undecided: Ask again.
