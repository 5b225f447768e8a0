format: 1
id: pneumonia-crb65
version: 1
title: CRB-65 severity of pneumonia
source: As described in Critical Care 2016, doi 10.1186/s13054-016-1351-0
status: secondary
use_for: Adults with pneumonia acquired outside hospital.
not_for: Children, or diagnosing pneumonia. It does not measure oxygen or other illnesses.
notes:
  - The actions are scoreform's cautious wording. A ministry must review them.
  - The questions' ranges only catch typing slips. They are not from the source.

questions:
  age: {ask: Age, unit: years, range: 15 to 120, decimals: 0, from_birth_date: years}
  confusion: {ask: "Is the person newly confused?", label: Confusion}
  respiratory_rate: {ask: Breathing rate, unit: per minute, range: 4 to 80, whole: yes, optional: yes}
  systolic: {ask: Systolic blood pressure, unit: mmHg, range: 30 to 300, whole: yes, optional: yes}
  diastolic: {ask: Diastolic blood pressure, unit: mmHg, range: 10 to 200, whole: yes, optional: yes}

screens:
  person: {title: The person, questions: [age, confusion]}
  vital_signs: {title: Vital signs, questions: [respiratory_rate, systolic, diastolic]}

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
    action: See a clinician today, to decide on hospital care.
  low:
    label: Low risk
    colour: green
    action: Treat at home if there is no other concern. Tell the person to come back if they get worse.
if_undecided: Take the missing measurement. If you can't, act on the most severe possible result.

examples:
  - case: Just short of every threshold
    given: {age: 64, confusion: no, respiratory_rate: 29, systolic: 90, diastolic: 61}
    expect: {total: 0, result: low}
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
