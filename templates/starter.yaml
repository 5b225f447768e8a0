# A score for scoreform. Every number below is made up: replace each with your source's.
# After each change, run:  scoreform check {id}.yaml
# All the keys are described in docs/keys.md.
format: 1
id: {id}
version: 1
title: My score
source: Author, journal and year, table number
status: local              # published, secondary (numbers from a secondary source), derived or local
use_for: Who the score is for.
not_for: Who or what it must not be used for.

questions:                 # A question is yes/no, unless it has choices or a range.
  cough:
    ask: Do you have a cough?
    label: Cough           # A short name, for the reasons and for paper.
  sex:
    ask: Sex
    choices: {female: Female, male: Male}
  temperature:
    ask: Temperature
    unit: °C
    range: 30 to 43        # Anything outside is refused, which catches 375 for 37.5.
    decimals: 1
    optional: yes          # Offers "could not measure". Unknown is never counted as zero.

points:                    # Write thresholds here and never in labels: the outputs word them.
  cough: {label: Cough, if: cough, add: 2}
  male: {label: Male, if: sex is male, add: 1}
  temperature:
    label: Temperature
    cases:                 # The first that holds wins. If none does, the item scores 0.
      - {if: temperature >= 39, add: 3}
      - {if: temperature > 37.5, add: 1}

results:                   # Most severe first. The last is for everyone else.
  high:
    from: 3                # A total of 3 or more.
    label: High risk
    colour: red
    action: What the health worker must do.
  low:
    label: Low risk
    colour: green
    action: What the health worker must do.
if_undecided: What to do when a missing answer leaves the result open.

examples:                  # Work these by hand from the source: every result, and both sides of every threshold.
  - case: Woman with a cough
    given: {cough: yes, sex: female, temperature: 37.5}
    expect: {total: 2, result: low}
  - case: The same with a fever
    like: Woman with a cough
    given: {temperature: 37.6}
    expect: {total: 3, result: high}
  - case: No thermometer
    like: Woman with a cough
    given: {temperature: unknown}
    expect: {total: 2 to 5, result: undecided}
