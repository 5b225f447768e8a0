"""A mapping file for a form, to fill in. It suggests in comments, and guesses nothing."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from scoreform.crosstest.audit import xpath
from scoreform.crosstest.audit.binding import (
    codes_of,
    gives_results,
    outputs_of,
    questions_for,
    unexplained_codes,
)
from scoreform.crosstest.audit.outline import Outline
from scoreform.crosstest.audit.sources import FormSource
from scoreform.crosstest.labels import labels_of
from scoreform.program.nodes import Decision, Question, YesNo
from scoreform.program.program import Program
from scoreform.tables.drafting import accepted, quoted

_OPENING = """\
# Says where a form holds {id}. Fill in each gap, and pass it with --map.
#   from:     the name of the form's row
#   ticked:   with 'from', one option of a multiple choice
#   codes:    what its codes mean, as in {{1: yes, 2: no, 77: unknown}}
#   formula:  in place of 'from', as in 'hb / 10' or 'cough_days > 14'
#   always:   in place of 'from', as in 'unknown' for something that is not asked
#   shown:    in place of 'from', for a result that only notes give, as in {{refer_note: high}}
# Delete any total or result that the form does not have, and the questions that only it needs.
format: 1
columns:
"""
_LEAST_LIKENESS = 0.7
_MOST_SUGGESTED = 3
_LONGEST_LABEL = 70


def draft_mapping(program: Program, outline: Outline) -> str:
    lines = []
    likeliest: dict[str, list[str]] = {}
    for name, question in program.questions.items():
        own = outline.find(name)
        if len(own) == 1 and outline.form.nodes[own[0]].control != "select":
            likeliest[name] = own
            is_explained = not any(unexplained_codes(outline, question, FormSource(own[0])))
            entry = [] if is_explained else list(_codes(outline, own[0], codes_of(outline, own[0])))
        else:
            alike = _alike(outline, question)
            likeliest[name] = [row for row, _ in alike[:1]]
            entry = ["from:", *(f"# Perhaps {_described(outline, *each)}" for each in alike)]
        lines += _entry(name, f"{question.ask} ({accepted(question)})", entry)
    for name, node in outputs_of(program).items():
        is_result = isinstance(node, Decision)
        meaning = ", ".join(node.results) if isinstance(node, Decision) else "a number"
        own = outline.find(name)
        if len(own) != 1:
            answers = [row for q in questions_for(program, [node.name]) for row in likeliest[q]]
            rows = _reading(outline, answers, is_result)
            entry = ["from:", *(f"# Perhaps {_described(outline, row)}" for row in rows)]
        elif isinstance(node, Decision) and not gives_results(outline, own[0], node):
            entry = list(_codes(outline, own[0], _values(outline, own[0])))
        else:
            entry = []
        lines += _entry(name, meaning, entry)
    return _OPENING.format(id=program.about.id) + "".join(f"{line}\n" for line in lines)


def _entry(name: str, comment: str, lines: list[str]) -> list[str]:
    return [f"  {name}:  # {_line(comment)}", *(f"    {line}" for line in lines)] if lines else []


def _codes(outline: Outline, row: str, codes: list[str]) -> Iterator[str]:
    yield "codes:"
    for code in codes:
        label = _label(outline, row, code)
        yield f"  {quoted(code)}:{f'  # {label}' if label else ''}"


def _alike(outline: Outline, question: Question) -> list[tuple[str, str]]:
    """The rows, and the options of multiple choices, that are most like the question."""
    likeness = {}
    for row in filter(outline.is_asked, outline.rows):
        node = outline.form.nodes[row]
        options = node.choices if isinstance(question, YesNo) else ()
        for option in options if node.control == "select" else [""]:
            theirs = [option or row, *labels_of(outline.form.nodes[row], option)]
            likeness[row, option] = max(_likeness(question, text) for text in theirs)
    best = sorted(likeness, key=likeness.__getitem__, reverse=True)[:_MOST_SUGGESTED]
    least = max([_LEAST_LIKENESS, *(likeness[each] - 0.1 for each in best)])
    return [each for each in best if likeness[each] >= least]


def _likeness(node: Question, text: str) -> float:
    theirs = _words(text)
    return max(
        max(
            SequenceMatcher(None, " ".join(ours), " ".join(theirs[:30])).ratio(),
            0.8 * len({*ours} & {*theirs}) / max(len({*ours}), 1),
        )
        for ours in map(_words, (node.name, node.label, node.ask))
    )


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def _reading(outline: Outline, answers: list[str], is_result: bool) -> list[str]:
    """The calculations that read most of the answers. A result may also be a note."""
    counts = {}
    for row, node in outline.form.nodes.items():
        if outline.is_computed(row) or (is_result and node.is_note and "relevant" in node.bind):
            is_of_kind = (node.is_note or bool(_values(outline, row))) == is_result
            counts[row] = len({*outline.behind([row])} & {*answers}), is_of_kind
    best = sorted(counts, key=counts.__getitem__, reverse=True)[:_MOST_SUGGESTED]
    return [row for row in best if counts[row][0] and (is_result or counts[row][1])]


def _values(outline: Outline, row: str) -> list[str]:
    """The texts that its calculation gives, as against those that it compares with."""
    formula = outline.rows[row].expressions.get("calculate", "")
    without_tests = re.sub(r"selected\([^()]*\)|=\s*('[^']*'|\"[^\"]*\")", "", formula)
    return list(dict.fromkeys(filter(None, xpath.texts(without_tests))))


def _described(outline: Outline, row: str, option: str = "") -> str:
    number, label = outline.rows[row].number, _label(outline, row, option)
    about = ": ".join(filter(None, [f"row {number}" if number else "", label]))
    codes = [] if option else codes_of(outline, row) or _values(outline, row)
    listed = (" = ".join(filter(None, [code, _label(outline, row, code)])) for code in codes[:12])
    parts = [
        outline.written(row),
        f" with 'ticked: {option}'" if option else "",
        " under 'shown'"
        if outline.form.nodes[row].is_note and not outline.is_computed(row)
        else "",
        f" ({about})" if about else "",
        f". Its codes: {'; '.join(listed)}" if codes else "",
    ]
    return _line("".join(parts))


def _label(outline: Outline, row: str, choice: str = "") -> str:
    labels = (
        text for text in labels_of(outline.form.nodes[row], choice) if text not in ("-", "NO_LABEL")
    )
    return _line(next(labels, ""))[:_LONGEST_LABEL]


def _line(text: str) -> str:
    """A line break in a form's text would end the comment."""
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())
