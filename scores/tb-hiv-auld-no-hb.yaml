format: 1
id: tb-hiv-auld-no-hb
version: 1
adapts: tb-hiv-auld@2
title: TB risk score for people living with HIV, without haemoglobin
changes:
  - {drop: questions.haemoglobin, why: The site has no haemoglobin meter.}
  - {drop: screens.blood, why: Its only question is gone.}
  - {drop: points.anaemia, why: The paper tried the score without this item.}
  - {drop: classifications.anaemia, why: It reads the haemoglobin.}
  - set: notes.2
    was: From a cut-off of 8, some people with a TB symptom are not tested, which is weaker than WHO's symptom screen.
    to: Keep the cut-off at or below the points for a symptom. Above them it is weaker than WHO's symptom screen.
    why: The same caution, in words that do not depend on the items.
  - set: notes.3
    was: Nobody is low risk without a haemoglobin result. A site with no meter can use tb-hiv-auld-no-hb.
    to: >-
      The paper found the score modestly worse without haemoglobin. The cut-offs here are those of the full
      score, so someone whose only sign is severe anaemia is low risk here and moderate risk there.
    why: A reviewer must know who is missed.
  - set: results.low.action
    was: Only if there is no sign of serious illness, assess for preventive therapy. Screen again at the next visit.
    to: >-
      Only if there is no sign of serious illness and the person is not very pale, assess for preventive
      therapy. If very pale, test for TB and see a clinician today. Screen again at the next visit.
    why: Pallor is the only sign of severe anaemia that is left.
examples:
  - case: Well, at a site with no meter
    given:
      {serious_signs: no, sex: female, ever_smoked: no, cough: no, fever: no, night_sweats: no,
       weight_loss: no, temperature: 36.8, weight: 60, height: 160}
    expect: {total: 0, result: low}
  - case: Coughing man, 7 + 1
    like: Well, at a site with no meter
    given: {sex: male, cough: yes}
    expect: {total: 8, result: moderate}
