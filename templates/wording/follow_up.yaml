# The wording of linked follow-up, on the phone.
listed: This person goes on the follow-up list. Record the test result in the follow-up form.
pick: Choose the person
pick_hint: Search by ID. The date is the day of the screening visit.
not_found: Cannot find the person?
not_listed: Not on the list. I will enter the ID.
pick_or_type: Choose the person above, or choose here.
repeated: This ID is on the list more than once. Check that you chose the right date.
# {total} is the points of the score, such as "8" or "8 to 11".
earlier_total: "Total points on {date}: {total}"
# A choice under "Laboratory result".
pending: Waiting for the result
# A choice under "Was treatment started?".
not_known_yet: Not known yet
keep: Keep following this person?
stop_none: "Yes"
stop_died: "No: died"
stop_moved: "No: moved, or in care somewhere else"
stop_refused: "No: refused"
stop_lost: "No: could not be found"
stop_not_needed: "No: a clinician says that it is not needed"
stop_duplicate: "No: entered twice"
stays_open: This person stays on the list. Fill in this form again when you know more.
closes: Follow-up is finished. This person comes off the list.
