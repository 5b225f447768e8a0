format: 1
id: tb-child-who-b
version: 2
title: WHO TB treatment decision for children, without chest X-ray
source: >-
  WHO operational handbook on tuberculosis, module 5, 2022, algorithm B, as coded in
  github.com/llarsson3/Decide-TB and one other implementation
status: secondary
use_for: Children under 10 with symptoms of pulmonary TB, where no chest X-ray is available.
not_for: Older children, TB outside the lungs, or screening children who are well.
notes:
  - The steps follow WHO's TB decision logic, TB.C24.DT (github.com/WorldHealthOrganization/smart-dak-tb),
    and the actions are scoreform's wording. A ministry must review both.
  - The signs and the limits for pulse and breathing are the UMOYA study's copy of WHO's definitions
    (UMOYA/umoya_clinical.do in github.com/llarsson3/Decide-TB). Its age bands share their ends. Here
    a child moves to the next band on the first and on the fifth birthday.
  - The age limit stands in rules.2.if, and in rules.2.if of both classifications. Change all three.
  - WHO has the rapid test after the trial of other treatment. Here it comes before, so that a
    positive result already to hand never waits.
  - Very slow breathing or pulse is added to WHO's danger signs. The limit for breathing is an adult's, so
    a young child can be in danger above it.
depends_on:
  use_for: rules.2.if
  not_for: rules.2.if
  notes.3: rules.2.if
  results.too_old.label: rules.2.if
  results.too_old.action: rules.2.if

questions:
  danger_sign:
    ask: Does the child have any danger sign?
    label: Danger sign
    if_no: No danger sign
    hint: >-
      Cannot drink or breastfeed, keeps vomiting, convulsions, hard to wake, stridor when calm, severe
      difficulty in breathing, very slow breathing or pulse, blue lips or tongue, or oxygen under 90%.
      Also any other that the national guideline names.
    source: WHO's TB data dictionary, TB.C1.DE.1
  age: {ask: Age, unit: years, range: 0 to 18, decimals: 0, from_birth_date: years}
  rapid_test:
    ask: Rapid TB test
    choices: {positive: Positive, negative: Negative, not_done: Not done or no result yet}
  hiv: {ask: "Is the child living with HIV?", label: Living with HIV, if_no: Does not have HIV, optional: yes}
  severe_malnutrition:
    ask: Does the child have severe acute malnutrition?
    label: Severe acute malnutrition
    hint: Oedema of both feet, weight-for-height z-score under −3, or MUAC under 115 mm from 6 to 59 months.
    source: WHO's TB data dictionary, TB.Comm.DE.22, and child-wasting-who
  symptoms_persist:
    ask: Have the symptoms gone on after 1 to 2 weeks of treatment for another cause?
    label: Symptoms persist after other treatment
    if_no: Other treatment not yet tried, or it worked
    hint: Choose No if the child has not had that treatment yet.
    ask_if: age >= 2 and not severe_malnutrition
    if_not_asked: unknown
  tb_contact:
    ask: Close contact with someone with TB in the past 12 months?
    label: Recent close TB contact
    if_no: No recent close TB contact
  cough_over_two_weeks: {ask: Cough for 2 weeks or more, hint: It has not let up.}
  fever_over_two_weeks: {ask: Fever for 2 weeks or more, hint: "Go by the history, not by today's temperature."}
  lethargy: {ask: Lethargy, hint: "Lasting tiredness, or less play or activity, with no other explanation."}
  weight_loss:
    ask: Weight loss or failure to thrive
    hint: >-
      Over 5% below the highest weight of the last 3 months, or falling away from the growth curve. With
      no growth record, a weight-for-age or weight-for-height z-score of −2 or less counts.
    source: WHO's TB data dictionary, TB.Comm.DE.61
  haemoptysis: {ask: Coughing blood, hint: Not blood from a nosebleed.}
  night_sweats: {ask: Night sweats, hint: They soak the bed or the clothes.}
  swollen_nodes: {ask: Swollen lymph nodes, hint: "Painless, in the neck, under the jaw or in the armpit."}
  tachycardia:
    ask: Is the pulse fast for age?
    label: Fast pulse for age
    hint: Fast is over 160 a minute under 2 months, over 150 under 1 year, over 140 under 5 years, and then over 120.
    choices: &judged {counted: I counted it, yes: Fast, no: Not fast}
  pulse:
    ask: Pulse
    unit: per minute
    range: 0 to 350
    usual: 60 to 220
    whole: yes
    ask_if: tachycardia is counted
    if_not_asked: unknown
  tachypnoea:
    ask: Is the breathing fast for age?
    label: Fast breathing for age
    hint: Fast is over 60 a minute under 2 months, over 50 under 1 year, over 40 under 5 years, and then over 30.
    choices: *judged
  respiratory_rate:
    ask: Breathing rate
    hint: Count for a full minute, while the child is calm.
    unit: per minute
    range: 0 to 150
    usual: 12 to 90
    whole: yes
    ask_if: tachypnoea is counted
    if_not_asked: unknown
  young_infant:
    ask: Is the baby under 2 months old?
    label: Under 2 months old
    if_no: 2 months or older
    ask_if: age < 1 and (tachycardia is counted or tachypnoea is counted)
    if_not_asked: no

checks:
  slow_pulse:
    require: pulse >= 60
    message: &too_slow So slow a count is a danger sign. If it is right, refer now, and answer Yes to the first question.
    source: Pediatric Advanced Life Support, for the limit
  slow_breathing:
    require: respiratory_rate >= 12
    message: *too_slow
    source: The National Early Warning Score 2, in which 11 or less is slow even for an adult

screens:
  danger: {title: Danger signs, stem: no, questions: [danger_sign]}
  child: {title: The child, stem: no, questions: [age]}
  test: {title: TB test, stem: no, questions: [rapid_test]}
  risk: {title: Risk of rapid worsening, stem: no, questions: [hiv, severe_malnutrition, symptoms_persist]}
  contact: {title: TB contact, stem: no, questions: [tb_contact]}
  signs:
    title: Which of these does the child have?
    checklist: yes
    questions: [cough_over_two_weeks, fever_over_two_weeks, lethargy, weight_loss, haemoptysis, night_sweats]
  examination:
    title: Examine the child
    stem: no
    questions: [swollen_nodes, tachycardia, pulse, tachypnoea, respiratory_rate, young_infant]

calculated:
  high_risk:
    label: High risk of rapid worsening
    formula: age < 2 or hiv or severe_malnutrition
  pulse_limit:
    label: Pulse limit for age
    unit: per minute
    decimals: 0
    source: The UMOYA study's copy of WHO's limits
    cases:
      - {if: age >= 5, value: 120}
      - {if: age >= 1, value: 140}
      - {if: young_infant, value: 160}
      - {value: 150}
  breathing_limit:
    label: Breathing limit for age
    unit: per minute
    decimals: 0
    source: The UMOYA study's copy of WHO's limits
    cases:
      - {if: age >= 5, value: 30}
      - {if: age >= 1, value: 40}
      - {if: young_infant, value: 60}
      - {value: 50}

points:
  cough_over_two_weeks: {label: Cough for 2 weeks or more, if: cough_over_two_weeks, add: 5}
  fever_over_two_weeks: {label: Fever for 2 weeks or more, if: fever_over_two_weeks, add: 10}
  lethargy: {label: Lethargy, if: lethargy, add: 4}
  weight_loss: {label: Weight loss or failure to thrive, if: weight_loss, add: 5}
  haemoptysis: {label: Coughing blood, if: haemoptysis, add: 9}
  night_sweats: {label: Night sweats, if: night_sweats, add: 6}
  swollen_nodes: {label: Swollen lymph nodes, if: swollen_nodes, add: 7}
  tachycardia:
    label: Fast pulse for age
    if: tachycardia is yes or (tachycardia is counted and pulse > pulse_limit)
    say: Fast pulse for age
    add: 4
  tachypnoea:
    label: Fast breathing for age
    if: tachypnoea is yes or (tachypnoea is counted and respiratory_rate > breathing_limit)
    say: Fast breathing for age
    add: 2

rules:
  - {if: danger_sign, result: refer_now, stop: yes}
  - {if: age >= 10, result: too_old, stop: yes}
  - {if: rapid_test is positive, result: treat, stop: yes}
  - if: not high_risk and not symptoms_persist
    say: Not at high risk, and other treatment has not yet failed
    result: treat_other_cause
    stop: yes
  - {if: tb_contact, result: treat, stop: yes}

results:
  refer_now:
    label: Refer now
    colour: red
    action: Stabilise the child and refer now. Once the child is stable, go on with the TB assessment.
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
    action: >-
      Do not start TB treatment now. TB is not ruled out. Review in 1 to 2 weeks. If the child is
      malnourished, first check whether failure to thrive should have been counted.
if_undecided: Test for HIV. If you can't, ask a clinician to decide today.

classifications:
  tests:
    title: TB tests
    source: WHO's TB decision logic, TB.C24.DT
    rules:
      - {if: danger_sign, result: none, stop: yes}
      - {if: age >= 10, result: none, stop: yes}
      - {if: rapid_test is positive, result: resistance, stop: yes}
      - {if: rapid_test is negative, result: none, stop: yes}
    results:
      with_urine:
        if: hiv
        label: Rapid test and urine test
        colour: orange
        action: >-
          Collect a respiratory or stool specimen for a rapid molecular test, unless one was sent. Test
          urine by LF-LAM too.
      specimen:
        if: high_risk or symptoms_persist
        label: Rapid test
        colour: orange
        action: Collect a respiratory or stool specimen for a rapid molecular test, unless one was sent.
        also_if_worse: yes
      resistance:
        label: Resistance test
        colour: orange
        action: Get a rifampicin susceptibility result as treatment starts.
      none: {label: No test to order at this step, colour: grey}
    if_undecided: Test for HIV. If you can't, ask a clinician to decide today.
  hiv_test:
    title: HIV status
    rules:
      - {if: danger_sign, result: not_asked, stop: yes}
      - {if: age >= 10, result: not_asked, stop: yes}
    results:
      positive: {if: hiv, label: Living with HIV, colour: grey}
      not_asked: {label: Not asked at this step, colour: grey}
      negative: {label: Does not have HIV, colour: grey}
    if_undecided: Offer an HIV test today.

review:
  words: {treat: treated for TB or referred}
  not_for: too_old

examples:
  - case: A danger sign ends the form
    given: {danger_sign: yes}
    expect: {total: none, result: refer_now}
  - case: Aged 10
    given: {danger_sign: no, age: 10}
    expect: {total: none, result: too_old}
  - case: A positive test at 9
    given: {danger_sign: no, age: 9, rapid_test: positive}
    expect: {total: none, result: treat, results: {tests: resistance}}
  - case: Second birthday, first visit
    given:
      danger_sign: no
      age: 2023-06-15
      visit_date: 2025-06-15
      rapid_test: not_done
      hiv: no
      severe_malnutrition: no
      symptoms_persist: no
    expect: {total: none, result: treat_other_cause, results: {tests: none}}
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
    expect: {total: 0, result: review}
  - case: With HIV, scored at the first visit
    like: Still unwell, with none of the signs
    given: {hiv: yes, symptoms_persist: no}
    expect: {total: 0, result: review}
  - case: HIV status not known at the first visit
    like: Still unwell, with none of the signs
    given: {hiv: unknown, symptoms_persist: no}
    expect: {total: 0, result: undecided}
  - case: On the cut-off, fever alone
    like: Still unwell, with none of the signs
    given: {fever_over_two_weeks: yes}
    expect: {total: 10, result: review}
  - case: One point over, 5 + 6
    like: Still unwell, with none of the signs
    given: {cough_over_two_weeks: yes, night_sweats: yes}
    expect: {total: 11, result: treat}
  - case: Lethargy and weight loss, 4 + 5
    like: Still unwell, with none of the signs
    given: {lethargy: yes, weight_loss: yes}
    expect: {total: 9, result: review}
  - case: The other signs, 9 + 7 + 4 + 2
    like: Still unwell, with none of the signs
    given: {haemoptysis: yes, swollen_nodes: yes, tachycardia: yes, tachypnoea: yes}
    expect: {total: 22, result: treat}
  - case: Aged 1 with HIV, malnutrition, a long cough and fast breathing. Failure to thrive counts, 5 + 5 + 2
    like: Still unwell, with none of the signs
    given:
      {age: 1, hiv: yes, severe_malnutrition: yes, cough_over_two_weeks: yes, weight_loss: yes,
       tachypnoea: counted, respiratory_rate: 48}
    expect: {total: 12, result: treat, results: {tests: with_urine}}
  - case: Still unwell, and no test yet
    like: Still unwell, with none of the signs
    expect: {results: {tests: specimen}}
  - case: Counts on the limits at 4 years
    like: Still unwell, with none of the signs
    given: {age: 4, tachycardia: counted, pulse: 140, tachypnoea: counted, respiratory_rate: 40}
    expect: {total: 0}
  - case: The same counts are fast at 5 years
    like: Counts on the limits at 4 years
    given: {age: 5}
    expect: {points: {tachycardia: 4, tachypnoea: 2}}
  - case: Counts on the limits under 2 months
    like: Counts on the limits at 4 years
    given: {age: 0, young_infant: yes, pulse: 160, respiratory_rate: 60}
    expect: {total: 0}
  - case: Counts just over the limits from 2 months
    like: Counts on the limits under 2 months
    given: {young_infant: no, pulse: 151, respiratory_rate: 51}
    expect: {points: {tachycardia: 4, tachypnoea: 2}}
  - case: The slowest counts that are accepted
    like: Counts on the limits at 4 years
    given: {pulse: 60, respiratory_rate: 12}
    expect: {total: 0, result: review}
  - case: HIV status not known after a negative rapid test
    like: Still unwell, with none of the signs
    given: {hiv: unknown, rapid_test: negative}
    expect: {total: 0, result: review, results: {hiv_test: undecided}}
