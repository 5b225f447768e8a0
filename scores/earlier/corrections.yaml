# What each version of a library score corrects in the one before it.
tb-hiv-auld:
  2: Someone who is at moderate or high risk, but undecided, is told to test for TB in any case.
