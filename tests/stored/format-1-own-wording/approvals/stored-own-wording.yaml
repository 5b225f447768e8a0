format: 1
approvals:
- fingerprint: 5e71fde76f8d
  version: 1
  languages:
  - en
  - fr
  by: A made-up committee
  on: 2027-01-02
