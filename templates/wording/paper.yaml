# The fixed wording of cards, wall charts, register sheets and training sheets.
# The headings of the numbered steps.
step_check: Check first
step_flow: Follow the arrows
step_tick: Tick what applies, and add up the points
step_add: Add up the points for what applies
step_result: Find the result, and act
# Followed by a condition.
applies_if: "Use this score only if:"
go_on: Go on to the next step
# On the arrows out of a box. Not Yes and No, since the box may say "Cough: No".
arrow_yes: True
arrow_no: False
always: Count this for everyone.
any_of: Any of these
all_of: All of these
otherwise: Otherwise
first_line: Count only the first line that applies.
first_row: Use the first row that applies.
# Followed by a list of signs. {result} is a result such as "Low risk".
short_rule: "Quick check. With any one of these, the result is not “{result}”:"
# Notes under a question. The first is followed by a condition.
ask_only_if: "Ask only if:"
if_not_asked: "If not asked, count as: {value}."
if_unknown: "Not known? Count as: {value}."
points_if_unknown: "Not known? Points: {value}."
not_known: not known
main_unit: In {unit} only. For another unit, use the phone.
test_anyway: The phone draws some of these people at random for testing. Paper does not.

missing: If an answer is missing
missing_not_no: Do not guess it, and do not count it as No unless its own line says so.
missing_rows: If you cannot tell whether a box or row applies, its result stays possible. Go on.
missing_total: Add up the lowest and the highest total that are possible.
missing_table: Without a value for a points table, any total is possible.
missing_applies: If you cannot tell whether the score applies, use it.
missing_one: If only one result is possible, use it.
missing_several: "If several are possible:"
in_any_case: "If the mildest one possible is “{result}”, do this in any case: {action}"

table: Table {number}
tables_on_card: The look-up tables are on the patient card.
# How to read a table. {name} is a measurement such as "Weight".
at_most: Applies if {name} is the number shown or less.
at_least: Applies if {name} is the number shown or more.
# Says what the rows of a table stand for.
rows: "Rows: {name}"
never: A dash means that it does not apply.
between: Between two listed values, check both. If they disagree, use the phone.
bands: Use the last column that the value reaches.
# {step} is a quantity such as "0.1 kg".
precision: "{name}: record in steps of {step}."
rounded: Points are rounded to {step}. The total can differ from the phone's by up to {error}.
this_site: this site
use_phone: Use the phone
too_close: The total is too close to the cut-off to decide on paper.
needs_phone: Part of this score cannot be worked out with a pen. Use the phone where it says so.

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
