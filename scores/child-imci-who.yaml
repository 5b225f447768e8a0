format: 1
id: child-imci-who
version: 1
title: The sick child, from 2 to 59 months
source: >-
  Part of IMCI, from WHO's 2024 digital adaptation kit for child health in humanitarian emergencies
  (github.com/WorldHealthOrganization/smart-dak-ccc, tables CHE.DT.01 and CHE.DT.03)
status: secondary
laboratory: no
use_for: Sick children from 2 to 59 months, at a first visit to a clinic.
not_for: >-
  Young infants, or a whole IMCI visit. It leaves out measles, ear, throat, skin, bone and urine problems,
  anaemia, HIV and vaccination.
notes:
  - This follows WHO's adaptation of IMCI for emergencies, not a national chart. The wording is
    scoreform's, and no clinician has reviewed it. A ministry must review it, and each medicine and dose.
  - The signs and the limits for fast breathing are from WHO's form for the same work
    (input/l2/xls_form_iraq_v1.xlsx in github.com/WorldHealthOrganization/smart-emcare).
  - It is more cautious than the kit. Any convulsion is a danger sign. Not drinking is not confirmed by a
    test. Amoxicillin is always for 5 days, where the kit allows 3 for some children. Possible malaria with
    severe pneumonia gets artesunate, not tablets.
  - Very slow breathing is not in the kit. Its limit is an adult's, so a child can be in danger above it.
  - As in the kit, stridor, indrawing, breathing rate and oxygen count only with cough or difficult breathing,
    and a stiff neck only with fever. Otherwise they are not asked, and an answer in a register is not read.
  - A child who cannot drink or vomits everything is not offered a drink, and counts as drinking poorly.
  - The kit counts any pneumonia as a complication of severe wasting. Here only indrawing changes the
    antibiotic. With fast breathing alone, the action for wasting refers the child.
  - Weight for age is not assessed, though the kit treats a z-score under −3 as severe in infants.
  - There is no trial of a bronchodilator, so wheeze with fast breathing is pneumonia, as in the kit when
    the trial can't be done.
  - WHO's form takes an unmeasured oxygen saturation as 95%. Here the child is classified by the other
    signs, and the worker is told that low oxygen is not ruled out.
  - The kit's tables give no dose for ampicillin, gentamicin, artesunate, diazepam, zinc or fluids, so
    none is given here.
  - The kit gives 2 tablets of artemether-lumefantrine up to 30 kg, but WHO's 2006 malaria guidelines give 3
    from 25 kg. From 25 kg no dose is shown.
depends_on:
  title: calculated.in_age_range.formula
  use_for: calculated.in_age_range.formula
  not_for: calculated.in_age_range.formula

questions:
  age:
    ask: Age
    unit: months
    range: 0 to 216
    decimals: 0
    from_birth_date: months
    other_units: {days: value / 30.4375}
  convulsions:
    ask: Convulsions, now or in this illness
    label: Convulsions
    hint: If the child is convulsing now, give rectal diazepam first.
  lethargic:
    ask: Lethargic or unconscious
    if_no: Awake
    hint: Drowsy and takes no interest, or cannot be woken.
  cannot_drink:
    ask: Cannot drink or breastfeed
    if_no: Can drink
    hint: Cannot suck or swallow when offered a drink.
  vomits_everything: {ask: Vomits everything, if_no: Keeps something down, hint: Keeps nothing down at all.}
  cough:
    ask: Cough or difficult breathing
    hint: Stridor, slow breathing or low oxygen counts too.
    ask_if: in_age_range
    if_not_asked: no
  diarrhoea:
    ask: Diarrhoea
    hint: 3 or more loose or watery stools in 24 hours.
    ask_if: in_age_range
    if_not_asked: no
  fever:
    ask: Fever
    hint: Reported in this illness, or feels hot, or 37.5 °C or more in the armpit. Refer a stiff neck urgently even with no fever.
    ask_if: in_age_range
    if_not_asked: no

  stridor:
    ask: Stridor when calm
    hint: A harsh noise on breathing in.
    ask_if: cough and not danger_sign
    if_not_asked: no
  indrawing:
    ask: Chest indrawing
    hint: The lower ribs go in when the child breathes in.
    ask_if: cough and not danger_sign
    if_not_asked: no
  wheeze: {ask: Wheeze, hint: A whistling sound on breathing out., ask_if: cough, if_not_asked: no}
  long_cough:
    ask: Cough for 14 days or more, or repeated wheeze
    ask_if: cough
    if_not_asked: no
  respiratory_rate:
    ask: Breathing rate
    hint: Count for a full minute, while the child is calm.
    unit: per minute
    range: 0 to 150
    usual: 15 to 90
    whole: yes
    optional: yes
    ask_if: cough and not danger_sign
    if_not_asked: unknown
  oximeter:
    ask: Can you measure oxygen saturation?
    label: Oxygen measured
    if_no: Oxygen not measured
    ask_if: cough
    if_not_asked: no
  oxygen:
    ask: Oxygen saturation
    unit: "%"
    range: 0 to 100
    usual: 70 to 100
    whole: yes
    ask_if: oximeter
    if_not_asked: unknown

  long_diarrhoea: {ask: Diarrhoea for 14 days or more, ask_if: diarrhoea, if_not_asked: no}
  blood_in_stool: {ask: Blood in the stool, ask_if: diarrhoea, if_not_asked: no}
  sunken_eyes: {ask: Sunken eyes, hint: Ask the carer whether the eyes look different from usual.}
  restless:
    ask: Restless and irritable
    hint: All the time, or whenever touched, and cannot be calmed.
    ask_if: not lethargic
    if_not_asked: no
  skin_pinch:
    ask: Pinch the skin of the belly. How does it go back?
    label: Skin pinch
    choices: {at_once: At once, slowly: "Slowly, within 2 seconds", very_slowly: "Very slowly, over 2 seconds"}
  drinking:
    ask: Offer a drink. How does the child take it?
    label: Drinking
    choices: {normally: Normally, eagerly: "Eagerly, with thirst", poorly: Poorly or not at all}
    ask_if: not cannot_drink and not vomits_everything
    if_not_asked: poorly

  stiff_neck:
    ask: Stiff neck
    if_no: No stiff neck
    hint: The child cannot bend the neck forward, even with gentle help.
    ask_if: fever
    if_not_asked: no
  long_fever: {ask: Fever every day for more than 7 days, ask_if: fever, if_not_asked: no}
  malaria_test:
    ask: Malaria test
    choices:
      positive: Positive
      negative: Negative
      not_done: Needed, but could not be done
      no_risk: Not needed, with no malaria here or where the child has been
    ask_if: not stiff_neck and not danger_sign
    if_not_asked: not_done

checks:
  weight_for_age:
    require: weight <= heaviest.limit
    message: This weight is too high for the age. Check both. If they are right, leave the weight out and ask a clinician for doses.

screens:
  child: {title: The child, stem: no, questions: [age]}
  danger:
    title: Does the child have a danger sign?
    stem: no
    checklist: yes
    questions: [convulsions, lethargic, cannot_drink, vomits_everything]
  symptoms: {title: "Which of these does the child have?", stem: no, checklist: yes, questions: [cough, diarrhoea, fever]}
  chest: {title: Cough or difficult breathing, stem: no, questions: [stridor, indrawing, wheeze, long_cough]}
  counts: {title: Breathing and oxygen, stem: no, questions: [respiratory_rate, oximeter, oxygen]}
  stool: {title: Diarrhoea, stem: no, questions: [long_diarrhoea, blood_in_stool]}
  fluids: {title: Dehydration, stem: no, questions: [sunken_eyes, restless, skin_pinch, drinking]}
  heat: {title: Fever, stem: no, questions: [stiff_neck, long_fever, malaria_test]}

tables:
  antimalarial:
    by: [weight]
    source: CHE.DT.03.TR52. The strength of the tablet is from WHO's 2006 malaria guidelines, 7.4.1
    columns: {tablets: {label: Tablets of artemether-lumefantrine, decimals: 0}}
    rows:
      - {weight: 2.5 to under 15, tablets: 1}
      - {weight: 15 to under 25, tablets: 2}
  heaviest:
    label: Highest likely weight
    by: [age]
    source: >-
      WHO's R package anthro flags a weight-for-age z-score over 5. Each limit is the highest such weight in
      its band for either sex, from weianthro.txt, rounded up
    columns: {limit: {label: Highest likely weight, unit: kg, decimals: 1}}
    rows:
      - {age: 2 to under 6, limit: 13.2}
      - {age: 6 to under 12, limit: 16.4}
      - {age: 12 to under 24, limit: 21.4}
      - {age: 24 to under 36, limit: 26.6}
      - {age: 36 to under 48, limit: 32.5}
      - {age: 48 to under 60, limit: 38.9}

calculated:
  in_age_range: {label: Within the ages of this chart, formula: 2 <= age < 60}
  danger_sign:
    label: Danger sign
    if_no: No danger sign
    formula: convulsions or lethargic or cannot_drink or vomits_everything
    source: CHE.DT.01.CL02 to CL11
  fast_breathing:
    label: Fast breathing for age
    if_no: No fast breathing
    formula: respiratory_rate >= 50 or (age >= 12 and respiratory_rate >= 40)
    source: WHO's form, EmCare.B22.DE07
  severe_pneumonia:
    label: Stridor or low oxygen
    if_no: No stridor or low oxygen
    formula: stridor or (oximeter and oxygen < 90)
  malnourished:
    label: Severe malnutrition
    if_no: No severe malnutrition
    formula: result.wasting is oedema or result.wasting is severe
  amoxicillin_low: {label: Lowest dose of amoxicillin, formula: 35 * weight, decimals: 0, source: CHE.DT.03.TR11}
  amoxicillin_high: {label: Highest dose of amoxicillin, formula: 50 * weight, decimals: 0, source: CHE.DT.03.TR11}
  ciprofloxacin: {label: Dose of ciprofloxacin, formula: 15 * weight, decimals: 0, source: CHE.DT.03.TR45}
  ceftriaxone: {label: Dose of ceftriaxone, formula: 100 * weight, decimals: 0, source: CHE.DT.03.TR46}

classifications:
  convulsing:
    title: Convulsions
    applies_if: in_age_range and convulsions
    results:
      treat:
        source: CHE.DT.03.TR03
        label: Convulsions
        colour: red
        action: If the child is convulsing now, give rectal diazepam first, and oxygen.
  danger:
    title: Danger signs
    applies_if: in_age_range
    if_not_applicable: >-
      Do not use this chart. Use the one for the child's age. Get a clinician now for a sick young infant,
      or for any child with a danger sign.
    results:
      very_severe:
        if: danger_sign
        source: CHE.DT.03.TR02
        label: Very severe disease
        colour: red
        action: &refer Refer urgently to hospital. Prevent low blood sugar and keep the child warm.
      none: {label: No general danger sign, colour: green}

  breathing:
    title: Cough or difficult breathing
    source: CHE.DT.01.CL12 to CL46, and CHE.DT.03.TR04 to TR23
    applies_if: cough
    rules:
      - {if: danger_sign, result: severe, stop: yes}
      - {if: severe_pneumonia, result: severe, stop: yes}
      - if: respiratory_rate < 12
        result: slow
        stop: yes
        source: The National Early Warning Score 2, in which 11 or less is slow even for an adult
    results:
      slow:
        label: Very slow breathing
        colour: red
        action: Get a clinician now, and refer urgently. Open the airway, help the child to breathe and give oxygen.
      severe:
        label: Severe pneumonia or very severe disease
        colour: red
        action: *refer
      pneumonia:
        if: indrawing or fast_breathing
        label: Pneumonia
        colour: yellow
      cold:
        label: Cough or cold
        colour: green
        action: >-
          Unless you refer urgently, soothe the throat with a safe remedy. Review in 5 days
          if no better, or at once if worse.
    if_undecided: &count Count the breaths, and check for wasting. If you can't, ask a clinician today. This may be pneumonia.
  # Apart from breathing, so that its emergencies never wait for the answers on nutrition.
  pneumonia_care:
    title: Treatment of pneumonia
    applies_if: cough and not danger_sign and not severe_pneumonia and result.breathing is not slow
    results:
      complicated:
        if: indrawing and malnourished
        source: CHE.DT.03.TR177
        label: Pneumonia with severe malnutrition
        colour: red
        action: Refer urgently to hospital. First inject ampicillin and gentamicin, unless the child gets ceftriaxone.
      home:
        if: indrawing or fast_breathing
        source: CHE.DT.03.TR11
        label: Amoxicillin
        colour: yellow
        action: >-
          Unless you refer urgently, give amoxicillin by mouth, {amoxicillin_low} to
          {amoxicillin_high} mg twice a day for 5 days. Review in 3 days, or at once if worse. With chest
          indrawing and HIV or exposure to it, give the first dose and refer.
        also_if_worse: yes
      none: {label: No antibiotic for the cough, colour: grey}
    if_undecided: *count
  injection:
    title: Antibiotic before referral
    source: CHE.DT.03.TR02, TR04 and TR46. With a stiff neck the child gets ceftriaxone alone
    applies_if: in_age_range and (danger_sign or severe_pneumonia) and not stiff_neck
    results:
      give:
        label: Ampicillin and gentamicin
        colour: red
        action: Inject ampicillin and gentamicin before the child leaves.
  saturation:
    title: Oxygen
    applies_if: cough
    results:
      low:
        if: oximeter and oxygen < 90
        source: CHE.DT.03.TR05
        label: Low oxygen
        colour: red
        action: Give oxygen now.
      not_measured:
        if: not oximeter
        label: Oxygen not measured
        colour: blue
        action: &unmeasured >-
          Low oxygen is not ruled out. Give oxygen and refer urgently if the lips or tongue are blue, or the
          child grunts or struggles to breathe.
      enough: {label: Oxygen not low, colour: green}
    if_undecided: *unmeasured
  wheezing:
    title: Wheeze
    applies_if: wheeze
    results:
      treat: {label: Wheeze, colour: yellow, action: Give inhaled salbutamol., source: CHE.DT.03.TR24}
  lasting_cough:
    title: Lasting cough
    applies_if: long_cough
    results:
      assess:
        label: Possible TB or asthma
        colour: yellow
        action: Refer for a TB or asthma assessment.
        source: CHE.DT.03.TR25

  dehydration:
    title: Dehydration
    source: CHE.DT.01.CL53 to CL79, and CHE.DT.03.TR26 to TR34
    applies_if: diarrhoea
    points:
      alertness: {label: Restless or lethargic, if: restless or lethargic, add: 1}
      eyes: {label: Sunken eyes, if: sunken_eyes, add: 1}
      skin: {label: Slow skin pinch, if: skin_pinch is not at_once, add: 1}
      thirst: {label: Drinks eagerly or poorly, if: drinking is not normally, add: 1}
    results:
      severe:
        if: >-
          (lethargic and (sunken_eyes or skin_pinch is very_slowly or drinking is poorly))
          or (sunken_eyes and (skin_pinch is very_slowly or drinking is poorly))
          or (skin_pinch is very_slowly and drinking is poorly)
        say: "Two of these: lethargic or unconscious, sunken eyes, very slow skin pinch, drinks poorly or not at all"
        label: Severe dehydration
        colour: red
        action: >-
          Severe dehydration is an emergency. On any referral give sips of ORS if the child can swallow, at
          half strength with severe malnutrition.
      some:
        from: 2
        label: Some dehydration
        colour: yellow
        action: >-
          Unless you refer urgently, give ORS in the clinic by Plan B, with zinc and food.
          Review in 5 days if no better, or at once if worse. With severe malnutrition, refer urgently instead.
          On any referral give sips of ORS, at half strength with severe malnutrition.
      none:
        label: No dehydration
        colour: green
        action: >-
          Unless you refer urgently, give extra fluid, zinc and food at home by Plan A.
          Review in 5 days if no better, or at once if worse.
  rehydration:
    title: Plan C
    source: CHE.DT.03.TR26 to TR29
    applies_if: result.dehydration is severe
    results:
      refer:
        if: malnourished or convulsions or vomits_everything or severe_pneumonia or stiff_neck
        label: Refer in place of Plan C
        colour: red
        action: *refer
      start:
        label: Plan C
        colour: red
        action: Start fluids by Plan C now. If you can't, or the child has another severe illness, refer urgently.
    if_undecided: Act now. If the child looks severely wasted, refer urgently. Otherwise start fluids by Plan C now, or refer urgently if you can't.
  persistent:
    title: Lasting diarrhoea
    source: CHE.DT.01.CL80 to CL82, and CHE.DT.03.TR35 to TR44
    applies_if: long_diarrhoea
    results:
      severe:
        if: result.dehydration is severe or result.dehydration is some
        label: Severe persistent diarrhoea
        colour: red
        action: Refer to hospital. Treat the dehydration first, unless the child has another severe illness.
      persistent:
        label: Persistent diarrhoea
        colour: yellow
        action: >-
          Unless you refer urgently, advise on feeding, and give multivitamins and minerals
          with zinc for 14 days. Give vitamin A unless the child had it in the past month. Review in 5 days.
  stool:
    title: Blood in the stool
    applies_if: blood_in_stool
    results:
      dysentery:
        source: CHE.DT.01.CL83 and CHE.DT.03.TR45
        label: Dysentery
        colour: yellow
        action: >-
          Unless you refer urgently, give ciprofloxacin by mouth, {ciprofloxacin} mg twice a
          day for 3 days. Review in 3 days, or at once if worse.

  febrile:
    title: Fever
    source: CHE.DT.01.CL84 to CL115, and CHE.DT.03.TR46 to TR62
    applies_if: fever
    results:
      stiff_neck:
        if: stiff_neck
        label: Very severe febrile disease with a stiff neck
        colour: red
        action: >-
          Refer urgently to hospital. First inject ceftriaxone, {ceftriaxone} mg into a muscle. Give
          artesunate if malaria is possible, and prevent low blood sugar.
      very_severe:
        if: danger_sign or (severe_pneumonia and (malaria_test is positive or malaria_test is not_done))
        label: Very severe febrile disease
        colour: red
        action: &artesunate If malaria is possible, give the first dose of artesunate before the child leaves for hospital.
      unconfirmed:
        if: malaria_test is not_done
        label: Malaria, not confirmed
        colour: orange
        action: >-
          Give artemether-lumefantrine 20/120 mg, {antimalarial.tablets} tablet(s) twice a day for 3 days, and
          refer to hospital for assessment.
      malaria:
        if: malaria_test is positive
        label: Malaria
        colour: yellow
        action: >-
          Give artemether-lumefantrine 20/120 mg, {antimalarial.tablets} tablet(s) twice a day for 3 days, and
          paracetamol for high fever. Unless you refer urgently, review in 3 days if the fever
          goes on, or at once if worse.
      other:
        label: Fever, not malaria
        colour: green
        action: >-
          Unless you refer urgently, look for the cause, such as measles or an ear, urine or
          bone infection. Give paracetamol for high fever. Review in 3 days if the fever goes on, or at once
          if worse.
    if_undecided: *artesunate
  lasting_fever:
    title: Lasting fever
    applies_if: long_fever
    results:
      assess:
        label: Lasting fever
        colour: orange
        action: Refer to hospital to find the cause of the fever.
        source: CHE.DT.03.TR53 and TR61

  wasting: {use: child-wasting-who@1, title: Nutrition, applies_if: age >= 2}

examples:
  - case: A boy of 12 months with none of the signs
    given:
      {age: 12, convulsions: no, lethargic: no, cannot_drink: no, vomits_everything: no, cough: no,
       diarrhoea: no, fever: no, oedema: no, muac: 140, sex: male, weight: 10, height: 75, position: lying}
    expect:
      results: {danger: none, breathing: not_applicable, dehydration: not_applicable, febrile: not_applicable, wasting: none}
  - case: Under 2 months
    given: {age: 1, convulsions: no, lethargic: no, cannot_drink: no, vomits_everything: no}
    expect: {results: {danger: not_applicable, breathing: not_applicable, wasting: not_applicable}}
  - case: Vomits everything
    like: A boy of 12 months with none of the signs
    given: {vomits_everything: yes}
    expect: {results: {danger: very_severe}}

  - case: Cough, breathing 39
    like: A boy of 12 months with none of the signs
    given: {cough: yes, stridor: no, indrawing: no, wheeze: no, long_cough: no, respiratory_rate: 39, oximeter: yes, oxygen: 90}
    expect: {results: {breathing: cold, saturation: enough, wheezing: not_applicable}}
  - case: Breathing 40 at 12 months, 35 to 50 mg for each of 10 kg
    like: Cough, breathing 39
    given: {respiratory_rate: 40}
    expect: {results: {breathing: pneumonia}, calculated: {amoxicillin_low: 350, amoxicillin_high: 500}}
  - case: Breathing 49 at 11 months
    like: Cough, breathing 39
    given: {age: 11, respiratory_rate: 49}
    expect: {results: {breathing: cold}}
  - case: Breathing 50 at 11 months
    like: Breathing 49 at 11 months
    given: {respiratory_rate: 50}
    expect: {results: {breathing: pneumonia}}
  - case: Indrawing, wheeze and a long cough, with no count and no oximeter
    like: Cough, breathing 39
    given: {indrawing: yes, wheeze: yes, long_cough: yes, respiratory_rate: unknown, oximeter: no}
    expect: {results: {breathing: undecided, pneumonia_care: home, saturation: not_measured, wheezing: treat, lasting_cough: assess}}
  - {case: No count, like: "Cough, breathing 39", given: {respiratory_rate: unknown}, expect: {results: {breathing: undecided}}}
  - {case: Oxygen 89, like: "Cough, breathing 39", given: {oxygen: 89}, expect: {results: {breathing: severe, saturation: low}}}
  - {case: Stridor, like: "Cough, breathing 39", given: {stridor: yes}, expect: {results: {danger: none, breathing: severe}}}
  - {case: Cough and a convulsion, like: "Cough, breathing 39", given: {convulsions: yes}, expect: {results: {breathing: severe}}}

  - case: Diarrhoea with sunken eyes alone
    like: A boy of 12 months with none of the signs
    given:
      {diarrhoea: yes, long_diarrhoea: no, blood_in_stool: no, sunken_eyes: yes, restless: no,
       skin_pinch: at_once, drinking: normally}
    expect: {results: {dehydration: none, persistent: not_applicable, stool: not_applicable}}
  - case: Sunken eyes and thirst
    like: Diarrhoea with sunken eyes alone
    given: {drinking: eagerly}
    expect: {results: {dehydration: some}}
  - case: One severe sign and one milder one
    like: Diarrhoea with sunken eyes alone
    given: {sunken_eyes: no, restless: yes, skin_pinch: very_slowly}
    expect: {results: {dehydration: some}}
  - case: Sunken eyes and a very slow pinch
    like: Diarrhoea with sunken eyes alone
    given: {skin_pinch: very_slowly}
    expect: {results: {danger: none, dehydration: severe}}
  - case: Lethargic and cannot drink
    like: Diarrhoea with sunken eyes alone
    given: {sunken_eyes: no, lethargic: yes, cannot_drink: yes}
    expect: {results: {danger: very_severe, dehydration: severe}}
  - case: Bloody diarrhoea for 14 days, 15 mg for each of 10 kg
    like: Diarrhoea with sunken eyes alone
    given: {long_diarrhoea: yes, blood_in_stool: yes}
    expect: {results: {persistent: persistent, stool: dysentery}, calculated: {ciprofloxacin: 150}}
  - case: Some dehydration after 14 days
    like: Sunken eyes and thirst
    given: {long_diarrhoea: yes}
    expect: {results: {persistent: severe}}

  - case: Malaria at 14.9 kg
    like: A boy of 12 months with none of the signs
    given: {fever: yes, stiff_neck: no, long_fever: no, malaria_test: positive, weight: 14.9}
    expect: {results: {febrile: malaria}, calculated: {antimalarial.tablets: 1}}
  - case: No malaria test, at 15 kg
    like: Malaria at 14.9 kg
    given: {malaria_test: not_done, weight: 15}
    expect: {results: {febrile: unconfirmed}, calculated: {antimalarial.tablets: 2}}
  - case: A negative test after 8 days of fever
    like: Malaria at 14.9 kg
    given: {malaria_test: negative, long_fever: yes}
    expect: {results: {febrile: other, lasting_fever: assess}}
  - case: Stiff neck, 100 mg for each of 10 kg
    like: Malaria at 14.9 kg
    given: {stiff_neck: yes, weight: 10}
    expect: {results: {febrile: stiff_neck}, calculated: {ceftriaxone: 1000}}
  - {case: Fever and lethargy, like: Malaria at 14.9 kg, given: {lethargic: yes}, expect: {results: {febrile: very_severe}}}
  - case: Pneumonia, malaria and severe wasting at once
    like: Cough, breathing 39
    given: {respiratory_rate: 52, fever: yes, stiff_neck: no, long_fever: no, malaria_test: positive, muac: 110}
    expect: {results: {danger: none, breathing: pneumonia, febrile: malaria, wasting: severe}}
  - {case: Breathing 11, like: "Cough, breathing 39", given: {respiratory_rate: 11}, expect: {results: {breathing: slow}}}
  - {case: Breathing 12, like: "Cough, breathing 39", given: {respiratory_rate: 12}, expect: {results: {breathing: cold}}}
  - {case: Indrawing, like: "Cough, breathing 39", given: {indrawing: yes}, expect: {results: {breathing: pneumonia}}}
  - {case: Indrawing with severe wasting, like: Indrawing, given: {muac: 100}, expect: {results: {breathing: pneumonia, pneumonia_care: complicated}}}
  - case: Stiff neck and convulsions get one antibiotic
    like: Malaria at 14.9 kg
    given: {stiff_neck: yes, convulsions: yes}
    expect: {results: {convulsing: treat, danger: very_severe, febrile: stiff_neck, injection: not_applicable}}
  - case: Malaria with an oxygen of 80
    like: Cough, breathing 39
    given: {oxygen: 80, fever: yes, stiff_neck: no, long_fever: no, malaria_test: positive}
    expect: {results: {breathing: severe, injection: give, febrile: very_severe}}
  - {case: Severe dehydration alone, like: Sunken eyes and a very slow pinch, expect: {results: {rehydration: start}}}
  - case: Severe dehydration with severe wasting
    like: Sunken eyes and a very slow pinch
    given: {muac: 100}
    expect: {results: {dehydration: severe, rehydration: refer}}
  - case: Sunken eyes, and vomits everything, which counts as drinking poorly
    like: Diarrhoea with sunken eyes alone
    given: {vomits_everything: yes}
    expect: {results: {dehydration: severe, injection: give}}
