format: 1
id: tbm-screen-dong
version: 2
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
  - The history may be unknown, as when someone is unconscious and alone. The authors imputed such answers.
  - The classifications are not part of the table, and never change its total or result. The study left
    out people in whom a lumbar puncture was not safe.

questions:
  symptom_days:
    ask: How long has this illness lasted?
    label: Length of illness
    hint: If it began today, enter 1 day.
    unit: days
    range: 1 to 365
    whole: yes
    other_units: {weeks: value * 7, months: value * 30}
    optional: yes
  headache: {ask: Headache, optional: yes}
  fever: {ask: Fever, optional: yes}
  neck_stiffness: {ask: Stiff neck, hint: The neck resists when you bend the head forward., optional: yes}
  psychosis: {ask: Psychosis, hint: "Sees, hears or firmly believes things that are not real.", optional: yes}
  nerve_palsy:
    ask: Cranial nerve palsy
    hint: Such as a new squint, double vision, a drooping eyelid or a weak side of the face.
  gcs:
    ask: Glasgow coma score
    hint: Eye opening (1 to 4) + speech (1 to 5) + movement (1 to 6). Someone fully alert scores 15.
    range: 3 to 15
    whole: yes
  tb_symptoms:
    ask: Weight loss, night sweats, or a cough for over 2 weeks?
    label: TB symptoms
    optional: yes
  tb_contact:
    ask: Contact with someone with TB in the past 12 months?
    label: Recent TB contact
    optional: yes
  hiv: {ask: "Living with HIV?", label: Living with HIV, if_no: Does not have HIV, optional: yes}
  xray:
    ask: Chest X-ray
    choices: {pulmonary: Pulmonary TB, miliary: Miliary TB, neither: Neither}
    optional: yes

screens:
  illness: {title: This illness, stem: no, questions: [symptom_days]}
  signs:
    title: Which of these are present?
    checklist: yes
    questions: [headache, fever, neck_stiffness, psychosis, nerve_palsy]
  consciousness: {title: Consciousness, stem: no, questions: [gcs]}
  tb_risk: {title: Signs of TB, stem: no, questions: [tb_symptoms, tb_contact, hiv, xray]}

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
    action: Refer now. A clinician must decide today on TB treatment.
  less_likely:
    label: Less likely, but not ruled out
    colour: yellow
    action: >-
      Refer now. This score does not rule out TB meningitis, or overrule another finding. Reassess if no
      other cause is found or the person does not improve.
if_undecided: Refer now, and manage as suspected TB meningitis. Do not wait for the missing answers.

classifications:
  first_steps:
    title: For everyone
    results:
      treat:
        label: Possible meningitis
        colour: red
        action: >-
          Give antibiotics for bacterial meningitis now, without waiting for tests or transport. Do a lumbar
          puncture only if a clinician finds it safe, and test the CSF for TB.
  coma:
    title: Consciousness
    results:
      coma:
        if: gcs <= 8
        source: Advanced Trauma Life Support, for the limit
        label: Coma
        colour: red
        action: Keep the airway open and get a clinician now. They must decide today on TB treatment.
      none: {label: Not in coma, colour: grey}
  chest:
    title: Chest X-ray
    results:
      tb:
        if: xray is pulmonary or xray is miliary
        label: TB on the X-ray
        colour: red
        action: The X-ray shows TB. A clinician must decide today on TB treatment, whatever the score.
      none: {label: No TB on the X-ray, colour: grey}
    if_undecided: Get a chest X-ray, but do not delay treatment for it.
  fungal:
    title: Cryptococcus
    results:
      test:
        if: hiv
        source: It caused 60% of meningitis with HIV in Uganda (Ellis et al., 2019, PMC6810358)
        label: Test needed
        colour: orange
        action: Test for cryptococcal antigen now.
      none: {label: Does not have HIV, colour: grey}
    if_undecided: Test for HIV now. If it is positive or can't be done, test for cryptococcal antigen.

review:
  words: {suspected: considered for TB treatment}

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
  - case: HIV with three days of fever, headache and a stiff neck, 5 + 2 + 2.5 + 1.5 + 1 + 2.5
    like: "Alert, ill for one day, no sign"
    given: {hiv: yes, symptom_days: 3, fever: yes, headache: yes, neck_stiffness: yes}
    expect: {total: 14.5, result: suspected, results: {first_steps: treat, fungal: test}}
  - case: Miliary X-ray at a coma score of 8, 3 + 2 + 3 + 2.5 + 1.5 + 1
    like: "Alert, ill for one day, no sign"
    given: {gcs: 8, xray: miliary, symptom_days: 5, fever: yes, headache: yes, neck_stiffness: yes}
    expect:
      total: 13
      result: less_likely
      results: {first_steps: treat, coma: coma, chest: tb, fungal: none}
  - case: Unconscious and alone, 2 + 2.5 + 1, less 2.5 or plus 6 + 1.5 + 3.5 + 5 + 2.5 + 2.5
    given: {gcs: 6, fever: yes, neck_stiffness: yes, nerve_palsy: no}
    expect: {total: 3 to 26.5, result: undecided, results: {first_steps: treat, coma: coma}}
