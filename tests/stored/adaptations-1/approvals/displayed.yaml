format: 1
approvals:
- fingerprint: c88428d8e2f7
  version: 1
  languages:
  - en
  - fr
  by: A made-up committee
  on: 2027-01-02
