format: 1
approvals:
- fingerprint: f5b2de977ee0
  version: 1
  languages:
  - en
  by: A made-up committee
  on: 2027-01-02
