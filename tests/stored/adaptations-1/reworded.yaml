format: 1
id: reworded
version: 1
adapts: tb-empiric-baik
changes:
- set: questions.over_two_weeks.ask
  was: Has any of these symptoms lasted more than 14 days?
  to: Has any of these symptoms lasted more than 7 days?
  why: Made up.
