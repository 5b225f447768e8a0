format: 1
id: sepsis-qsofa
version: 2
title: Quick SOFA for suspected infection
source: As described in Critical Care 2016, doi 10.1186/s13054-016-1351-0
status: secondary
use_for: Adults with a suspected infection.
not_for: Children, or diagnosing or ruling out sepsis.
notes:
  - The actions are scoreform's cautious wording. A ministry must review them.
  - The questions' ranges only catch typing slips. They are not from the source.
  - The danger signs are not part of qSOFA, and never change its total or result. Septic shock is an
    emergency at any total (Surviving Sepsis Campaign, 2021).

questions:
  respiratory_rate:
    ask: Breathing rate
    hint: Count for a full minute.
    unit: per minute
    range: 0 to 120
    usual: 8 to 60
    whole: yes
    optional: yes
  gcs:
    ask: Glasgow coma score
    hint: Eye opening (1 to 4) + speech (1 to 5) + movement (1 to 6). Someone fully alert scores 15.
    range: 3 to 15
    whole: yes
    optional: yes
  systolic:
    ask: Systolic blood pressure
    unit: mmHg
    range: 0 to 350
    usual: 50 to 250
    too_low: 50
    whole: yes
    optional: yes

screens:
  vital_signs: {title: Vital signs, stem: no, questions: [respiratory_rate, gcs, systolic]}

points:
  breathing: {label: Fast breathing, if: respiratory_rate >= 22, add: 1}
  consciousness: {label: Altered consciousness, if: gcs < 15, add: 1}
  pressure: {label: Low blood pressure, if: systolic <= 100, add: 1}

results:
  positive:
    from: 2
    label: qSOFA positive
    colour: red
    action: Get a clinician now, or refer now. This may be sepsis.
  negative:
    label: qSOFA negative
    colour: yellow
    action: Sepsis is not ruled out. Treat the infection. Only if there is no danger sign, watch the person and score again if they get worse.
if_undecided: Act on any danger sign first. Take the missing measurement. If you can't, get a clinician now, or refer now.

classifications:
  danger:
    title: Danger signs
    results:
      emergency:
        if: systolic <= 90 or gcs <= 8 or respiratory_rate <= 8
        source: >-
          The pressure is from NICE NG51 (2016), high-risk criteria for sepsis, the coma score from
          Advanced Trauma Life Support, and slow breathing from the National Early Warning Score 2
        label: Shock, coma or failing breathing
        colour: red
        action: Get a clinician now, or refer now, whatever the score. Keep the airway open, and start emergency care for shock and infection.
      urgent:
        if: gcs < 15 or respiratory_rate >= 25
        source: NICE NG51 (2016), high-risk criteria for sepsis
        label: High-risk sign
        colour: orange
        action: Get a clinician now, or refer now. This may be sepsis.
        also_if_worse: yes
      none: {label: No danger sign in these measurements, colour: green}
    if_undecided: Take the missing measurement. If you can't, get a clinician now, or refer now.

review:
  words: {positive: sent to a clinician}

examples:
  - case: Just short of every threshold
    given: {respiratory_rate: 21, gcs: 15, systolic: 101}
    expect: {total: 0, result: negative, results: {danger: none}}
  - case: Breathing 22
    given: {respiratory_rate: 22, gcs: 15, systolic: 101}
    expect: {total: 1, result: negative}
  - case: Coma score 14 and pressure 100
    given: {respiratory_rate: 21, gcs: 14, systolic: 100}
    expect: {total: 2, result: positive}
  - case: Fast breathing, and no cuff
    given: {respiratory_rate: 30, gcs: 15, systolic: unknown}
    expect: {total: 1 to 2, result: undecided}
  - case: Positive whatever the pressure
    given: {respiratory_rate: 30, gcs: 12, systolic: unknown}
    expect: {total: 2 to 3, result: positive}
  - case: Systolic 60 alone
    given: {respiratory_rate: 18, gcs: 15, systolic: 60}
    expect: {total: 1, result: negative, results: {danger: emergency}}
  - case: Coma score 3 alone
    given: {respiratory_rate: 18, gcs: 3, systolic: 120}
    expect: {total: 1, result: negative, results: {danger: emergency}}
  - case: Breathing 6 alone
    given: {respiratory_rate: 6, gcs: 15, systolic: 120}
    expect: {total: 0, result: negative, results: {danger: emergency}}
  - case: A pressure too low to read
    given: {respiratory_rate: 18, gcs: 15, systolic: too_low}
    expect: {total: 1, results: {danger: emergency}}
  - case: Just short of every emergency
    given: {respiratory_rate: 9, gcs: 9, systolic: 91}
    expect: {total: 2, results: {danger: urgent}}
  - case: Breathing 25 alone
    given: {respiratory_rate: 25, gcs: 15, systolic: 120}
    expect: {total: 1, results: {danger: urgent}}
  - case: Coma score 10, and no cuff
    given: {respiratory_rate: 20, gcs: 10, systolic: unknown}
    expect: {total: 1 to 2, result: undecided, results: {danger: undecided}}
