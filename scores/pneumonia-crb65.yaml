format: 1
id: pneumonia-crb65
version: 2
title: CRB-65 severity of pneumonia
source: As described in Critical Care 2016, doi 10.1186/s13054-016-1351-0
status: secondary
use_for: Adults with pneumonia acquired outside hospital.
not_for: Children, or diagnosing pneumonia. It does not measure oxygen or other illnesses.
notes:
  - The actions are scoreform's cautious wording. A ministry must review them.
  - The questions' ranges only catch typing slips. They are not from the source.
  - The danger signs are not part of CRB-65, and never change its total or result. Septic shock is an
    emergency at any total (Surviving Sepsis Campaign, 2021).
  - NICE counts breathing from 25 and a systolic pressure of exactly 90 as high-risk signs of sepsis.
    The danger signs here keep CRB-65's own limits.
  - A diastolic pressure that is too low to read counts as shock. The form takes that as under 30, which
    is not a published limit.

questions:
  age: {ask: Age, unit: years, range: 15 to 120, decimals: 0, from_birth_date: years}
  confusion:
    ask: Is the person newly confused?
    label: Confusion
    if_no: Not confused
    hint: No longer knows who they are, where they are or what day it is, or is too drowsy to say.
  respiratory_rate:
    ask: Breathing rate
    hint: Count for a full minute.
    unit: per minute
    range: 0 to 120
    usual: 8 to 60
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
  diastolic:
    ask: Diastolic blood pressure
    unit: mmHg
    range: 0 to 250
    usual: 30 to 150
    too_low: 30
    whole: yes
    optional: yes

screens:
  person: {title: The person, stem: no, questions: [age, confusion]}
  vital_signs: {title: Vital signs, stem: no, questions: [respiratory_rate, systolic, diastolic]}

points:
  age: {label: Age, if: age >= 65, add: 1}
  confusion: {label: Confusion, if: confusion, add: 1}
  breathing: {label: Fast breathing, if: respiratory_rate >= 30, add: 1}
  pressure: {label: Low blood pressure, if: systolic < 90 or diastolic <= 60, add: 1}

results:
  high:
    from: 3
    label: High risk
    colour: red
    action: Start treatment and refer to hospital now.
  intermediate:
    from: 1
    label: Intermediate risk
    colour: yellow
    action: A clinician must decide on hospital care. Do this now if there is a danger sign, and otherwise today.
  low:
    label: Low risk
    colour: green
    action: Only if there is no danger sign or other concern, treat at home. Tell the person to come back if they get worse.
if_undecided: Act on any danger sign first. Take the missing measurement. If you can't, act on the most severe possible result.

classifications:
  danger:
    title: Danger signs
    results:
      emergency:
        if: systolic < 90 or diastolic < 30 or respiratory_rate <= 8
        source: CRB-65's limit for the systolic pressure. Slow breathing is from the National Early Warning Score 2
        label: Shock or failing breathing
        colour: red
        action: Get a clinician now, or refer now, whatever the score. Keep the airway open, and start emergency care for shock and infection.
      urgent:
        if: confusion or respiratory_rate >= 30
        source: CRB-65's limits. Both signs are high-risk criteria for sepsis in NICE NG51 (2016)
        label: High-risk sign
        colour: orange
        action: Get a clinician now, or refer now. This may be sepsis.
        also_if_worse: yes
      none: {label: No danger sign in these answers, colour: green}
    if_undecided: If the person is drowsy or breathless, or has cold hands and a weak pulse, get a clinician now, or refer now.

review:
  words: {intermediate: considered for hospital, high: referred}

examples:
  - case: Just short of every threshold
    given: {age: 64, confusion: no, respiratory_rate: 29, systolic: 90, diastolic: 61}
    expect: {total: 0, result: low, results: {danger: none}}
  - case: Aged 65
    like: Just short of every threshold
    given: {age: 65}
    expect: {total: 1, result: intermediate}
  - case: Breathing 30 and diastolic 60
    like: Just short of every threshold
    given: {respiratory_rate: 30, diastolic: 60}
    expect: {total: 2, result: intermediate}
  - case: Aged 65, confused, systolic 89
    like: Aged 65
    given: {confusion: yes, systolic: 89}
    expect: {total: 3, result: high}
  - case: Both pressures low count once
    given: {age: 80, confusion: yes, respiratory_rate: 35, systolic: 80, diastolic: 50}
    expect: {total: 4, result: high}
  - case: A low systolic settles the item without a diastolic
    like: Just short of every threshold
    given: {systolic: 85, diastolic: unknown}
    expect: {total: 1, result: intermediate}
  - case: No cuff
    like: Just short of every threshold
    given: {systolic: unknown, diastolic: unknown}
    expect: {total: 0 to 1, result: undecided}
  - case: Aged 30 at 70/40, breathing 44
    given: {age: 30, confusion: no, respiratory_rate: 44, systolic: 70, diastolic: 40}
    expect: {total: 2, result: intermediate, results: {danger: emergency}}
  - case: A pressure of 60/0
    like: Just short of every threshold
    given: {systolic: 60, diastolic: 0}
    expect: {total: 1, result: intermediate, results: {danger: emergency}}
  - case: A pressure too low to read
    like: Just short of every threshold
    given: {systolic: too_low, diastolic: too_low}
    expect: {total: 1, result: intermediate, results: {danger: emergency}}
  - case: Confusion alone
    like: Just short of every threshold
    given: {confusion: yes}
    expect: {total: 1, result: intermediate, results: {danger: urgent}}
  - case: Confused, and no cuff
    given: {age: 40, confusion: yes, respiratory_rate: 20, systolic: unknown, diastolic: unknown}
    expect: {total: 1 to 2, result: intermediate, results: {danger: undecided}}
  - case: A systolic of 92, and a diastolic too low to read
    like: Just short of every threshold
    given: {systolic: 92, diastolic: too_low}
    expect: {total: 1, result: intermediate, results: {danger: emergency}}
