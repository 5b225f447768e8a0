format: 1
id: child-wasting-who
version: 1
title: Wasting in children under 5
source: >-
  WHO Child Growth Standards, with the limits of WHO's 2024 digital adaptation kit for child health in
  humanitarian emergencies (github.com/WorldHealthOrganization/smart-dak-ccc)
status: secondary
laboratory: no
use_for: Children under 5 years.
not_for: Older children, stunting, or weight for age.
notes:
  - The actions are scoreform's wording. No clinician has reviewed them. A ministry must.
  - The z-score follows WHO's R package anthro. It is rounded to 2 places before it is compared, and there
    is none with oedema or outside the tables (45 to 110 cm lying, 65 to 120 cm standing).
  - Anthro changes from length to height at 731 days, as this does for an age in days. A date of birth gives
    completed months, so the change can come one day earlier.
  - WHO's kit also treats a weight-for-age z-score under −3 as severe in infants. That is not included.
  - The questions' ranges only catch typing slips. They are not from the source.
depends_on:
  title: rules.1.if
  use_for: rules.1.if
  not_for: rules.1.if
  results.too_old.action: rules.1.if

questions:
  age:
    ask: Age
    unit: months
    range: 0 to 216
    decimals: 0
    from_birth_date: months
    other_units: {days: value / 30.4375}
    source: Anthro, for the length of a month
  oedema:
    ask: Oedema of both feet
    if_no: No oedema of both feet
    hint: Press the top of both feet with your thumbs for 3 seconds. Oedema leaves a dent in each.
    source: WHO's kit, CHE.B16S2.DE01
  muac:
    ask: Mid-upper arm circumference (MUAC)
    label: MUAC
    unit: mm
    range: 40 to 350
    usual: 80 to 220
    decimals: 0
    optional: yes
    ask_if: age >= 6
    if_not_asked: unknown
  sex:
    ask: Sex
    choices: {female: Girl, male: Boy}
  weight: {ask: Weight, unit: kg, range: 0.5 to 60, usual: 2 to 30, decimals: 1, optional: yes}
  height: {ask: Length or height, unit: cm, range: 25 to 150, usual: 45 to 120, decimals: 1, optional: yes}
  position:
    ask: How was the child measured?
    label: Position
    choices: {lying: Lying down, standing: Standing}
    ask_if: age >= 9
    if_not_asked: lying
    source: Anthro takes every child under 9 months as measured lying down

screens:
  child: {title: The child, stem: no, questions: [age]}
  feet: {title: Feet, stem: no, questions: [oedema]}
  body: {title: Measurements, stem: no, questions: [muac, sex, weight, height, position]}

tables:
  by_length:
    label: Weight for length
    columns:
      l: {label: L for length, decimals: 4}
      m: {label: M for length, decimals: 4}
      s: {label: S for length, decimals: 5}
    file: tables/weight-for-length.csv
    by: [sex, stature]
    interpolate: stature
    source: WHO Child Growth Standards, from github.com/WorldHealthOrganization/smart-emcare (CC0)
  by_height:
    label: Weight for height
    columns:
      l: {label: L for height, decimals: 4}
      m: {label: M for height, decimals: 4}
      s: {label: S for height, decimals: 5}
    file: tables/weight-for-height.csv
    by: [sex, stature]
    interpolate: stature
    source: WHO Child Growth Standards, from github.com/WorldHealthOrganization/smart-emcare (CC0)

calculated:
  stature:
    label: Length or height for the table
    unit: cm
    source: Anthro
    cases:
      - {if: age < 24 and position is standing, value: height + 0.7}
      - {if: age >= 24 and position is lying, value: height - 0.7}
      - {value: height}
  power:
    label: L
    decimals: 4
    cases: [{if: age < 24, value: by_length.l}, {value: by_height.l}]
  median:
    label: Median weight
    unit: kg
    decimals: 4
    cases: [{if: age < 24, value: by_length.m}, {value: by_height.m}]
  spread:
    label: S
    decimals: 5
    cases: [{if: age < 24, value: by_length.s}, {value: by_height.s}]
  # The weight, and the weights on four lines of the growth chart, as shares of the median.
  share: {label: Weight ÷ median, decimals: 4, formula: weight / median}
  minus_3: {label: Line at −3, decimals: 4, formula: (1 - 3 * power * spread)^(1 / power)}
  minus_2: {label: Line at −2, decimals: 4, formula: (1 - 2 * power * spread)^(1 / power)}
  plus_2: {label: Line at +2, decimals: 4, formula: (1 + 2 * power * spread)^(1 / power)}
  plus_3: {label: Line at +3, decimals: 4, formula: (1 + 3 * power * spread)^(1 / power)}
  z:
    label: Weight-for-height z-score
    hint: Under −5 or over 5 is often a slip. Measure again, but do not delay care.
    decimals: 2
    show: yes
    source: Anthro, which goes on in a straight line beyond 3 either way
    cases:
      - {if: share < minus_3, value: "round(-3 + (share - minus_3) / (minus_2 - minus_3), 2)"}
      - {if: share > plus_3, value: "round(3 + (share - plus_3) / (plus_3 - plus_2), 2)"}
      - {value: "round((share^power - 1) / (power * spread), 2)"}

rules:
  - {if: age >= 60, result: too_old, stop: yes}
  - {if: oedema, result: oedema, stop: yes, source: "WHO's kit, CHE.DT.01.CL219"}

results:
  oedema:
    label: Severe acute malnutrition with oedema
    colour: red
    action: Refer urgently to hospital for severe malnutrition. Keep the child warm, and prevent low blood sugar.
  severe:
    if: z < -3 or (age >= 6 and muac < 115)
    source: WHO's kit, CHE.DT.01.CL220 to CL255
    label: Severe wasting
    colour: red
    action: >-
      Treat for severe malnutrition today, and keep the child warm. Refer urgently to hospital if the child is
      under 6 months, has any other illness, or has not passed an appetite test.
  moderate:
    if: z < -2 or (age >= 6 and muac < 125)
    source: WHO's kit, CHE.DT.01.CL256 to CL260 and CHE.DT.03.TR180
    label: Moderate wasting
    colour: yellow
    action: >-
      Unless you refer urgently, advise on feeding and assess for TB. Check the weight in
      30 days, or in 7 days if there is a feeding problem.
  implausible:
    if: z > 5
    source: Anthro's flag
    label: Unlikely measurements
    colour: blue
    action: &again Weigh and measure the child again, but do not delay care.
  too_old:
    label: Too old for these limits
    colour: grey
    action: Refer urgently if both feet have oedema. Otherwise assess nutrition by the national guideline for older children.
  none:
    label: No wasting
    colour: green
    action: Unless you refer urgently, advise on feeding for the child's age.
if_undecided: >-
  Take the missing measurement, and check the length or height. If you can't, and the child looks thin or
  any measurement is low, refer for a nutrition assessment today.

classifications:
  measurements:
    title: Measurements
    applies_if: age < 60 and not oedema
    results:
      unlikely:
        if: z < -5 or z > 5
        source: Anthro's flag
        label: Unlikely measurements
        colour: blue
        action: *again
      likely: {label: Likely measurements, colour: grey}
    if_undecided: *again

# A boy of 75 cm has a median of 9.5032 kg. His lines at -3, -2, +2 and +3 are at 7.4864, 8.0881,
# 11.2748 and 12.3303 kg.
review:
  not_for: too_old

examples:
  - case: Boy on the median
    given: {age: 12, oedema: no, muac: 125, sex: male, weight: 9.5032, height: 75, position: lying}
    expect: {result: none, calculated: {z: 0.00}}
  - {case: On the line at -2, like: Boy on the median, given: {weight: 8.088}, expect: {result: none, calculated: {z: -2.00}}}
  - {case: Just under it, like: Boy on the median, given: {weight: 8.08}, expect: {result: moderate, calculated: {z: -2.01}}}
  - {case: On the line at -3, like: Boy on the median, given: {weight: 7.486}, expect: {result: moderate, calculated: {z: -3.00}}}
  - case: At 7 kg, -3 - 0.4864 / 0.6017
    like: Boy on the median
    given: {weight: 7}
    expect: {result: severe, calculated: {z: -3.81}}
  - case: At 15 kg, 3 + 2.6697 / 1.0555
    like: Boy on the median
    given: {weight: 15}
    expect: {result: implausible, calculated: {z: 5.53}}
  - case: Measured standing, so 75.7 cm, -3 - 0.5956 / 0.6111
    like: Boy on the median
    given: {weight: 7, position: standing}
    expect: {result: severe, calculated: {stature: 75.7, z: -3.97}}
  - case: At 730 days, length still counts as it is
    like: Boy on the median
    given: {age: 730 days}
    expect: {calculated: {stature: 75.0}}
  - case: At 731 days, 0.7 cm is taken off
    like: Boy on the median
    given: {age: 731 days}
    expect: {calculated: {stature: 74.3}}
  - case: Between two rows, 9.5032 + 0.4 × 0.0203
    like: Boy on the median
    given: {height: 75.04}
    expect: {calculated: {median: 9.5113}}
  - case: Girl standing 87 cm, whose lines are at 9.2271 and 10.0154 kg, -3 - 0.2271 / 0.7883
    given: {age: 30, oedema: no, muac: 130, sex: female, weight: 9, height: 87, position: standing}
    expect: {result: severe, calculated: {z: -3.29}}
  - case: Girl of 3 months on the median, with no MUAC
    given: {age: 3, oedema: no, sex: female, weight: 5.8742, height: 60}
    expect: {result: none, calculated: {z: 0.00}}
  - {case: MUAC 124, like: Boy on the median, given: {muac: 124}, expect: {result: moderate}}
  - {case: MUAC 115, like: Boy on the median, given: {muac: 115}, expect: {result: moderate}}
  - {case: MUAC 114 and no scale, like: Boy on the median, given: {muac: 114, weight: unknown}, expect: {result: severe}}
  - {case: A good MUAC and no scale, like: Boy on the median, given: {weight: unknown}, expect: {result: undecided}}
  - {case: Shorter than the table, like: Boy on the median, given: {height: 44}, expect: {result: undecided}}
  - {case: Oedema ends the form, given: {age: 12, oedema: yes}, expect: {result: oedema}}
  - {case: Fifth birthday, given: {age: 60}, expect: {result: too_old}}
  - case: A low MUAC does not hide an unlikely weight
    like: Boy on the median
    given: {age: 18, weight: 25, height: 80, muac: 120}
    expect: {result: moderate, results: {measurements: unlikely}}
