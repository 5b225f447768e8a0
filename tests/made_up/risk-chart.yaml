format: 1
id: made-up-risk-chart
version: 1
title: A risk chart of 700 made-up cells
source: Made up. Not a clinical source.
status: local
use_for: Adults 40 to 74.
questions:
  sex: {ask: Sex, choices: {m: Man, f: Woman}}
  smoker: {ask: Smoker}
  age: {ask: Age, unit: years, range: 40 to 74, whole: yes}
  sbp: {ask: Systolic BP, unit: mmHg, range: 70 to 270, whole: yes}
  weight: {ask: Weight, unit: kg, range: 25 to 200, decimals: 1}
  height: {ask: Height, unit: cm, range: 120 to 210, decimals: 0}
calculated:
  bmi: {label: BMI, formula: weight / (height / 100)^2}
tables:
  risk: {file: risk-chart.csv, by: [sex, smoker, age, sbp, bmi], columns: {percent: {label: Risk, unit: "%"}}}
results:
  high: {if: risk.percent >= 20, colour: red, action: "The risk is {risk.percent}%. Start treatment."}
  moderate: {if: risk.percent >= 10, colour: yellow, action: Review in 6 months.}
  low: {colour: green, action: Review in a year.}
examples:
  - case: The first row
    given: {sex: m, smoker: no, age: 40, sbp: 119, weight: 50, height: 170}
    expect: {result: low, calculated: {risk.percent: 1}}
