format: 1
approvals:
- fingerprint: 47a5c386c869
  version: 1
  languages:
  - en
  - fr
  by: A made-up committee
  on: 2027-01-02
