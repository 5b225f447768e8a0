format: 1
id: tbm-full-dong
version: 2
title: Probability of TB meningitis, with CSF results
source: >-
  Dong et al., BMC Infectious Diseases 2024, doi 10.1186/s12879-024-08992-z. Coefficients are the
  medians of the authors' 2,000 posterior draws (github.com/trinhdhk/Shiny.TBMLCA)
status: secondary
use_for: People aged 16 or older with a suspected brain infection, after a lumbar puncture.
not_for: Ruling out TB meningitis, which is fatal if it is not treated. A negative test does not rule it out.
accuracy: The paper's model was 86% sensitive and 88% specific in one hospital in Vietnam.
notes:
  - The actions are scoreform's cautious wording, not the paper's. A ministry must review them.
  - The transforms are those of the authors' training code. The medians give odds ratios of 10.05,
    164.6 and 1.89 where the paper has 9.9, 166.2 and 1.9, and 5.9 for lymphocytes where it has 6.4.
  - The medians put the white-cell peak near 175 per mm³. The paper's 238 seems to come from a slip
    in a plotting script.
  - The authors' web app feeds four inputs in another order, so its answers differ.
  - The cut-off holds only before testing, so a negative smear or Xpert never changes the result. The
    two tests are not independent, so when both are negative only the smear is applied.
  - The questions' ranges only catch typing slips. They are not from the paper.
  - The history may be unknown, as when someone is unconscious and alone. The authors imputed such answers.
  - Only 50 people in the study were known to have HIV. The model gives a low probability to anyone with
    few white cells in the CSF, so with HIV or TB on the X-ray a low figure is sent to a clinician.
  - The classifications are not part of the model, and never change its probability or result.

questions:
  hiv: {ask: "Living with HIV?", label: Living with HIV, if_no: Does not have HIV, optional: yes}
  tb_symptoms: {ask: "Weight loss, night sweats, or a cough for over 2 weeks?", label: TB symptoms, optional: yes}
  tb_contact:
    ask: Contact with someone with TB in the past 12 months?
    label: Recent TB contact
    optional: yes
    if_unknown: no
    source: The study counted an unknown contact as none
  symptom_days:
    ask: How long has this illness lasted?
    label: Length of illness
    hint: If it began today, enter 1 day.
    unit: days
    range: 1 to 365
    whole: yes
    other_units: {weeks: value * 7}
    optional: yes
  focal_deficit:
    ask: Focal neurological deficit
    hint: Paralysis of one side of the body, of both legs, or of all four limbs.
    optional: yes
    source: The authors' data preparation (github.com/trinhdhk/TBM-LCA)
  nerve_palsy:
    ask: Cranial nerve palsy
    hint: Such as a new squint, double vision, a drooping eyelid or a weak side of the face.
  gcs:
    ask: Glasgow coma score
    hint: Eye opening (1 to 4) + speech (1 to 5) + movement (1 to 6). Someone fully alert scores 15.
    range: 3 to 15
    whole: yes
  xray:
    ask: Chest X-ray
    choices: {pulmonary: Pulmonary TB, miliary: Miliary TB, neither: Neither}
    optional: yes
  blood_glucose:
    ask: Blood glucose
    hint: Taken at the time of the lumbar puncture.
    unit: mmol/L
    range: 0.1 to 100
    usual: 1 to 40
    decimals: 1
    other_units: {mg/dL: value / 18.016}
    optional: yes
    source: The molar mass of glucose is 180.16 g/mol
  csf_glucose:
    ask: CSF glucose
    unit: mmol/L
    range: 0 to 60
    usual: 0 to 25
    decimals: 1
    other_units: {mg/dL: value / 18.016}
    optional: yes
    source: The molar mass of glucose is 180.16 g/mol
  csf_protein:
    ask: CSF protein
    hint: After a bloody tap (10 or more red cells per mm³), subtract 0.011 g/L per 1,000 red cells.
    unit: g/L
    range: 0.01 to 100
    usual: 0.05 to 25
    decimals: 2
    other_units: {mg/dL: value / 100}
    optional: yes
  csf_lactate: {ask: CSF lactate, unit: mmol/L, range: 0.1 to 50, usual: 0.5 to 30, decimals: 1, optional: yes}
  csf_red_cells:
    ask: CSF red cells
    unit: per mm³
    range: 0 to 1000000
    decimals: 0
    optional: yes
    if_unknown: 0
    source: The study counted unrecorded red cells as none
  csf_white_cells:
    ask: CSF white cells
    hint: &bloody_tap >-
      After a bloody tap (10 or more red cells per mm³), subtract the same count in blood × CSF red
      cells ÷ blood red cells. Do not go below 0.
    unit: per mm³
    range: 0 to 100000
    decimals: 0
    optional: yes
  csf_lymphocytes:
    ask: CSF lymphocytes (the count, not the percentage)
    label: CSF lymphocytes
    hint: *bloody_tap
    unit: per mm³
    range: 0 to 50000
    decimals: 0
    optional: yes
  csf_eosinophils:
    ask: CSF eosinophils (the count, not the percentage)
    label: CSF eosinophils
    hint: *bloody_tap
    unit: per mm³
    range: 0 to 10000
    decimals: 0
    optional: yes
    if_unknown: 0
    source: The study counted unrecorded eosinophils as none
  cryptococcus:
    ask: Is the cryptococcal antigen test or India ink positive?
    label: Cryptococcus found
    hint: If neither was done, choose Don't know.
    optional: yes
    if_unknown: no
    source: The study counted a test not done as negative
  gram_stain:
    ask: Is the CSF Gram stain positive?
    label: Gram stain positive
    hint: If it was not done, choose Don't know.
    optional: yes
    if_unknown: no
    source: The study counted a test not done as negative
  smear:
    ask: CSF smear for TB
    choices: {positive: Positive, negative: Negative, not_done: Not done or no result yet}
  xpert:
    ask: CSF Xpert
    choices: {positive: Positive, negative: Negative, not_done: Not done or no result yet}
  culture:
    ask: CSF culture for TB
    choices: {positive: Positive, negative: Negative, not_done: Not done or no result yet}

checks:
  cells:
    require: csf_lymphocytes <= csf_white_cells
    message: There cannot be more lymphocytes than white cells. Check both counts.

screens:
  history: {title: History, stem: no, questions: [hiv, tb_symptoms, tb_contact, symptom_days]}
  examination: {title: Examination, stem: no, questions: [focal_deficit, nerve_palsy, gcs, xray]}
  glucose: {title: Glucose, stem: no, questions: [blood_glucose, csf_glucose]}
  chemistry: {title: CSF chemistry, stem: no, questions: [csf_protein, csf_lactate]}
  cells: {title: CSF cells, stem: no, questions: [csf_red_cells, csf_white_cells]}
  differential: {title: CSF white cells by type, stem: no, questions: [csf_lymphocytes, csf_eosinophils]}
  microbiology: {title: Microbiology, stem: no, questions: [cryptococcus, gram_stain, smear, xpert, culture]}

# Each item is a term of the log odds: coefficient * (transformed value - mean) / spread.
points:
  hiv: {label: Living with HIV, if: hiv, add: 2.3074}
  tb_symptoms: {label: TB symptoms, if: tb_symptoms, add: 1.4613}
  tb_contact: {label: Recent TB contact, if: tb_contact, add: 1.6516}
  symptom_days: {label: Length of illness, add: 0.8122 * (log2(symptom_days) - 2.8684) / 1.28}
  focal_deficit: {label: Focal neurological deficit, if: focal_deficit, add: 0.6062}
  nerve_palsy: {label: Cranial nerve palsy, if: nerve_palsy, add: 0.1364}
  gcs: {label: Glasgow coma score, add: -0.5214 * (12 - gcs) / 3}
  xray:
    label: Chest X-ray
    by: xray
    table: {pulmonary: 1.3554, miliary: 5.1034, neither: 0}
  blood_glucose: {label: Blood glucose, add: -0.4668 * (log2(blood_glucose) - 2.7344) / 0.4266}
  csf_glucose: {label: CSF glucose, add: -0.1952 * (log2(csf_glucose + 0.1) - 1.4235) / 1.2046}
  csf_protein: {label: CSF protein, add: 0.3298 * (log2(csf_protein) - 0.0119) / 1.494}
  csf_lactate: {label: CSF lactate, add: 0.8244 * (log2(csf_lactate) - 2.0075) / 0.9727}
  csf_red_cells: {label: CSF red cells, add: -0.5671 * (log10(csf_red_cells + 1) - 1.4542) / 1.3588}
  csf_white_cells: {label: CSF white cells, add: 0.9366 * white_cell_index - 2.6710 * white_cell_index^2}
  csf_lymphocytes:
    label: CSF lymphocytes
    add: 1.5379 * (log10(csf_lymphocytes + 1) - 1.7683) / 0.8648
  csf_eosinophils:
    label: CSF eosinophils
    if: csf_eosinophils > 0
    add: -5.1316 - 0.8918 * (log10(csf_eosinophils + 1) - 1.6469) / 0.8482
  cryptococcus: {label: Cryptococcus found, if: cryptococcus, add: -5.7950}
  gram_stain: {label: Gram stain positive, if: gram_stain, add: -4.1551}
probability: logistic(total - 0.9122)

calculated:
  white_cell_index:
    label: Standardised white-cell count
    formula: (log10(csf_white_cells + 1) - 2.0526) / 1.0659
  sensitivity:
    label: Sensitivity of the negative test
    source: Dong et al., Table 2
    cases:
      - {if: smear is negative and hiv, value: 0.890}
      - {if: smear is negative, value: 0.625}
      - {if: hiv, value: 0.755}   # Xpert
      - {value: 0.338}
  likelihood_ratio:
    label: Likelihood ratio of the negative test
    formula: (1 - sensitivity) / 0.999
    source: Dong et al., Table 2, for the specificity of 99.9%
  probability_after_tests:
    label: Probability after smear and Xpert
    hint: A negative test does not rule out TB meningitis, and does not change the result.
    source: Bayes' rule. As in the paper, a positive test is definite.
    percent: yes
    show: yes
    cases:
      - {if: smear is positive or xpert is positive, value: 1}
      - {if: smear is not_done and xpert is not_done, value: probability}
      - {value: probability * likelihood_ratio / (1 - probability * (1 - likelihood_ratio))}

results:
  confirmed:
    if: smear is positive or xpert is positive
    label: TB meningitis confirmed
    colour: red
    action: >-
      Start treatment for TB meningitis now, as the national guideline directs. The model's probability is
      from before the tests, and no longer applies.
  likely:
    if: probability >= 0.36
    source: Dong et al., the cut-off that maximises Youden's index
    label: TB meningitis likely
    colour: orange
    action: A clinician must decide today on TB treatment. Do not wait for a positive test.
  less_likely:
    label: Less likely, but not ruled out
    colour: yellow
    action: >-
      This does not rule out TB meningitis, or overrule another finding. Treat other causes without delay.
      Reassess if none is found or the person does not improve.
if_undecided: A clinician must decide today on TB treatment. Get the missing results, but do not wait for them.

classifications:
  cultured:
    title: TB culture
    results:
      confirmed:
        if: culture is positive
        label: TB meningitis confirmed
        colour: red
        action: >-
          Start treatment for TB meningitis now, as the national guideline directs. The model's probability is
          from before the tests, and no longer applies.
      none: {label: No positive culture, colour: grey}
  bacterial:
    title: Gram stain
    results:
      found:
        if: gram_stain
        label: Bacterial meningitis
        colour: red
        action: This is an emergency. Give antibiotics for bacterial meningitis now.
      none:
        label: Bacteria not seen, or not looked for
        colour: yellow
        action: Give antibiotics for bacterial meningitis until a clinician has ruled it out.
  fungal:
    title: Cryptococcus
    results:
      found:
        if: cryptococcus
        label: Cryptococcal meningitis
        colour: red
        action: This is an emergency. Start treatment for cryptococcal meningitis now, as the national guideline directs.
      test:
        if: hiv
        source: It caused 60% of meningitis with HIV in Uganda (Ellis et al., 2019, PMC6810358)
        label: Must be ruled out with HIV
        colour: orange
        action: Test for cryptococcal antigen now, unless that was done. The probability counts a missing test as negative.
      none: {label: "Not found, or not looked for", colour: grey}
    if_undecided: Test for HIV now. If it is positive or can't be done, test for cryptococcal antigen.
  coma:
    title: Consciousness
    results:
      coma:
        if: gcs <= 8
        source: Advanced Trauma Life Support, for the limit
        label: Coma
        colour: red
        action: Keep the airway open and get a clinician now. They must decide today on TB treatment.
      none: {label: Not in coma, colour: grey}
  caution:
    title: Limits of the model
    applies_if: result is less_likely
    results:
      unreliable:
        if: hiv or xray is pulmonary or xray is miliary
        label: A low probability may mislead
        colour: orange
        action: >-
          With HIV or TB on the X-ray, do not trust a low probability or a low cell count. A clinician must
          decide today on TB treatment.
      none: {label: No HIV and no TB on the X-ray, colour: grey}
    if_undecided: A clinician must decide today on TB treatment. Get the missing results, but do not wait for them.

review:
  words: {likely: considered for TB treatment}

examples:
  - case: Typical TB meningitis
    given:
      hiv: no
      tb_symptoms: yes
      tb_contact: no
      symptom_days: 14
      focal_deficit: no
      nerve_palsy: no
      gcs: 14
      xray: neither
      blood_glucose: 6
      csf_glucose: 1.8
      csf_protein: 1.8
      csf_lactate: 5
      csf_red_cells: 5
      csf_white_cells: 280
      csf_lymphocytes: 200
      csf_eosinophils: 0
      cryptococcus: no
      gram_stain: no
      smear: not_done
      xpert: not_done
      culture: not_done
    expect: {probability: 0.9677, result: likely, calculated: {probability_after_tests: 0.9677}}
  - case: Typical viral meningitis
    like: Typical TB meningitis
    given:
      {tb_symptoms: no, symptom_days: 4, gcs: 15, csf_glucose: 3.8, csf_protein: 0.6, csf_lactate: 2.2,
       csf_white_cells: 80, csf_lymphocytes: 60}
    expect: {probability: 0.1636, result: less_likely}
  - case: Near the study's averages
    like: Typical viral meningitis
    given:
      {symptom_days: 7, gcs: 12, blood_glucose: 6.5, csf_glucose: 2.6, csf_protein: 1, csf_lactate: 4,
       csf_red_cells: 27, csf_white_cells: 112}
    expect: {probability: 0.2910, result: less_likely}

  # The rest follow from that case, whose odds are 0.2910 / 0.7090 = 0.4104.
  - case: Just under the cut-off, odds × exp(0.1364 + 0.1738)
    like: Near the study's averages
    given: {nerve_palsy: yes, gcs: 13}
    expect: {probability: 0.359, result: less_likely}
  - case: Just over the cut-off, odds × exp(2 × 0.1738)
    like: Near the study's averages
    given: {gcs: 14}
    expect: {probability: 0.37, result: likely}
  - case: The same in other units
    like: Near the study's averages
    given: {symptom_days: 1 weeks, blood_glucose: 117.104 mg/dL, csf_protein: 100 mg/dL}
    expect: {probability: 0.2910}
  - case: Nine eosinophils, -5.1316 + 0.8918 × 0.6469 / 0.8482
    like: Near the study's averages
    given: {csf_eosinophils: 9}
    expect: {points: {csf_eosinophils: -4.451}, result: less_likely}
  - case: Both tests negative, odds × 0.375 / 0.999
    like: Near the study's averages
    given: {smear: negative, xpert: negative}
    expect: {probability: 0.2910, result: less_likely, calculated: {probability_after_tests: 0.13}}
  - case: Xpert negative, odds × 0.662 / 0.999
    like: Near the study's averages
    given: {xpert: negative}
    expect: {calculated: {probability_after_tests: 0.214}}
  - case: With HIV, odds × 10.05, and still likely after a negative smear, × 0.11 / 0.999
    like: Near the study's averages
    given: {hiv: yes, smear: negative}
    expect: {probability: 0.805, result: likely, calculated: {probability_after_tests: 0.312}}
  - case: With HIV and a negative Xpert, odds × 10.05 × 0.245 / 0.999
    like: Near the study's averages
    given: {hiv: yes, xpert: negative}
    expect: {calculated: {probability_after_tests: 0.503}}
  - case: HIV status not known
    like: Near the study's averages
    given: {hiv: unknown}
    expect: {probability: 0.291 to 0.805, result: undecided}
  - case: No lactate
    like: Near the study's averages
    given: {csf_lactate: unknown}
    expect: {total: none, probability: none, result: undecided}
  - case: A positive Xpert settles it all the same
    like: No lactate
    given: {xpert: positive}
    expect: {result: confirmed}
  - case: Cryptococcus found, odds × exp(-5.795)
    like: Near the study's averages
    given: {cryptococcus: yes}
    expect: {probability: 0.001, result: less_likely, results: {fungal: found, bacterial: none}}
  - case: Gram stain positive, odds × exp(-4.1551)
    like: Near the study's averages
    given: {gram_stain: yes}
    expect: {probability: 0.006, result: less_likely, results: {bacterial: found, fungal: none, caution: none}}
  - case: HIV, and no cryptococcal test
    like: Near the study's averages
    given: {hiv: yes, cryptococcus: unknown}
    expect: {probability: 0.805, result: likely, results: {fungal: test, caution: not_applicable}}
  - case: HIV, TB on the X-ray, a coma score of 10, low CSF glucose and 2 white cells, which take away 7.22
    like: Near the study's averages
    given: {hiv: yes, xray: pulmonary, gcs: 10, csf_glucose: 1.5, csf_white_cells: 2, csf_lymphocytes: 2}
    expect: {points: {csf_white_cells: -7.22}, result: less_likely, results: {caution: unreliable}}
  - case: A positive culture, which the model does not read
    like: Near the study's averages
    given: {culture: positive}
    expect: {probability: 0.2910, result: less_likely, results: {cultured: confirmed}}
  - case: Unconscious and alone, with a positive Xpert
    like: Near the study's averages
    given: {gcs: 5, symptom_days: unknown, tb_symptoms: unknown, focal_deficit: unknown, xpert: positive}
    expect: {probability: none, result: confirmed, results: {coma: coma}}
  - case: Glucose of 0.8 and protein of 30 are accepted, as log2 gives -0.3219 and 4.9069
    like: Near the study's averages
    given: {blood_glucose: 0.8, csf_protein: 30}
    expect: {points: {blood_glucose: 3.34, csf_protein: 1.08}}
