# The phone form's own wording.
edition: "{id}, version {version}, fingerprint {fingerprint}"
visit: This visit
client_id: Client ID
no_name: The register number. Do not enter a name.
site: Site
visit_date: Date of visit
date_limits: Check the date. It must be today, or in the last {days} days.
district: District
scan: "{name}: scan the barcode, or type it below"
pattern: "Check what you typed. It must look like this: {example}"
practice: Is this a practice record?
practice_hint: Choose Yes for training. Choose No for a real person.

unknown: Don't know
measured: Enter the value
# Stands under an empty box, above "Could not measure".
no_number: "{name}: no number?"
number_or_reason: Type the number above, or choose here.
not_measured: Could not measure
which_unit: "{name}: enter it as"
birth_date: Date of birth
in_unit: "{ask} ({unit})"
limits: "Allowed: {limits}."
whole_limits: "Check the number and its unit. Allowed: {limits}."
decimal_limits: "Check the number and its unit, and use a point for decimals. Allowed: {limits}."
age_limits: "Check this date and the date of visit. Allowed age: {limits}."
# Asked when a number is unusual.
unusual: "{name} is outside the usual {limits}. Is that right?"
confirmed: Yes, it is right
go_back: Go back and correct the answers.

result: What to do
result_is: "Result: {result}"
in_any_case: "In any case: {action}"
# Stands in an action in place of a dose. {names} are questions such as "Weight".
no_value: "[amount not known: check {names}, or ask a clinician]"
test_anyway: Also test this person today. They were drawn at random, to check the score.
needed: "Needed to decide: {name}"
maybe: "Could be: {result}"
because: "Because: {reason}"
points: Points
earned: "{name} – points: {points}"
adds: "{name}: adds {points}"
# {name} is a list, such as "Cough + Fever".
sources: "Points for: {name}"
details: Points, source and approval
show_details: Show
open: "{name}: not known"
assumed: "{name}: not known, so counted as {value} by the score's rule."
assumed_points: "{name}: not known. Points by the score's rule: {points}"
prorated: Each missing answer was counted as the average of the others.

follow_up: "Follow-up: {title}"
follow_up_date: Date of follow-up
lab_result: Laboratory result
lab_positive: Positive
lab_negative: Negative
lab_indeterminate: Unclear or invalid
lab_not_done: Not done
treatment_started: Was treatment started?
