"""A worker picks a choice by its label, so a mapping must not read it as something else."""

import re
from collections.abc import Callable
from contextlib import suppress

from scoreform.engines.xform import Cell, FormNode
from scoreform.expressions.types import UNKNOWN, YES_NO
from scoreform.program.answers import answer_text, parse_answer
from scoreform.program.nodes import Measurement, Question, YesNo
from scoreform.program.program import Program
from scoreform.system.errors import InvalidValueError

_IF_MEANT = "If this is meant, give the entry another name and read it in a 'formula'."


def labels_of(node: FormNode, choice: str = "") -> list[str]:
    """In each language."""
    return list(node.texts.get(Cell("label", choice), {}).values())


def answer_in(question: Question, text: str) -> str | None:
    """None if the text is no answer to the question."""
    with suppress(InvalidValueError):
        return UNKNOWN if text.lower() == UNKNOWN else answer_text(parse_answer(question, text))
    return None


def require_right_labels(
    program: Program,
    question: Question,
    node: FormNode,
    meaning: Callable[[str], str],
    *,
    ticked: str,
    is_formula: bool,
) -> None:
    """`meaning` gives the answer that the mapping takes from each of the row's codes."""
    if isinstance(question, Measurement) or (node.control == "select" and not ticked):
        return
    if ticked:
        _require_right_option(program, question, node, ticked)
    for code in [ticked] if ticked else node.choices:
        try:
            meant = answer_in(question, meaning(code))
        except InvalidValueError:  # A formula cannot read this code.
            continue
        for label in labels_of(node, code) if meant else ():
            said = None if label.isdigit() or len(label) == 1 else answer_in(question, label)
            # A formula may turn "Able to drink" into "Unable to drink".
            if said and said != meant and not (is_formula and said in YES_NO):
                cause = f"The code '{code}' of '{node.name}' is labelled '{label}', but is read as"
                fix = "Correct the label, or say what the code means under 'codes' in a mapping."
                raise InvalidValueError(
                    f"{cause} '{meant}'.", f"{fix} {_IF_MEANT * (said in YES_NO)}".strip()
                )


def _require_right_option(
    program: Program, question: Question, node: FormNode, ticked: str
) -> None:
    labels = labels_of(node, ticked)
    name = set(_words(question.name))
    if any(_names(label, question) or name <= set(_words(label)) for label in labels):
        return
    signs = [other for other in program.questions.values() if isinstance(other, YesNo)]
    wrong = [label for label in labels if any(_names(label, sign) for sign in signs)]
    right = [c for c in node.choices if any(_names(text, question) for text in labels_of(node, c))]
    if labels and isinstance(question, YesNo) and (wrong or right):
        cause = f"The option '{ticked}' of '{node.name}' is labelled '{(wrong or labels)[0]}'"
        fix = f"Correct the label, or write 'ticked: {right[0] if right else 'OPTION'}'."
        raise InvalidValueError(f"{cause}, but is read as '{question.name}'.", f"{fix} {_IF_MEANT}")


def _names(label: str, question: Question) -> bool:
    return _words(label) in (_words(question.name), _words(question.ask))


def _words(text: str) -> list[str]:
    return re.findall(r"[^\s_*?:.,()-]+", text.casefold())
