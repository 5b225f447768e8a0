format: 1
id: tb-symptoms-who
version: 2
title: WHO four-symptom TB screen
source: WHO's screening rule, as described and tested in Auld et al., PLOS Medicine 2021
status: secondary
use_for: Adults and adolescents living with HIV, with no known TB.
not_for: Diagnosing or ruling out TB. It misses people who have TB without symptoms.
accuracy: >-
  In four cohorts in Botswana and South Africa, sensitivity was 73% to 94% and specificity 16% to 73%.
notes:
  - The actions are scoreform's cautious wording. A ministry must review them.
  - The rule has no points. The total counts the symptoms.

questions:
  serious_signs:
    ask: "Any of these: cannot walk without help, breathing over 30 a minute, pulse over 120 a minute, or temperature over 39 °C?"
    label: Sign of serious illness
    if_no: No sign of serious illness
    hint: If yes, get a clinician now. Finish this form afterwards.
    source: WHO's TB data dictionary, TB.C2.DE.8 (github.com/WorldHealthOrganization/smart-dak-tb)
  cough: {ask: "Do you have a cough?", label: Cough}
  fever: {ask: "Do you have a fever?", label: Fever}
  weight_loss: {ask: "Have you lost weight?", label: Weight loss}
  night_sweats: {ask: "Do you have night sweats?", label: Night sweats}

screens:
  danger: {title: Check first, stem: no, questions: [serious_signs]}
  symptoms: {title: TB symptoms, stem: no, questions: [cough, fever, weight_loss, night_sweats]}

points:
  cough: {label: Cough, if: cough, add: 1}
  fever: {label: Fever, if: fever, add: 1}
  weight_loss: {label: Weight loss, if: weight_loss, add: 1}
  night_sweats: {label: Night sweats, if: night_sweats, add: 1}

results:
  positive:
    from: 1
    label: Screen positive
    colour: orange
    action: Test for TB. Wait for the result before starting preventive therapy.
  negative:
    label: Screen negative
    colour: green
    action: Only if there is no sign of serious illness, assess for preventive therapy. Screen again at the next visit.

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

review:
  words: {positive: tested}

examples:
  - case: No symptom
    given: {serious_signs: no, cough: no, fever: no, weight_loss: no, night_sweats: no}
    expect: {total: 0, result: negative, results: {serious: none}}
  - {case: Cough alone, like: No symptom, given: {cough: yes}, expect: {total: 1, result: positive}}
  - {case: Fever alone, like: No symptom, given: {fever: yes}, expect: {total: 1, result: positive}}
  - case: Weight loss and night sweats
    like: No symptom
    given: {weight_loss: yes, night_sweats: yes}
    expect: {total: 2, result: positive}
  - case: Cannot walk, with none of the four symptoms
    like: No symptom
    given: {serious_signs: yes}
    expect: {total: 0, result: negative, results: {serious: serious}}
