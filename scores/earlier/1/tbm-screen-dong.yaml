format: 1
id: tbm-screen-dong
version: 1
title: TB meningitis screen, before laboratory results
source: >-
  Table 4 of the authors' June 2023 manuscript (github.com/trinhdhk/TBM-LCA) of Dong et al., BMC
  Infectious Diseases 2024, doi 10.1186/s12879-024-08992-z
status: secondary
use_for: People aged 16 or older with a suspected brain infection.
not_for: Ruling out TB meningitis, which is fatal if it is not treated.
accuracy: >-
  Not known for this table. The model behind it was 79% sensitive and 75% specific in one hospital
  in Vietnam.
notes:
  - The actions are scoreform's cautious wording, not the paper's. A ministry must review them.
  - A higher Glasgow coma score earns more points. That is as published, and the paper remarks on it.
  - The table has no rule for missing values, so an unknown answer leaves the total a range.
  - A month is taken as 30 days. Any number of months is in the top band.

questions:
  symptom_days:
    ask: How long has this illness lasted?
    label: Length of illness
    hint: If it began today, enter 1 day.
    unit: days
    range: 1 to 365
    whole: yes
    other_units: {weeks: value * 7, months: value * 30}
  headache: {ask: Headache}
  fever: {ask: Fever}
  neck_stiffness: {ask: Stiff neck}
  psychosis: {ask: Psychosis}
  nerve_palsy: {ask: Cranial nerve palsy}
  gcs: {ask: Glasgow coma score, range: 3 to 15, whole: yes}
  tb_symptoms:
    ask: Weight loss, night sweats, or a cough for over 2 weeks?
    label: TB symptoms
    optional: yes
  tb_contact:
    ask: Contact with someone with TB in the past 12 months?
    label: Recent TB contact
    optional: yes
  hiv: {ask: "Living with HIV?", label: Living with HIV, optional: yes}
  xray:
    ask: Chest X-ray
    choices: {pulmonary: Pulmonary TB, miliary: Miliary TB, neither: Neither}
    optional: yes

screens:
  illness: {title: This illness, questions: [symptom_days]}
  signs:
    title: Which of these are present?
    checklist: yes
    questions: [headache, fever, neck_stiffness, psychosis, nerve_palsy]
  consciousness: {title: Consciousness, questions: [gcs]}
  tb_risk: {title: Signs of TB, questions: [tb_symptoms, tb_contact, hiv, xray]}

points:
  symptom_days:
    label: Length of illness
    cases:
      - {if: symptom_days >= 22, add: 6}
      - {if: symptom_days >= 15, add: 5}
      - {if: symptom_days >= 8, add: 4}
      - {if: symptom_days >= 5, add: 3}
      - {if: symptom_days >= 2, add: 2}
  headache: {label: Headache, if: headache, add: 1.5}
  fever: {label: Fever, if: fever, add: 2.5}
  neck_stiffness: {label: Stiff neck, if: neck_stiffness, add: 1}
  psychosis: {label: Psychosis, if: psychosis, add: -2.5}
  nerve_palsy: {label: Cranial nerve palsy, if: nerve_palsy, add: 1.5}
  gcs:
    label: Glasgow coma score
    cases:
      - {if: gcs >= 13, add: 5}
      - {if: gcs >= 9, add: 4}
      - {if: gcs >= 7, add: 3}
      - {add: 2}
  tb_symptoms: {label: TB symptoms, if: tb_symptoms, add: 3.5}
  tb_contact: {label: Recent TB contact, if: tb_contact, add: 5}
  hiv: {label: Living with HIV, if: hiv, add: 2.5}
  xray:
    label: Chest X-ray
    by: xray
    table: {pulmonary: 2.5, miliary: 2, neither: 0}

results:
  suspected:
    from: 14
    label: TB meningitis suspected
    colour: red
    action: Refer now for a lumbar puncture and TB tests. A clinician must decide today on TB treatment.
  less_likely:
    label: Less likely, but not ruled out
    colour: yellow
    action: >-
      Refer now for a lumbar puncture and treatment of brain infection. Test for TB meningitis if no
      other cause is found or the person does not improve.
if_undecided: Refer now, and manage as suspected TB meningitis. Do not wait for the missing answers.

examples:
  - case: Alert, ill for one day, no sign
    given:
      symptom_days: 1
      headache: no
      fever: no
      neck_stiffness: no
      psychosis: no
      nerve_palsy: no
      gcs: 15
      tb_symptoms: no
      tb_contact: no
      hiv: no
      xray: neither
    expect: {total: 5, result: less_likely}
  - case: Ten days of fever with HIV, 5 + 4 + 2.5 + 2.5
    like: Alert, ill for one day, no sign
    given: {symptom_days: 10, fever: yes, hiv: yes}
    expect: {total: 14, result: suspected}
  - case: Miliary X-ray in place of HIV, half a point under
    like: Ten days of fever with HIV, 5 + 4 + 2.5 + 2.5
    given: {hiv: no, xray: miliary}
    expect: {total: 13.5, result: less_likely}
  - case: Psychosis takes points away
    like: Ten days of fever with HIV, 5 + 4 + 2.5 + 2.5
    given: {psychosis: yes}
    expect: {total: 11.5, result: less_likely}
  - case: HIV status not known
    like: Ten days of fever with HIV, 5 + 4 + 2.5 + 2.5
    given: {hiv: unknown}
    expect: {total: 11.5 to 14, result: undecided}
  - case: The other signs, 5 + 1.5 + 1 + 1.5 + 3.5 + 5 + 2.5
    like: Alert, ill for one day, no sign
    given:
      {headache: yes, neck_stiffness: yes, nerve_palsy: yes, tb_symptoms: yes, tb_contact: yes, xray: pulmonary}
    expect: {total: 20, result: suspected}
  - {case: Day 2, like: "Alert, ill for one day, no sign", given: {symptom_days: 2, gcs: 6}, expect: {points: {symptom_days: 2, gcs: 2}}}
  - {case: Day 4, like: Day 2, given: {symptom_days: 4, gcs: 7}, expect: {points: {symptom_days: 2, gcs: 3}}}
  - {case: Day 5, like: Day 2, given: {symptom_days: 5, gcs: 8}, expect: {points: {symptom_days: 3, gcs: 3}}}
  - {case: Week 1, like: Day 2, given: {symptom_days: 1 weeks, gcs: 9}, expect: {points: {symptom_days: 3, gcs: 4}}}
  - {case: Day 8, like: Day 2, given: {symptom_days: 8, gcs: 12}, expect: {points: {symptom_days: 4, gcs: 4}}}
  - {case: Week 2, like: Day 2, given: {symptom_days: 2 weeks, gcs: 13}, expect: {points: {symptom_days: 4, gcs: 5}}}
  - {case: Day 15, like: Day 2, given: {symptom_days: 15}, expect: {points: {symptom_days: 5}}}
  - {case: Week 3, like: Day 2, given: {symptom_days: 3 weeks}, expect: {points: {symptom_days: 5}}}
  - {case: Day 22, like: Day 2, given: {symptom_days: 22}, expect: {points: {symptom_days: 6}}}
