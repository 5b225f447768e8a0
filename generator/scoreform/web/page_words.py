"""Advice that names a command, an option or a key of a file, put in the page's own terms."""

import re
from dataclasses import replace

from scoreform.system.errors import Problem

_IN_PAGE_TERMS = {
    r" \('test_anyway' in the score's file\)": "",
    r" with --prevalence": " below",
    r"adapt the setting '(\w+)'": r"change the \1 in step 1",
    r" with --lab\b": " above",
    r"Run 'scoreform batch'[^.]*\.": "Check that column's unit and codes.",
    r"If a column holds it, name that in a mapping file[^.]*\.": "If a column holds it, choose it.",
    r"Say (which|what they mean) in a mapping file[^.]*\.": "Choose what each value means.",
    r"Add 'site' and 'follow_up_date' to the lab file": "Match the lab file's site and date",
    r"give 'codes' for 'site' with --lab-map": "say so under the lab file's “Site”",
    r"Give the register's names with 'codes'.*": "Explain them under the lab file's “Site”.",
    r"'follow_up_date' or 'visit_date'": "the date of the test or of the visit",
    r", or choose months with --from and --to": "",
    r"Name its encoding with (the list “.+?”)[^.]*\.": r"Choose another in \1.",
}
_NOT_FOR_THE_PAGE = re.compile(r" --\w|'scoreform \w|in a mapping file|build folder|'\w+: ")


def in_page_terms(text: str) -> str:
    """Any other sentence of that kind is left out."""
    for pattern, words in _IN_PAGE_TERMS.items():
        text = re.sub(pattern, words, text)
    sentences = re.split(r"(?<=[.?]) (?=[A-Z'])", text)
    kept = (s for s in sentences if "commonest cause" in s or not _NOT_FOR_THE_PAGE.search(s))
    return " ".join(kept)


def for_the_page(problem: Problem) -> Problem:
    return replace(problem, fix=in_page_terms(problem.fix))
