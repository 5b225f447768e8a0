"""Linked follow-up in words, for those who review a score."""

from collections.abc import Iterator

from scoreform.i18n.words import Words

SEEN_BY = {
    "site": "The phones of the site where the person was screened",
    "owner": "Only the user who screened the person",
}


def followed_results(words: Words) -> dict[str, str]:
    """The label of each result that needs a test, by its name in `follow_up`."""
    follow_up = words.program.follow_up
    return {
        decision.result_name(own): f"{decision.label}: " * bool(decision.prefix)
        + words.result(name, own)
        for name, decision in words.program.decisions.items()
        for own in (follow_up.results_of(decision) if follow_up else ())
    }


def follow_up_in_words(words: Words) -> Iterator[tuple[str, str]]:
    """Headings, each with its text. Nothing if follow-up is not linked."""
    program = words.program
    if not (follow_up := program.follow_up):
        return
    yield "Who goes on the list", "; ".join(followed_results(words).values())
    if any(follow_up.results_of(d) for n, d in program.decisions.items() if n in program.uncertain):
        which = "any" if follow_up.undecided else "every"
        yield "Undecided people", f"On the list if {which} result still possible is one of those"
    if program.draws:
        yield "People drawn at random", "On the list"
    yield "Who sees a case", SEEN_BY[follow_up.seen_by]
    owners = (program.decisions[program.owner[name]] for name in follow_up.carried)
    totals = (f"total ({d.label})" if d.prefix else "total" for d in owners)
    yield "What the list holds", ", ".join(["ID, site, date of visit, open or closed", *totals])
