format: 1
id: tb-hiv-visit
version: 1
title: TB screening visit for people living with HIV
source: WHO's signs of serious illness and four-symptom screen, with the score of Auld et al., PLOS Medicine 2021
status: secondary
use_for: People living with HIV, aged 12 or older, with no known TB.
not_for: Diagnosing TB, younger children, or people without HIV.
notes:
  - Putting these together is scoreform's choice, and the whole has not been studied. A ministry must
    review it.
  - The signs of serious illness come with tb-hiv-auld.
  - The symptom screen is that of tb-symptoms-who, over the answers that Auld's score already has. A
    negative screen gives no action here, because the score may still call for a TB test.

classifications:
  risk: {use: tb-hiv-auld@2, title: TB risk score}
  symptoms:
    title: WHO four-symptom TB screen
    results:
      positive:
        if: cough or fever or night_sweats or weight_loss
        label: Screen positive
        colour: yellow
        action: Test for TB. Wait for the result before starting preventive therapy.
      negative: {label: Screen negative, colour: green}

examples:
  - case: Well woman
    given:
      {serious_signs: no, sex: female, ever_smoked: no, cough: no, fever: no, night_sweats: no,
       weight_loss: no, temperature: 36.8, weight: 60, height: 160, haemoglobin: 12}
    expect: {results: {risk_serious: none, symptoms: negative, risk: low}, totals: {risk: 0}}
  - case: A man who has smoked, whom the symptom screen would miss
    like: Well woman
    given: {sex: male, ever_smoked: yes}
    expect: {results: {symptoms: negative, risk: moderate}, totals: {risk: 2}}
  - case: Night sweats, and cannot walk
    like: Well woman
    given: {night_sweats: yes, serious_signs: yes}
    expect: {results: {risk_serious: serious, symptoms: positive, risk: moderate}, totals: {risk: 7}}
  - case: High risk, with a high fever
    like: Well woman
    given: {cough: yes, temperature: 39.5}
    expect: {results: {risk_measured: hot_or_cold, risk: high}, totals: {risk: 13}}
