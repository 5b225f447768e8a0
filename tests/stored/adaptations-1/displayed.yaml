format: 1
id: displayed
version: 1
adapts: tb-hiv-auld
languages:
- en
- fr
changes:
- add: calculated.metres
  to:
    label: Height
    formula: height / 100
    show: yes
  why: Made up.
