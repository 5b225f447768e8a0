# What each version of a library score corrects in the one before it.
pneumonia-crb65:
  2: Shock, confusion and very fast or slow breathing are now urgent at any total. Very low pressures can be entered.
sepsis-qsofa:
  2: Shock, coma and other danger signs are now urgent at any total. Very low pressures can be entered.
tb-child-who-a:
  2: &child >-
    Every sign is now defined, and failure to thrive counts as weight loss. It says which TB tests to
    order, and works out fast pulse and breathing from a count.
tb-child-who-b:
  2: *child
tb-empiric-baik:
  2: It now asks first for signs of serious illness, and advises an HIV test.
tb-hiv-auld:
  2: >-
    It now sends people with serious illness, high fever, very low weight or severe anaemia to a
    clinician. Someone who is undecided between moderate and high risk is tested for TB in any case.
tb-symptoms-who:
  2: It now asks first for signs of serious illness.
tbm-full-dong:
  2: >-
    Cryptococcus, a positive Gram stain and coma are now emergencies, and a low probability does not
    reassure with HIV or TB on the X-ray. It takes a culture, an unknown history and extreme results.
tbm-screen-dong:
  2: >-
    It now advises antibiotics for everyone, a cryptococcal test with HIV, and a decision today with coma
    or TB on the X-ray. It can be finished with an unknown history.
