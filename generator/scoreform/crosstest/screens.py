"""The result screen as an engine shows it, against what it must say."""

import re
from collections.abc import Iterator
from decimal import Decimal

from scoreform.crosstest.expectation import Expectation, State
from scoreform.crosstest.session import FieldMismatch, FormSession
from scoreform.engines.protocol import reading
from scoreform.engines.xform import REFERENCE, Cell
from scoreform.expressions.numbers import plain
from scoreform.i18n.localised import LocalisedScore
from scoreform.program.nodes import NOT_APPLICABLE, UNDECIDED

NO_TEXT = ("", "-")
"""pyxform puts a dash where a translation is missing."""


def as_read(text: str) -> str:
    """Without Markdown, what keeps text from being taken for it, or a result's coloured dot."""
    return " ".join(re.sub(r"</?span[^>]*>|[\\*_#●\u200b`'‘’\"“”]", "", text).split())


def misread(session: FormSession, language: str, expected: State) -> Iterator[FieldMismatch]:
    """The notes now on the screen that do not say what they must."""
    job = session.job
    localised = job.localised_in(language)
    for name, node in job.form.nodes.items():
        if not (node.is_note and expected.get(name) is True):
            continue
        text = as_read(session.record.label(name, language or None))
        if localised and (advice := _advice(name, localised)):
            yield FieldMismatch(name, as_read(advice), text)
        elif text in NO_TEXT:
            yield FieldMismatch(name, "a text", text)
        elif lacking := [figure for figure in _figures(name, expected) if figure not in text]:
            yield FieldMismatch(name, lacking[0], text)
        # An edited form's texts have been compared with the built ones, row by row.
        elif job.as_built:
            written = node.text(Cell("label"), language)
            if not _shows(text, written, expected, session.expectation):
                yield FieldMismatch(name, as_read(_filled(written, expected)), text)


def _advice(note: str, localised: LocalisedScore) -> str | None:
    """The whole of a note that gives an action or a result, from the definition alone."""
    decision, say = localised.program.decision, localised.say
    kind, _, name = note.partition("__")
    if result := decision.results.get(name):
        return {
            "result": f"{result.action} {say('form.result_is', result=result.label)}",
            "at_least": say("form.in_any_case", action=result.action),
            "maybe": say("form.maybe", result=result.label),
        }.get(kind)
    if kind == "note" and name in (UNDECIDED, NOT_APPLICABLE):
        return f"{decision.action(name)} {say('form.result_is', result=say(f'words.{name}'))}"
    return None


def _figures(note: str, expected: State) -> list[str]:
    """The numbers that a note is there to show, whichever fields its label names."""
    kind, _, name = note.partition("__")
    if kind not in ("note", "show", "earned"):
        return []
    base = f"points_{name}" if kind == "earned" else name.removesuffix("_range")
    ends = [base] if base.endswith(name) else [f"{base}_min", f"{base}_max"]
    figures = (expected.get(f"shown__{end}", expected.get(end)) for end in ends)
    return [plain(Decimal(repr(f))) for f in figures if type(f) is float and abs(f) >= 0.001]


def _shows(text: str, written: str, expected: State, expectation: Expectation) -> bool:
    """Whether it is the written label exactly, with the evaluator's values filled in."""
    names = REFERENCE.findall(written)
    # Engines write one number in several ways, so each is read back before it is compared.
    words = as_read(REFERENCE.sub("\0", written)).split("\0")
    slots = (
        r"(-?[\d.]+(?:[eE]-?\d+)?)" if type(expected.get(n)) is float else "(.*)" for n in names
    )
    pattern = "".join(re.escape(part) + next(slots, "") for part in words)
    found = re.fullmatch(pattern, text)
    return found is not None and all(
        name not in expected or expectation.agree(name, expected[name], reading(value))
        for name, value in zip(names, found.groups(), strict=True)
    )


def _filled(written: str, expected: State) -> str:
    def value(reference: re.Match[str]) -> str:
        held = expected.get(reference[1], "...")
        return f"{held:.12g}" if isinstance(held, float) else str(held)

    return REFERENCE.sub(value, written)
