format: 1
id: tb-child-who-a
version: 1
title: WHO TB treatment decision for children, with chest X-ray
source: >-
  WHO operational handbook on tuberculosis, module 5, 2022, algorithm A, as coded in
  github.com/llarsson3/Decide-TB and one other implementation
status: secondary
use_for: Children under 10 with symptoms of pulmonary TB, where a chest X-ray is available.
not_for: Older children, TB outside the lungs, or screening children who are well.
notes:
  - The steps before the score are an outline that has not been checked against WHO's handbook, and
    the actions are scoreform's wording. A ministry must review both.
  - Sources differ on the limits for a fast pulse and fast breathing, so both are asked as yes or no.
  - The outline has the rapid test after the trial of other treatment. Here it comes before, so that a
    positive result already to hand never waits.
  - One review prints fast breathing as +1 and the cut-off as 10 or more. This file follows the
    two implementations.

questions:
  danger_sign:
    ask: Does the child have any danger sign?
    label: Danger sign
    hint: As the national guideline defines them.
  age: {ask: Age, unit: years, range: 0 to 18, decimals: 0, from_birth_date: years}
  rapid_test:
    ask: Rapid TB test
    choices: {positive: Positive, negative: Negative, not_done: Not done or no result yet}
  hiv: {ask: "Is the child living with HIV?", label: Living with HIV, optional: yes}
  severe_malnutrition:
    ask: Does the child have severe acute malnutrition?
    label: Severe acute malnutrition
  symptoms_persist:
    ask: Have the symptoms gone on after 1 to 2 weeks of treatment for another cause?
    label: Symptoms persist after other treatment
    hint: Choose No if the child has not had that treatment yet.
    ask_if: age >= 2 and not severe_malnutrition
    if_not_asked: unknown
  tb_contact:
    ask: Close contact with someone with TB in the past 12 months?
    label: Recent close TB contact
  cough_over_two_weeks: {ask: Cough for over 2 weeks}
  fever_over_two_weeks: {ask: Fever for over 2 weeks}
  lethargy: {ask: Lethargy}
  weight_loss: {ask: Weight loss}
  haemoptysis: {ask: Coughing blood}
  night_sweats: {ask: Night sweats}
  swollen_nodes: {ask: Swollen lymph nodes}
  tachycardia: {ask: Fast pulse for age}
  tachypnoea: {ask: Fast breathing for age}
  cavity: {ask: Cavity, label: Cavity on X-ray}
  enlarged_nodes: {ask: Enlarged lymph nodes, label: Enlarged lymph nodes on X-ray}
  opacities: {ask: Opacities, label: Opacities on X-ray}
  miliary: {ask: Miliary pattern, label: Miliary pattern on X-ray}
  effusion: {ask: Effusion, label: Effusion on X-ray}

screens:
  danger: {title: Danger signs, questions: [danger_sign]}
  child: {title: The child, questions: [age]}
  test: {title: TB test, questions: [rapid_test]}
  risk: {title: Risk of rapid worsening, questions: [hiv, severe_malnutrition, symptoms_persist]}
  contact: {title: TB contact, questions: [tb_contact]}
  signs:
    title: Which of these does the child have?
    checklist: yes
    questions: [cough_over_two_weeks, fever_over_two_weeks, lethargy, weight_loss, haemoptysis, night_sweats]
  examination:
    title: Examine the child
    checklist: yes
    questions: [swollen_nodes, tachycardia, tachypnoea]
  xray:
    title: What does the chest X-ray show?
    checklist: yes
    questions: [cavity, enlarged_nodes, opacities, miliary, effusion]

calculated:
  high_risk:
    label: High risk of rapid worsening
    formula: age < 2 or hiv or severe_malnutrition

points:
  cough_over_two_weeks: {label: Cough for over 2 weeks, if: cough_over_two_weeks, add: 2}
  fever_over_two_weeks: {label: Fever for over 2 weeks, if: fever_over_two_weeks, add: 5}
  lethargy: {label: Lethargy, if: lethargy, add: 3}
  weight_loss: {label: Weight loss, if: weight_loss, add: 3}
  haemoptysis: {label: Coughing blood, if: haemoptysis, add: 4}
  night_sweats: {label: Night sweats, if: night_sweats, add: 2}
  swollen_nodes: {label: Swollen lymph nodes, if: swollen_nodes, add: 4}
  tachycardia: {label: Fast pulse for age, if: tachycardia, add: 2}
  tachypnoea: {label: Fast breathing for age, if: tachypnoea, add: -1}
  cavity: {label: Cavity on X-ray, if: cavity, add: 6}
  enlarged_nodes: {label: Enlarged lymph nodes on X-ray, if: enlarged_nodes, add: 17}
  opacities: {label: Opacities on X-ray, if: opacities, add: 5}
  miliary: {label: Miliary pattern on X-ray, if: miliary, add: 15}
  effusion: {label: Effusion on X-ray, if: effusion, add: 8}

rules:
  - {if: danger_sign, result: refer_now, stop: yes}
  - {if: age >= 10, result: too_old, stop: yes}
  - {if: rapid_test is positive, result: treat, stop: yes}
  - {if: not high_risk and not symptoms_persist, result: treat_other_cause, stop: yes}
  - {if: tb_contact, result: treat, stop: yes}

results:
  refer_now:
    label: Refer now
    colour: red
    action: Stabilise the child and refer now.
  treat:
    if: total > 10
    label: Treat for TB
    colour: orange
    action: Start TB treatment, as the national guideline directs.
  too_old:
    label: Too old for this algorithm
    colour: grey
    action: Do not use this score. Test for TB, and follow the national guideline for adolescents.
  treat_other_cause:
    label: Treat other causes first
    colour: blue
    action: Treat the likeliest other cause. Review in 1 to 2 weeks, and go on if symptoms persist.
  review:
    label: Review
    colour: yellow
    action: Do not start TB treatment now. TB is not ruled out. Review in 1 to 2 weeks.
if_undecided: Test for HIV. If you can't, ask a clinician to decide today.

examples:
  - case: A danger sign ends the form
    given: {danger_sign: yes}
    expect: {total: none, result: refer_now}
  - case: Aged 10
    given: {danger_sign: no, age: 10}
    expect: {total: none, result: too_old}
  - case: A positive test at 9
    given: {danger_sign: no, age: 9, rapid_test: positive}
    expect: {total: none, result: treat}
  - case: Second birthday, first visit
    given:
      danger_sign: no
      age: 2023-06-15
      visit_date: 2025-06-15
      rapid_test: not_done
      hiv: no
      severe_malnutrition: no
      symptoms_persist: no
    expect: {total: none, result: treat_other_cause}
  - case: A day younger, so at high risk, with a contact
    like: Second birthday, first visit
    given: {visit_date: 2025-06-14, tb_contact: yes}
    expect: {total: none, result: treat}
  - case: Still unwell, with none of the signs
    like: Second birthday, first visit
    given:
      symptoms_persist: yes
      tb_contact: no
      cough_over_two_weeks: no
      fever_over_two_weeks: no
      lethargy: no
      weight_loss: no
      haemoptysis: no
      night_sweats: no
      swollen_nodes: no
      tachycardia: no
      tachypnoea: no
      cavity: no
      enlarged_nodes: no
      opacities: no
      miliary: no
      effusion: no
    expect: {total: 0, result: review}
  - case: With HIV, scored at the first visit
    like: Still unwell, with none of the signs
    given: {hiv: yes, symptoms_persist: no}
    expect: {total: 0, result: review}
  - case: HIV status not known at the first visit
    like: Still unwell, with none of the signs
    given: {hiv: unknown, symptoms_persist: no}
    expect: {total: 0, result: undecided}
  - case: On the cut-off, 2 + 5 + 3
    like: Still unwell, with none of the signs
    given: {cough_over_two_weeks: yes, fever_over_two_weeks: yes, lethargy: yes}
    expect: {total: 10, result: review}
  - case: One point over, 3 + 4 + 4
    like: Still unwell, with none of the signs
    given: {weight_loss: yes, haemoptysis: yes, swollen_nodes: yes}
    expect: {total: 11, result: treat}
  - case: Fast breathing takes a point away, 6 + 5 - 1
    like: Still unwell, with none of the signs
    given: {cavity: yes, opacities: yes, tachypnoea: yes}
    expect: {total: 10, result: review}
  - case: Sweats, a fast pulse and an effusion, 2 + 2 + 8
    like: Still unwell, with none of the signs
    given: {night_sweats: yes, tachycardia: yes, effusion: yes}
    expect: {total: 12, result: treat}
  - case: Nodes and a miliary pattern, 17 + 15
    like: Still unwell, with none of the signs
    given: {enlarged_nodes: yes, miliary: yes}
    expect: {total: 32, result: treat}
