"""A mapping file to fill in. It suggests in comments, and guesses nothing."""

import json
from collections.abc import Collection, Iterator

import polars as pl

from scoreform.program.nodes import Measurement, Question, YesNo
from scoreform.program.program import Program
from scoreform.tables import cells
from scoreform.tables.columns import Register
from scoreform.tables.entries import absent_questions, spellings
from scoreform.tables.outputs import Coverage

_MOST_CODES = 20
"""A column with more different values holds no codes, and may hold names."""

_OPENING = """\
# Says how a table gives the answers of {id}. Fill in each gap, and pass it with --map.
#   from:     the heading of the table's column
#   codes:    what its codes mean, as in {{1: yes, 2: no, 77: unknown}}
#   formula:  in place of 'from', as in 'hb / 10' or 'cough_days > 14'
#   always:   in place of 'from', as in 'unknown' for something that was never measured
format: 1
columns:
"""


def draft_mapping(program: Program, register: Register) -> str | None:
    """None if every question has its column, and no column has codes to explain."""
    absent = absent_questions(program, register)
    lines = []
    for name, question in program.questions.items():
        if name in absent:
            nearest = register.nearest(name) or register.nearest(question.label)
            hint = f"  # Perhaps {quoted(nearest)}." if nearest else ""
            entry = [f"from:{hint}", *_if_left_out(program, name)]
        else:
            entry = list(_codes(name, question, register))
        if entry:
            lines += [f"  {name}:  # {question.ask} ({accepted(question)})"]
            lines += (f"    {line}" for line in entry)
    return _OPENING.format(id=program.about.id) + "\n".join(lines) + "\n" if lines else None


def _if_left_out(program: Program, name: str) -> Iterator[str]:
    """Says so if some results can be given without this question."""
    without = Coverage(program, [name])
    if not without.blocking:
        columns = ", ".join(column for column, _ in without.left_empty())
        yield f"# Or delete this entry{f', which leaves empty: {columns}' if columns else ''}."


def accepted(question: Question) -> str:
    if isinstance(question, Measurement):
        accepted = " ".join(filter(None, [str(question.range), question.unit]))
    else:
        accepted = ", ".join(question.answers)
    accepted = ", ".join(
        [accepted, *(question.beyond if isinstance(question, Measurement) else ())]
    )
    return f"{accepted}, or unknown" if question.optional else accepted


def _codes(name: str, question: Question, register: Register) -> Iterator[str]:
    if isinstance(question, Measurement):
        return
    known = spellings(question)
    if codes := codes_to_explain(register, name, known, isinstance(question, YesNo)):
        yield "codes:"
        yield from (f"  {quoted(code)}:" for code in codes)


def codes_to_explain(
    register: Register, name: str, known: Collection[str], is_yes_no: bool
) -> list[str]:
    """The values of a column that a mapping must give a meaning, beside the `known` spellings."""
    cell = register.text(name)
    values = pl.when(~cells.is_blank(cell)).then(cells.tidy(cell)).drop_nulls().unique()
    found = register.collect(
        register.frame.filter(register.holds_answers).select(values.head(_MOST_CODES + 1))
    ).to_series()
    unexplained = set(found).difference(known)
    if "1" in found and "0" not in found and is_yes_no:
        unexplained.add("1")
    if not unexplained or len(found) > _MOST_CODES:
        return []
    # Beside another code, 0 and 1 need explaining too.
    return [code for code in sorted(found) if code in unexplained or code[0].isdigit()]


def quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=not text.isprintable())
