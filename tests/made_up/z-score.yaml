format: 1
id: made-up-z-score
version: 1
title: Weight for height, on a made-up table
source: Made up. Not a clinical source.
status: local
use_for: Children 65 to 119 cm tall.
questions:
  sex: {ask: Sex, choices: {male: Boy, female: Girl}}
  height: {ask: Height, unit: cm, range: 40 to 130, usual: 65 to 119, decimals: 1}
  weight: {ask: Weight, unit: kg, range: 2 to 40, decimals: 1}
tables:
  growth: {file: growth.csv, by: [sex, height], interpolate: height}
calculated:
  z:
    label: Weight for height
    formula: ((weight / growth.m)^growth.l - 1) / (growth.l * growth.s)
    decimals: 2
    show: yes
results:
  severe: {if: z < -3, colour: red, action: Refer for treatment.}
  moderate: {if: z < -2, colour: yellow, action: Give supplementary food.}
  none: {label: No wasting, colour: green, action: Praise the carer.}
if_undecided: Measure the arm.
examples:
  - case: The first row has a median of 7.4 kg
    given: {sex: male, height: 65, weight: 7.4}
    expect: {result: none, calculated: {z: 0.00}}
  - case: Half way to the second, whose median is 7.42 kg
    given: {sex: male, height: 65.05, weight: 7.41}
    expect: {calculated: {growth.m: 7.4100, z: 0.00}}
  - case: Below the table
    given: {sex: male, height: 64.9, weight: 7.4}
    expect: {result: undecided}
