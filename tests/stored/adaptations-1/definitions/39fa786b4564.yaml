format: 1
id: respelt
version: 1
title: TB risk score for people living with HIV
source: Auld et al., PLOS Medicine 2021, Table 3
status: local
use_for: People living with HIV, aged 12 or older, with no known TB.
not_for: Diagnosing TB, younger children, or people without HIV.
notes:
- The actions are scoreform's cautious wording, not the paper's. A ministry must review them.
- From a cut-off of 8, some people with a TB symptom are not tested, which is weaker than WHO's symptom
  screen.
- Nobody is low risk without a haemoglobin result.
- The questions' ranges only catch typing slips. They are not from the paper.
adapted_from:
- id: tb-hiv-auld
  version: 1
  title: TB risk score for people living with HIV
  logic_differs: yes
  changes:
  - key: questions.weight.unit
    was: kg
    to: kilograms
    why: Made up.
questions:
  sex:
    ask: Sex
    choices:
      female: Female
      male: Male
  ever_smoked:
    ask: Have you ever smoked?
    label: Ever smoked
  cough:
    ask: Do you have a cough?
    label: Cough
  fever:
    ask: Do you have a fever?
    label: Fever
  night_sweats:
    ask: Do you have night sweats?
    label: Night sweats
  weight_loss:
    ask: Have you lost weight?
    label: Weight loss
  temperature:
    ask: Temperature
    optional: yes
    range: 30 to 43
    unit: °C
    decimals: 1
  weight:
    source: Adapted in respelt
    ask: Weight
    optional: yes
    range: 15 to 250
    unit: kilograms
    decimals: 1
  height:
    ask: Height
    optional: yes
    range: 100 to 220
    unit: cm
    decimals: 0
  haemoglobin:
    ask: Haemoglobin
    optional: yes
    range: 2 to 22
    unit: g/dL
    decimals: 1
screens:
  person:
    title: The person
    questions:
    - sex
    - ever_smoked
  symptoms:
    title: TB symptoms
    questions:
    - cough
    - fever
    - night_sweats
    - weight_loss
  body:
    title: Measurements
    questions:
    - temperature
    - weight
    - height
  blood:
    title: Blood test
    questions:
    - haemoglobin
calculated:
  bmi:
    label: BMI
    unit: kg/m²
    formula: weight / (height / 100)^2
    show: yes
points:
  symptoms:
    label: Any TB symptom
    if: cough or fever or night_sweats or weight_loss
    add: 7
  temperature:
    label: Raised temperature
    if: temperature > 37.5
    add: 6
  anaemia:
    label: Severe anaemia
    if: haemoglobin < 8
    add: 3
  underweight:
    label: Underweight
    if: bmi < 18.5
    add: 2
  male:
    label: Male
    if: sex is male
    add: 1
  smoked:
    label: Ever smoked
    if: ever_smoked
    add: 1
results:
  high:
    source: Auld et al., Figure 4
    label: High risk
    action: Test for TB and see a clinician today. Do not start preventive therapy.
    colour: red
    from: 11
  moderate:
    source: Auld et al., Figure 4
    label: Moderate risk
    action: Test for TB. Wait for the result before starting preventive therapy.
    colour: yellow
    from: 2
  low:
    label: Low risk
    action: Assess for preventive therapy. Screen again at the next visit.
    colour: green
if_undecided: Take the missing measurement. If you can't, test for TB before preventive therapy.
