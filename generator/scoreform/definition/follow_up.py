"""Faults in `follow_up`. Each would leave a person off the list, or a case on no phone."""

from collections.abc import Iterator

from scoreform.definition.checks import Fault, claimed_fields
from scoreform.definition.schema import Score
from scoreform.program import fields
from scoreform.program.follow_up import CASE_ID, NEEDS_TEST, FollowUp
from scoreform.program.nodes import UNDECIDED
from scoreform.program.program import Program
from scoreform.system.errors import did_you_mean

_KEY = "follow_up"


def faults_in_follow_up(score: Score, program: Program) -> Iterator[Fault]:
    if not (score.follow_up and (follow_up := program.follow_up)):
        return
    if not score.laboratory:
        cause = "With 'laboratory: no' there is no follow-up form."
        yield Fault((_KEY,), cause, "Remove 'laboratory: no', or remove 'follow_up'.")
    for section, name, field in claimed_fields(score):
        if field in (CASE_ID, NEEDS_TEST):
            cause = f"The name '{field}' is already used by 'follow_up'."
            yield Fault((section, name), cause, "Choose another name.")
    yield from _results(program, follow_up)
    if score.follow_up.undecided is None and _can_be_in_doubt(program, follow_up):
        yield Fault(
            (_KEY,),
            "An unknown answer can leave it open whether a person needs a test.",
            "Add 'undecided: yes' to put such people on the list, or 'undecided: no'.",
        )
    yield from _who_and_where(program, follow_up)
    for name in follow_up.carried:
        if name not in program.sums:
            fix = did_you_mean(name, program.sums) if program.sums else "Remove 'carry'."
            yield Fault((_KEY, "carry"), f"There is no total '{name}'.", fix)


def _results(program: Program, follow_up: FollowUp) -> Iterator[Fault]:
    key, known = (_KEY, "for"), program.result_names
    for name in follow_up.results:
        if name.rpartition(".")[2] == UNDECIDED:
            fix = "Remove it here, and write 'undecided: yes' under 'follow_up'."
            yield Fault(key, "'undecided' has a key of its own.", fix)
        elif name not in known:
            yield Fault(key, f"There is no result '{name}'.", did_you_mean(name, known))
    for decision in program.decisions.values():
        listed = follow_up.results_of(decision)
        left_out: list[str] = []
        for name, result in decision.results.items():
            if name not in listed:
                left_out.append(decision.result_name(name))
            elif result.also_if_worse and left_out:
                cause = (
                    f"'{decision.result_name(name)}' says 'also_if_worse', but the more severe"
                    f" '{left_out[0]}' is not followed up."
                )
                yield Fault(key, cause, f"Add {left_out[0]} to this list.")
                break


def _can_be_in_doubt(program: Program, follow_up: FollowUp) -> bool:
    return any(
        len({own in follow_up.results_of(decision) for own in decision.results}) > 1
        for name, decision in program.decisions.items()
        if name in program.uncertain
    )


def _who_and_where(program: Program, follow_up: FollowUp) -> Iterator[Fault]:
    client_id, site = program.record.get(fields.CLIENT_ID), program.record.get(fields.SITE)
    if client_id and client_id.optional:
        cause = "The list shows each person by this ID, so it cannot be left empty."
        yield Fault(("record", fields.CLIENT_ID, "optional"), cause, "Remove 'optional'.")
    for name, entry in (fields.CLIENT_ID, client_id), (fields.SITE, site):
        if entry and entry.type != "text":
            cause = "The list holds this as text, and a phone may write a number in another way."
            yield Fault(("record", name, "type"), cause, "Remove 'type'. Use 'pattern' for digits.")
    is_chosen = site and (site.choices or site.choices_file) and not site.optional
    if follow_up.seen_by == "site" and not is_chosen:
        yield Fault(
            (_KEY, "seen_by"),
            "The site must be chosen from a list. If it is empty or misspelt, no phone gets"
            " the case.",
            "Under 'record', give 'site' its 'choices' or a 'choices_file', without 'optional'."
            " Or write 'seen_by: owner'.",
        )
