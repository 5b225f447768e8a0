format: 1
approvals:
- fingerprint: 39fa786b4564
  version: 1
  languages:
  - en
  by: A made-up committee
  on: 2027-01-02
