# Conditions in words, and what every output says about a score.
total: Total
probability: Probability
yes: Yes
no: No
and: and
or: or
percent: "{number}%"
quantity: "{number} {unit}"
answered: "{name}: {answer}"
limited: "{name} {limit}"
explained: "{name} ({reason})"
below: below {value}
or_less: "{value} or less"
above: above {value}
or_more: "{value} or more"
exactly: exactly {value}
other_than: not {value}
from_to: "{low} to {high}"
from_under: "{low} to under {high}"
above_to: above {low} up to {high}
above_under: above {low} and under {high}
undecided: Undecided
not_applicable: This score does not apply
too_low: Too low to read
too_high: Too high to read

includes: Includes
use_for: For
not_for: Not for
source: Source
adapted_from: Adapted from
status: Status
status_published: Numbers as published.
status_secondary: Numbers from a secondary source. Check them against the original.
status_derived: Derived from data. Not externally validated.
status_local: A local score.
accuracy: Published accuracy
no_accuracy: None given.
adapted_accuracy: None. The original's accuracy does not hold for this adaptation.
approval: Approval
approval_none: None recorded.
approval_approved: Approved by {by} on {on}.
approval_void: Not approved. It has changed since {by} approved it on {on}.
translation: Translation
not_reviewed: Translation not reviewed.
