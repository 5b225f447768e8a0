format: 1
id: made-up-vital-signs
version: 1
title: Seven vital signs, with made-up bands
source: Made up. Not a clinical source.
status: local
use_for: Nobody.

questions:
  breaths: {ask: Breaths, unit: per minute, range: 2 to 80, whole: yes}
  lungs: {ask: Long-term lung disease, if_no: No lung disease}
  oxygen: {ask: On oxygen, if_no: On air}
  saturation: {ask: Saturation, unit: "%", range: 50 to 100, whole: yes, optional: yes}
  systolic: {ask: Systolic pressure, unit: mmHg, range: 30 to 300, whole: yes, optional: yes}
  pulse: {ask: Pulse, unit: per minute, range: 20 to 250, whole: yes}
  awake: {ask: Awareness, choices: {alert: Alert, confused: Confused, unconscious: Unconscious}}
  temperature: {ask: Temperature, unit: °C, range: 25 to 45, decimals: 1, optional: yes}

points:
  breaths:
    cases:
      - {if: breaths <= 7 or breaths >= 28, add: 3}
      - {if: breaths >= 22, add: 2}
      - {if: breaths <= 10, add: 1}
  saturation:
    cases:
      - {if: not lungs and saturation <= 89, add: 3}
      - {if: not lungs and saturation <= 92, add: 2}
      - {if: not lungs and saturation <= 94, add: 1}
      - {if: lungs and saturation <= 80, add: 3}
      - {if: lungs and saturation <= 86, add: 1}
      - {if: lungs and oxygen and saturation >= 96, add: 2}
  oxygen: {if: oxygen, add: 2}
  systolic:
    cases:
      - {if: systolic < 85 or systolic >= 210, add: 3}
      - {if: systolic < 95, add: 2}
      - {if: systolic < 105, add: 1}
  pulse:
    cases:
      - {if: pulse < 35 or pulse >= 140, add: 3}
      - {if: pulse >= 120, add: 2}
      - {if: pulse < 45 or pulse >= 100, add: 1}
  awake: {by: awake, table: {alert: 0, confused: 3, unconscious: 3}}
  temperature:
    cases:
      - {if: temperature < 34, add: 3}
      - {if: temperature >= 40, add: 2}
      - {if: temperature < 35.5 or temperature >= 38.5, add: 1}

results:
  emergency: {from: 8, colour: red, action: Call the team.}
  urgent:
    if: >-
      total >= 5 or points.breaths >= 3 or points.saturation >= 3 or points.systolic >= 3
      or points.pulse >= 3 or points.awake >= 3 or points.temperature >= 3
    colour: orange
    action: Call the nurse in charge.
  routine: {colour: green, action: Go on observing.}
if_undecided: Take the missing measurement.

examples:
  - case: One sign with 3 points
    given: {breaths: 16, lungs: no, oxygen: no, saturation: 97, systolic: 80, pulse: 70, awake: alert, temperature: 37}
    expect: {total: 3, result: urgent}
