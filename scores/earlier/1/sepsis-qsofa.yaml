format: 1
id: sepsis-qsofa
version: 1
title: Quick SOFA for suspected infection
source: As described in Critical Care 2016, doi 10.1186/s13054-016-1351-0
status: secondary
use_for: Adults with a suspected infection.
not_for: Children, or diagnosing or ruling out sepsis.
notes:
  - The actions are scoreform's cautious wording. A ministry must review them.
  - The questions' ranges only catch typing slips. They are not from the source.

questions:
  respiratory_rate: {ask: Breathing rate, unit: per minute, range: 4 to 80, whole: yes, optional: yes}
  gcs: {ask: Glasgow coma score, range: 3 to 15, whole: yes, optional: yes}
  systolic: {ask: Systolic blood pressure, unit: mmHg, range: 30 to 300, whole: yes, optional: yes}

screens:
  vital_signs: {title: Vital signs, questions: [respiratory_rate, gcs, systolic]}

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
    action: Sepsis is not ruled out. Treat the infection, and score again if the person gets worse.
if_undecided: Take the missing measurement. If you can't, get a clinician now, or refer now.

examples:
  - case: Just short of every threshold
    given: {respiratory_rate: 21, gcs: 15, systolic: 101}
    expect: {total: 0, result: negative}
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
