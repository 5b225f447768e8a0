format: 1
id: made-up-sick-child
version: 1
title: Sick child in the community
source: Made up to show the shape of a visit. Not a clinical source.
status: local
use_for: Children from 2 months up to 5 years.

questions:
  age: {ask: Age, unit: months, range: 2 to 59, whole: yes, from_birth_date: months}
  convulsions: {ask: Convulsions, if_no: No convulsions}
  no_drink: {ask: Not able to drink or feed}
  sleepy: {ask: Unusually sleepy or unconscious}
  muac: {ask: MUAC, unit: mm, range: 60 to 250, whole: yes, ask_if: age >= 6, if_not_asked: 150}
  cough: {ask: Cough}
  breaths: {ask: Breaths in one minute, range: 10 to 120, usual: 20 to 80, whole: yes}
  diarrhoea: {ask: Diarrhoea}
  fever: {ask: Fever}
  rdt: {ask: Malaria test positive, optional: yes}
  weight: {ask: Weight, unit: kg, range: 2 to 30, decimals: 1, optional: yes}

tables:
  fast:
    by: age
    columns: {limit: {label: Limit for fast breathing}}
    rows:
      - {age: under 12, limit: 50}
      - {age: 12 or more, limit: 40}
  amoxicillin: {file: amoxicillin.csv, by: weight, source: Made up}
  zinc:
    by: age
    rows: [{age: under 6, tablets: 0.5}, {age: 6 or more, tablets: 1}]
  antimalarial:
    by: age
    rows: [{age: under 36, tablets: 1}, {age: 36 or more, tablets: 2}]

classifications:
  danger:
    title: Danger signs
    results:
      refer:
        if: convulsions or no_drink or sleepy or muac < 115
        label: Danger sign
        colour: red
        action: Refer now.
      none: {label: No danger sign, colour: green}
  breathing:
    title: Cough
    applies_if: cough and result.danger is none
    results:
      pneumonia:
        if: breaths >= fast.limit
        say: Fast breathing for age
        colour: yellow
        action: Give amoxicillin, {amoxicillin.tablets} tablets twice a day for 5 days.
      cold: {colour: green, action: Advise on fluids. Follow up in 3 days.}
  stool:
    title: Diarrhoea
    applies_if: result.danger is none
    results:
      diarrhoea:
        if: diarrhoea
        colour: yellow
        action: Give ORS, and zinc, {zinc.tablets} tablet a day for 10 days.
      none: {label: No diarrhoea, colour: green}
  malaria:
    title: Fever
    applies_if: fever and result.danger is none
    results:
      malaria:
        if: rdt
        colour: yellow
        action: Give the antimalarial, {antimalarial.tablets} tablets twice a day for 3 days.
      other: {label: Not malaria, colour: green, action: Advise on fluids. Follow up in 3 days.}
    if_undecided: Refer for a malaria test.

examples:
  - case: Fast breathing, malaria and diarrhoea
    given: {age: 18, convulsions: no, no_drink: no, sleepy: no, muac: 140, cough: yes, breaths: 44,
            diarrhoea: yes, fever: yes, rdt: yes, weight: 10}
    expect:
      results: {danger: none, breathing: pneumonia, stool: diarrhoea, malaria: malaria}
      calculated: {amoxicillin.tablets: 2}
  - case: With convulsions
    like: Fast breathing, malaria and diarrhoea
    given: {convulsions: yes}
    expect:
      results: {danger: refer, breathing: not_applicable, stool: not_applicable, malaria: not_applicable}
  - case: No malaria test
    like: Fast breathing, malaria and diarrhoea
    given: {rdt: unknown}
    expect: {results: {breathing: pneumonia, stool: diarrhoea, malaria: undecided}}
