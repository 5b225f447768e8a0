# The fixed wording of cards, wall charts, register sheets and training sheets.
# The headings of the numbered steps.
step_check: Check first
step_flow: Follow the arrows
step_tick: Tick what applies, and add up the points
step_add: Add up the points for what applies
step_result: Find the result, and act
# For a visit with several classifications.
each_part: Go through every part. In each, use the first row that applies. Do the most urgent thing first. Never guess an answer.
# Followed by a condition.
only_if: "Only if:"
skipped: Does not apply
go_on: Go on to the next step
# Turns a sign such as "Cough" into a question.
question: "{text}?"
# On the arrows out of a question.
arrow_yes: Yes
arrow_no: No
any_one_item: Points on any one line
# Stands for a formula.
worked_out: The figure from {names}
# Such as "Weight low for Height".
low_for: "{name} low for {others}"
high_for: "{name} high for {others}"
always: Count this for everyone.
any_of: Any of these
all_of: All of these
otherwise: Otherwise
in_every_case: In every case
# Followed by a list of signs.
so_many_of: "{number} or more of these"
first_line: Count only the first line that applies.
first_row: Use the first row that applies.
# Followed by a list of signs. {result} is a result such as "Low risk".
short_rule: "Quick check. With any one of these, the result is not “{result}”:"
# Notes under a question. The first is followed by a condition.
ask_only_if: "Ask only if:"
if_not_asked: "If not asked, count as: {value}."
if_unknown: "Not known? Count as: {value}."
points_if_unknown: "Not known? Points: {value}."
too_low: Too low to read? Count as below {value}.
too_high: Too high to read? Count as above {value}.
# {condition} is such as "Lymphocytes 100 or less".
check: "Check that: {condition}. If not: {message}"
check_fails: "If {condition}: {message}"
not_known: not known
main_unit: In {unit} only. For another unit, use the phone.
test_anyway: The phone draws some of these people at random for testing. Paper does not.

missing: If an answer is missing
missing_otherwise: If more is missing than the table allows
missing_not_no: Do not guess it, and do not count it as No unless its own line says so.
do_not_guess: Do not guess it.
missing_stop: Cannot answer a step or row?
missing_both_ways: Where you cannot answer, try both Yes and No. If the result is the same, use it.
add_the_rest: Add up the other points.
# {names} is a measurement, such as "Haemoglobin".
lacking: "{names} not known?"
# {total} is a band, such as "Total 2 to 7".
still: "{total}: {result}."
several_missing: More than one missing?
missing_twice: Add up without, then with, the points in doubt. If the result is the same, use it.
missing_total: Add up the fewest and the most points possible. If every total between them gives one result, use it.
missing_line: Check each row of the result too, as the missing line could have its highest points.
missing_table: Without a value for a points table, any total is possible.
missing_applies: If you cannot tell whether this applies, go on as if it does.
already: "If the other points already give “{result}”, do this in any case: {action}"
# Over a table. {number} is how many answers may be missing.
prorated: Up to {number} not answered? Add up the answered ones. Find that sum in the table, and use the table's number instead.
prorated_by_phone: Up to {number} not answered? Use the phone for the total.
sum_of_answers: Sum
so_many_missing: "{number} missing"
in_any_case: "If the mildest one possible is “{result}”, do this in any case: {action}"

table: Table {number}
hints_on_card: The patient card says what each sign means.
tables_on_card: The look-up tables are on the patient card.
# The title of the tables that are printed apart from the patient card.
tables: Look-up tables
tables_apart: See the separate sheets “Look-up tables”.
# How to read a table. {name} is a measurement such as "Weight".
at_most: Applies if {name} is the number shown or less.
at_least: Applies if {name} is the number shown or more.
# Says what the rows of a table stand for.
rows: "Rows: {name}"
never: A dash means that it does not apply.
between: Between two listed values, check both. If they disagree, use the phone.
no_answer: Outside the table, or at a “?”, use the phone.
off_scale: For a value too low or too high to read, use the phone.
# A dose by weight that has an upper limit.
capped: "{dose}, at most {most}"
rest_on_card: For other values, see the patient card.
no_number: If the table has no number for this person, do not guess one.
bands: Use the last column that the value reaches.
# {step} is a quantity such as "0.1 kg".
precision: "{name}: record in steps of {step}."
rounded: Points are rounded to {step}. The total can differ from the phone's by up to {error}.
this_site: this site
use_phone: Use the phone
too_close: The total is too close to the cut-off to decide on paper.
needs_phone: Part of this score cannot be worked out with a pen. Use the phone where it says so.

slip: Referral slip
when: Date and time
referred_to: Referred to
why: Why
given: Treatment given, and when
referred_by: Referred by
reply: Reply. Please send it back.
seen_by: Date, and seen by
found: What was found
follow_up: Treatment, and what to do next

example: Worked example
others_no: No to every other question.
register: Register
# The order in which to write a date: 2025-12-31.
date_order: year-month-day
# {unknown} is an English word that must be typed exactly.
typing: To type this up, use the names in the second row as column headings. Where an answer is missing, write {unknown}.
training: Practice patients
training_task: Score each made-up patient with the card. Then check the answer key.
key: Answer key
patient: Patient
result: Result

red: Red
orange: Orange
yellow: Yellow
green: Green
blue: Blue
grey: Grey
