format: 1
id: tb-empiric-baik
version: 2
title: TB risk while a sputum result is awaited
source: Baik et al., PLOS Medicine 2020, Table 2
status: published
use_for: Adults with TB symptoms who have given sputum and are waiting for the result.
not_for: Deciding whether to test, or screening in the community. Never skip the sputum test.
accuracy: The c-statistic was 0.82 in South Africa, where it was derived, and 0.75 in Uganda.
notes:
  - The actions are scoreform's cautious wording, not the paper's. A ministry must review them.
  - Set the prevalence for your site. At 5%, no total reaches high risk.
  - Three likelihood ratios are computed from the study's public South African data (Baik et al.,
    in the R package HDSinRdata, CC BY 4.0), not read from the paper. Those data give a c-statistic
    of 0.80. They lack the HIV status that the study took from clinic registers.
  - The paper's footnote divides the coefficients by 0.9, which would give HIV 1 point. Its table
    gives 2, and so does dividing by 0.805, the median of the six one-point coefficients.
  - The classifications are not part of the paper's score, and never change its total or result. WHO
    gives the signs of serious illness for people with HIV. Here they are asked of everyone.
depends_on:
  use_for: applies_if
  if_not_applicable: applies_if

settings:
  prevalence:
    label: Share of people tested here who have TB
    value: 0.1
    range: 0.01 to 0.5
    source: The paper's main scenario. It also shows 0.05 and 0.2.

questions:
  serious_signs:
    ask: "Any of these: cannot walk without help, breathing over 30 a minute, pulse over 120 a minute, or temperature over 39 °C?"
    label: Sign of serious illness
    if_no: No sign of serious illness
    hint: If yes, get a clinician now. Finish this form afterwards.
    source: WHO's TB data dictionary, TB.C2.DE.8 (github.com/WorldHealthOrganization/smart-dak-tb)
  age: {ask: Age, unit: years, range: 0 to 120, decimals: 0}
  sex:
    ask: Sex
    choices: {female: Female, male: Male}
  cough: {ask: "Do you have a cough?", label: Cough}
  fever: {ask: "Have you had a fever in the past few days?", label: Fever}
  weight_loss:
    ask: Have you lost weight?
    label: Weight loss
    hint: More than 5 kg, or enough to make clothes loose.
  night_sweats: {ask: "Have you had night sweats in the past few days?", label: Night sweats}
  over_two_weeks:
    ask: Has any of these symptoms lasted more than 14 days?
    label: Symptoms for over two weeks
    if_no: Symptoms for two weeks or less
    optional: yes
    if_unknown: yes
    source: Baik et al., rule for missing values
  hiv:
    ask: Are you living with HIV?
    label: Living with HIV
    if_no: Not known to have HIV
    optional: yes
    if_unknown: no
    source: Baik et al., rule for missing values
  diabetes:
    ask: Do you have diabetes?
    label: Diabetes
    optional: yes
    if_unknown: no
    source: Baik et al., rule for missing values

screens:
  danger: {title: Check first, stem: no, questions: [serious_signs]}
  person: {title: The person, stem: no, questions: [age, sex]}
  symptoms: {title: TB symptoms, stem: no, questions: [cough, fever, weight_loss, night_sweats]}
  history: {title: History, stem: no, questions: [over_two_weeks, hiv, diabetes]}

applies_if: age >= 15 and (cough or fever or weight_loss or night_sweats)
if_not_applicable: Do not use this score. Follow the national TB guideline, and test if TB is suspected.

points:
  age: {label: Age, if: 25 <= age < 45, add: 1}
  male: {label: Male, if: sex is male, add: 1}
  cough: {label: Cough, if: cough, add: 1}
  fever: {label: Fever, if: fever, add: 1}
  weight_loss: {label: Weight loss, if: weight_loss, add: 1}
  night_sweats: {label: Night sweats, if: night_sweats, add: 1}
  over_two_weeks: {label: Symptoms for over two weeks, if: over_two_weeks, add: 1}
  hiv: {label: Living with HIV, if: hiv, add: 2}
  diabetes: {label: Diabetes, if: diabetes, add: 1}

calculated:
  likelihood_ratio:
    label: Likelihood ratio
    cases:
      - {if: total <= 1, value: 0.096, source: The study's public data}
      - {if: total <= 2, value: 0.200, source: The study's public data}
      - {if: total <= 3, value: 0.375, source: The paper's 4% at a prevalence of 10%}
      - {if: total <= 4, value: 0.890, source: The paper's 9% at a prevalence of 10%}
      - {if: total <= 5, value: 1.843, source: The paper's 17% at a prevalence of 10%}
      - {if: total <= 6, value: 3.176, source: The study's public data}
      - {value: 6.789, source: The paper's 43% at a total of 7. Pooling 7 or more in the data gives 6.84}
  odds:
    label: Odds of TB
    formula: prevalence / (1 - prevalence) * likelihood_ratio
probability: odds / (1 + odds)

results:
  high:
    if: probability >= 0.4
    label: High risk
    colour: orange
    action: See a clinician today, who may start TB treatment while the sputum result is awaited.
  moderate:
    if: probability >= 0.1
    label: Moderate risk
    colour: yellow
    action: Ask a clinician to review. Make sure that the person can be reached with the sputum result.
  low:
    label: Lower risk
    colour: green
    action: Only if there is no sign of serious illness, wait for the sputum result. Tell the person to come back sooner if they get worse.

classifications:
  serious:
    title: Serious illness
    for_everyone: yes
    results:
      serious:
        if: serious_signs
        source: WHO's TB decision logic, TB.C7.DT, for the tests
        label: Seriously ill
        colour: red
        action: Get a clinician now, or refer now. Do not wait for the sputum result. With HIV, test urine by LF-LAM too.
      none: {label: None of the listed signs, colour: green}
  hiv_test:
    title: HIV test
    for_everyone: yes
    applies_if: cough or fever or weight_loss or night_sweats
    results:
      offer:
        if: not hiv
        source: MSF's tuberculosis guideline, 12.1
        label: HIV test needed
        colour: blue
        action: Offer an HIV test today.
      known: {label: Living with HIV, colour: grey}

review:
  words: {moderate: sent to a clinician, high: considered for treatment}

examples:
  - case: Woman of 15 with a recent cough
    given:
      serious_signs: no
      age: 15
      sex: female
      cough: yes
      fever: no
      weight_loss: no
      night_sweats: no
      over_two_weeks: no
      hiv: no
      diabetes: no
    expect: {total: 1, probability: 0.011, result: low}
  - case: Aged 14
    like: Woman of 15 with a recent cough
    given: {age: 14}
    expect: {total: none, result: not_applicable}
  - case: No symptom
    like: Woman of 15 with a recent cough
    given: {cough: no}
    expect: {total: none, result: not_applicable}
  - {case: Aged 24, like: Woman of 15 with a recent cough, given: {age: 24}, expect: {total: 1}}
  - {case: Aged 25, like: Aged 24, given: {age: 25}, expect: {total: 2, probability: 0.022}}
  - {case: Aged 44, like: Aged 24, given: {age: 44}, expect: {total: 2}}
  - {case: Aged 45, like: Aged 24, given: {age: 45}, expect: {total: 1}}
  - case: Man of 25, the paper's 4%
    like: Aged 25
    given: {sex: male}
    expect: {total: 3, probability: 0.04, result: low}
  - case: With fever too, the paper's 9%
    like: Man of 25, the paper's 4%
    given: {fever: yes}
    expect: {total: 4, probability: 0.09, result: low}
  - case: With HIV instead, the paper's 17%
    like: Man of 25, the paper's 4%
    given: {hiv: yes}
    expect: {total: 5, probability: 0.17, result: moderate}
  - case: With HIV and diabetes
    like: Man of 25, the paper's 4%
    given: {hiv: yes, diabetes: yes}
    expect: {total: 6, probability: 0.26, result: moderate}
  - case: With HIV and three symptoms, the paper's 43%
    like: Man of 25, the paper's 4%
    given: {hiv: yes, weight_loss: yes, night_sweats: yes}
    expect: {total: 7, probability: 0.43, result: high}
  - case: History not known, so only the duration counts
    like: Woman of 15 with a recent cough
    given: {over_two_weeks: unknown, hiv: unknown, diabetes: unknown}
    expect: {total: 2, result: low, points: {over_two_weeks: 1, hiv: 0, diabetes: 0}}
  - case: HIV status not known, so a test is offered
    like: Woman of 15 with a recent cough
    given: {hiv: unknown}
    expect: {total: 1, result: low, results: {serious: none, hiv_test: offer}}
  - case: Living with HIV and cannot walk, 1 + 2
    like: Woman of 15 with a recent cough
    given: {hiv: yes, serious_signs: yes}
    expect: {total: 3, result: low, results: {serious: serious, hiv_test: known}}
