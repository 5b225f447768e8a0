format: 1
id: hcv-hiv-buyze
version: 1
title: Who to test for hepatitis C among people living with HIV
source: >-
  Items and cut-off from Buyze et al., BMC Infectious Diseases 2020; points from the abstract of
  De Weggheleire et al., World Journal of Hepatology 2021, doi 10.4254/wjh.v13.i9.1167
status: secondary
use_for: Adults living with HIV, where not everyone can be tested for hepatitis C.
not_for: >-
  People who inject drugs, men who have sex with men, and others at high risk: test them whatever
  the score. WHO advises testing everyone with HIV where that is possible.
accuracy: Of 3,045 people in Cambodia it sent 926 for testing, and missed 16 of 106 infections.
notes:
  - The actions are scoreform's cautious wording, not the paper's. A ministry must review them.
  - A missing item scores 0, by the paper's rule.
  - The study's upper limit of normal for AST is not known, so the form asks for the laboratory's.
  - The questions' ranges only catch typing slips. They are not from the paper.

questions:
  age: {ask: Age, unit: years, range: 15 to 120, decimals: 0, optional: yes, from_birth_date: years}
  diabetes: {ask: "Do you have diabetes?", label: Diabetes, optional: yes}
  household_liver_disease:
    ask: Does your partner, or anyone in your household, have liver disease?
    label: Partner or household member with liver disease
    optional: yes
  pruritus:
    ask: Do you itch all over, with no obvious skin lesions?
    label: Itching all over
    optional: yes
  platelets: {ask: Platelets, unit: × 10⁹/L, range: 1 to 1500, decimals: 0, optional: yes}
  ast: {ask: AST, unit: IU/L, range: 1 to 5000, decimals: 0, optional: yes}
  ast_upper_limit:
    ask: Upper limit of normal for AST
    hint: Use this laboratory's own, from the result slip.
    unit: IU/L
    range: 15 to 80
    decimals: 0
    optional: yes

screens:
  person: {title: The person, questions: [age]}
  history: {title: History, questions: [diabetes, household_liver_disease, pruritus]}
  blood: {title: Blood tests, questions: [platelets, ast, ast_upper_limit]}

calculated:
  apri:
    label: APRI
    formula: 100 * (ast / ast_upper_limit) / platelets
    decimals: 2
    show: yes

points:
  age: {label: Age, if: age >= 50, add: 1, if_unknown: 0}
  diabetes: {label: Diabetes, if: diabetes, add: 1, if_unknown: 0}
  household:
    label: Partner or household member with liver disease
    if: household_liver_disease
    add: 1
    if_unknown: 0
  pruritus: {label: Itching all over, if: pruritus, add: 1, if_unknown: 0}
  platelets: {label: Platelets, if: platelets < 200, add: 1, if_unknown: 0}
  ast: {label: AST, if: ast < 30, add: -1, if_unknown: 0}
  apri:
    label: APRI
    cases:
      - {if: apri >= 0.45, add: 1}
      - {add: -1}
    if_unknown: 0

results:
  test:
    from: 0
    label: Priority for testing
    colour: red
    action: Test for hepatitis C.
  low:
    label: Lower priority
    colour: green
    action: Hepatitis C is not ruled out. Test if you can. Otherwise score again in a year.

examples:
  - case: Normal blood tests, APRI 0.2
    given:
      age: 49
      diabetes: no
      household_liver_disease: no
      pruritus: no
      platelets: 250
      ast: 20
      ast_upper_limit: 40
    expect: {total: -2, result: low, calculated: {apri: 0.20}}
  - case: Aged 50, one point under the cut-off
    like: Normal blood tests, APRI 0.2
    given: {age: 50}
    expect: {total: -1, result: low}
  - case: Aged 50 with diabetes, on the cut-off
    like: Normal blood tests, APRI 0.2
    given: {age: 50, diabetes: yes}
    expect: {total: 0, result: test}
  - case: Fiftieth birthday today
    like: Normal blood tests, APRI 0.2
    given: {age: 1975-03-30, visit_date: 2025-03-30}
    expect: {points: {age: 1}}
  - case: Fiftieth birthday tomorrow
    like: Fiftieth birthday today
    given: {visit_date: 2025-03-29}
    expect: {points: {age: 0}}
  - case: Platelets 200 and AST 30 earn nothing, APRI 0.375
    like: Normal blood tests, APRI 0.2
    given: {platelets: 200, ast: 30}
    expect: {total: -1, result: low, points: {platelets: 0, ast: 0, apri: -1}}
  - case: Platelets 199 and AST 29
    like: Normal blood tests, APRI 0.2
    given: {platelets: 199, ast: 29}
    expect: {total: -1, result: low, points: {platelets: 1, ast: -1, apri: -1}}
  - case: APRI of exactly 0.45
    like: Normal blood tests, APRI 0.2
    given: {platelets: 50, ast: 9}
    expect: {total: 1, result: test, points: {apri: 1}, calculated: {apri: 0.450}}
  - case: APRI of 0.441
    like: APRI of exactly 0.45
    given: {platelets: 51}
    expect: {total: -1, result: low, points: {apri: -1}}
  - case: Every item positive
    like: Normal blood tests, APRI 0.2
    given: {age: 60, diabetes: yes, household_liver_disease: yes, pruritus: yes, platelets: 100, ast: 80}
    expect: {total: 6, result: test}
  - case: No blood tests, so they score 0
    like: Normal blood tests, APRI 0.2
    given: {platelets: unknown, ast: unknown, ast_upper_limit: unknown}
    expect: {total: 0, result: test}
