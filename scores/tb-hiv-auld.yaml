format: 1
id: tb-hiv-auld
version: 2
title: TB risk score for people living with HIV
source: Auld et al., PLOS Medicine 2021, Table 3
status: published
use_for: People living with HIV, aged 12 or older, with no known TB.
not_for: Diagnosing TB, younger children, or people without HIV.
accuracy: >-
  In four cohorts in Botswana and South Africa, moderate or high risk had a sensitivity of 87% to 97%
  and a specificity of 12% to 58%.
notes:
  - The actions are scoreform's cautious wording, not the paper's. A ministry must review them.
  - &weaker From a cut-off of 8, some people with a TB symptom are not tested, which is weaker than WHO's
    symptom screen.
  - Nobody is low risk without a haemoglobin result. A site with no meter can use tb-hiv-auld-no-hb.
  - The classifications are not part of the paper's score, and never change its total or result.
  - The questions' ranges only catch typing slips. They are not from the paper.

questions:
  serious_signs:
    ask: "Any of these: cannot walk without help, breathing over 30 a minute, or pulse over 120 a minute?"
    label: Sign of serious illness
    if_no: No sign of serious illness
    hint: If yes, get a clinician now. Finish this form afterwards.
    source: WHO's TB data dictionary, TB.C2.DE.8 (github.com/WorldHealthOrganization/smart-dak-tb)
  sex:
    ask: Sex
    choices: {female: Female, male: Male}
  ever_smoked: {ask: "Have you ever smoked?", label: Ever smoked, if_no: Never smoked}
  cough: {ask: "Do you have a cough?", label: Cough}
  fever: {ask: "Do you have a fever?", label: Fever}
  night_sweats: {ask: "Do you have night sweats?", label: Night sweats}
  weight_loss: {ask: "Have you lost weight?", label: Weight loss}
  temperature: {ask: Temperature, unit: °C, range: 20 to 46, usual: 34 to 42, decimals: 1, optional: yes}
  weight: {ask: Weight, unit: kg, range: 10 to 300, usual: 25 to 200, decimals: 1, optional: yes}
  height: {ask: Height, unit: cm, range: 100 to 220, decimals: 0, optional: yes}
  haemoglobin: {ask: Haemoglobin, unit: g/dL, range: 0.5 to 25, usual: 3 to 20, decimals: 1, optional: yes}

screens:
  danger: {title: Check first, stem: no, questions: [serious_signs]}
  person: {title: The person, stem: no, questions: [sex, ever_smoked]}
  symptoms: {title: TB symptoms, stem: no, questions: [cough, fever, night_sweats, weight_loss]}
  body: {title: Measurements, stem: no, questions: [temperature, weight, height]}
  blood: {title: Blood test, stem: no, questions: [haemoglobin]}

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
  temperature: {label: Raised temperature, if: temperature > 37.5, add: 6}
  anaemia: {label: Severe anaemia, if: haemoglobin < 8, add: 3}
  underweight: {label: Underweight, if: bmi < 18.5, add: 2}
  male: {label: Male, if: sex is male, add: 1}
  smoked: {label: Ever smoked, if: ever_smoked, add: 1}

results:
  high:
    from: 11
    source: Auld et al., Figure 4
    label: High risk
    colour: orange
    action: Test for TB and see a clinician today. Do not start preventive therapy.
  moderate:
    from: 2
    source: Auld et al., Figure 4
    label: Moderate risk
    colour: yellow
    action: Test for TB. Wait for the result before starting preventive therapy.
    also_if_worse: yes
  low:
    label: Low risk
    colour: green
    action: Only if there is no sign of serious illness, assess for preventive therapy. Screen again at the next visit.
if_undecided: Take the missing measurement. If you can't, test for TB before preventive therapy.

classifications:
  serious:
    title: Serious illness
    results:
      serious:
        if: serious_signs
        source: WHO's TB decision logic, TB.C7.DT, for the tests
        label: Seriously ill
        colour: red
        action: Get a clinician now, or refer now. Test for TB, with urine LF-LAM too. Do not start preventive therapy.
      none: {label: None of the listed signs, colour: green}
  measured:
    title: Temperature and weight
    results:
      hot_or_cold:
        if: temperature > 39 or temperature <= 35
        source: WHO's TB data dictionary, TB.C2.DE.8, and for the low limit the National Early Warning Score 2
        label: Very hot or very cold
        colour: red
        action: Get a clinician now, or refer now. Test for TB, with urine LF-LAM too. Do not start preventive therapy.
      very_thin:
        if: bmi < 16
        source: WHO's limit for severe thinness in adults (Nutrition Landscape Information System)
        label: Very thin
        colour: orange
        action: See a clinician today about the very low weight.
        also_if_worse: yes
      none: {label: None of the listed signs, colour: green}
    if_undecided: If the person feels very hot or cold, or looks very thin, get a clinician now.
  anaemia:
    title: Anaemia
    results:
      severe:
        if: haemoglobin < 8
        source: Auld et al., Table 3
        label: Severe anaemia
        colour: orange
        action: See a clinician today about the severe anaemia. Refer now if the person is breathless or faint.
      none: {label: No severe anaemia, colour: green}
    if_undecided: If the person is very pale, see a clinician today.

review:
  words: {moderate: tested}
  cautions: [{from: 8, say: *weaker}]

examples:
  - case: Well woman
    given:
      serious_signs: no
      sex: female
      ever_smoked: no
      cough: no
      fever: no
      night_sweats: no
      weight_loss: no
      temperature: 36.8
      weight: 60
      height: 160
      haemoglobin: 12
    expect:
      total: 0
      result: low
      results: {serious: none, measured: none}
      calculated: {bmi: 23.4}
  - case: Well man, one point under the cut-off
    like: Well woman
    given: {sex: male}
    expect: {total: 1, result: low}
  - case: Man who has smoked, on the cut-off
    like: Well woman
    given: {sex: male, ever_smoked: yes}
    expect: {total: 2, result: moderate}
  - case: Exactly on all three thresholds, which earns nothing
    like: Well woman
    given: {temperature: 37.5, haemoglobin: 8, weight: 47.36}
    expect: {total: 0, result: low, calculated: {bmi: 18.500}}
  - case: Just past all three thresholds, 6 + 3 + 2
    like: Well woman
    given: {temperature: 37.6, haemoglobin: 7.9, weight: 47.3}
    expect: {total: 11, result: high}
  - case: Night sweats and severe anaemia, 7 + 3
    like: Well woman
    given: {night_sweats: yes, haemoglobin: 7}
    expect: {total: 10, result: moderate}
  - case: Every item, with four symptoms counted once
    given:
      serious_signs: no
      sex: male
      ever_smoked: yes
      cough: yes
      fever: yes
      night_sweats: yes
      weight_loss: yes
      temperature: 39
      weight: 45
      height: 170
      haemoglobin: 6
    expect: {total: 20, result: high}
  - case: Well woman, haemoglobin not measured
    like: Well woman
    given: {haemoglobin: unknown}
    expect: {total: 0 to 3, result: undecided}
  - case: Coughing man, haemoglobin not measured
    like: Well woman
    given: {sex: male, cough: yes, haemoglobin: unknown}
    expect: {total: 8 to 11, result: undecided}
  - case: Coughing woman, moderate whatever her haemoglobin
    like: Well woman
    given: {cough: yes, haemoglobin: unknown}
    expect: {total: 7 to 10, result: moderate}
  - case: Four symptoms at 28 kg, 7 + 2, with a BMI of 28 / 2.56
    like: Well woman
    given: {cough: yes, fever: yes, night_sweats: yes, weight_loss: yes, weight: 28}
    expect: {total: 9, result: moderate, results: {measured: very_thin}, calculated: {bmi: 10.9}}
  - case: 40.5 °C with a haemoglobin of 4, 6 + 3
    like: Well woman
    given: {temperature: 40.5, haemoglobin: 4}
    expect: {total: 9, result: moderate, results: {measured: hot_or_cold, anaemia: severe}}
  - case: Exactly on 39 °C, a BMI of 16 and a haemoglobin of 8, 6 + 2
    like: Well woman
    given: {temperature: 39, weight: 40.96, haemoglobin: 8}
    expect: {total: 8, results: {measured: none, anaemia: none}}
  - case: A haemoglobin of 1.8 is accepted
    like: Well woman
    given: {haemoglobin: 1.8}
    expect: {total: 3, results: {anaemia: severe}}
  - case: Cannot walk, with no points
    like: Well woman
    given: {serious_signs: yes}
    expect: {total: 0, result: low, results: {serious: serious}}
  - case: 35 °C, with no points
    like: Well woman
    given: {temperature: 35}
    expect: {total: 0, result: low, results: {measured: hot_or_cold}}
  - {case: 35.1 °C, like: Well woman, given: {temperature: 35.1}, expect: {results: {measured: none}}}
