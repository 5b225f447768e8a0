format: 1
id: made-up-mood
version: 1
title: A made-up mood questionnaire
source: Made up. Not a clinical source.
status: local
use_for: Adults.
questionnaires:
  mood:
    ask: Over the last 2 weeks, how often have you had this?
    choices: {never: Never, some: Some days, often: Most days, always: Every day}
    points: {never: 0, some: 1, often: 2, always: 3}
    prorate: 2
    round: yes
    items:
      interest: No wish to do things
      sad: Sadness
      sleep: Poor sleep
      tired: Tiredness
      appetite: A change in appetite
      failure: Blaming yourself
      focus: A wandering mind
      slow: Slowness or restlessness
      harm: Thoughts of harming yourself
results:
  severe: {from: 15, colour: orange, action: Refer to the mental health nurse this week.}
  moderate: {from: 10, colour: yellow, action: Offer counselling., also_if_worse: yes}
  mild: {colour: green, action: Ask again in 3 months.}
if_undecided: Ask the missing questions.
classifications:
  safety:
    results:
      at_risk: {if: harm is not never, colour: red, action: Do not leave the person alone. Call the nurse now.}
      none: {label: No thoughts of harm, colour: green}
    if_undecided: Ask about thoughts of harm before the person leaves.
examples:
  - case: Two answers missing, so 8 points from 7 answers are scaled to 10.3
    given: {interest: often, sad: some, sleep: some, tired: some, appetite: some, failure: some, harm: some}
    expect: {total: 10, result: moderate, results: {safety: at_risk}}
