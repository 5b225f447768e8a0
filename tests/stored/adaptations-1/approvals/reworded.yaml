format: 1
approvals:
- fingerprint: ad1a66d4c72b
  version: 1
  languages:
  - en
  by: A made-up committee
  on: 2027-01-02
