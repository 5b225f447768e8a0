format: 1
approvals:
- fingerprint: 2820503e096c
  version: 1
  languages:
  - en
  - fr
  by: A made-up committee
  on: 2027-01-02
