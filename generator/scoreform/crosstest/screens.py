"""The result screen as an engine shows it, against what it must say."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal

from scoreform.crosstest.expectation import Expectation, State
from scoreform.crosstest.session import FieldMismatch, FormSession
from scoreform.engines.protocol import reading
from scoreform.engines.xform import REFERENCE, Cell
from scoreform.expressions.numbers import plain
from scoreform.i18n.words import Words
from scoreform.logic.result_view import action_names_the_needed, is_visit
from scoreform.program.advice import Advice
from scoreform.program.nodes import NOT_APPLICABLE, UNDECIDED
from scoreform.program.program import Program
from scoreform.reference.evaluator import Outcome
from scoreform.reference.explain import advice_given, earning, verdict_line, worded
from scoreform.targets.xlsform.labels import LOOKALIKES, SHAPES, UNDECIDED_SHAPE

NO_TEXT = ("", "-")
"""pyxform puts a dash where a translation is missing."""


_UNREAD = str.maketrans(
    dict.fromkeys(
        [*"\\*_#\u200b\u200f`'‘’\"“”", *SHAPES.values(), UNDECIDED_SHAPE, *LOOKALIKES.values()]
    )
)


def as_read(text: str) -> str:
    """Without Markdown, what keeps text from being taken for it, or a result's shape."""
    return " ".join(re.sub(r"</?span[^>]*>", "", text).translate(_UNREAD).split())


def at_a_glance(program: Program, expected: State) -> State:
    """What is left of it until the details are asked for."""
    folded = ("earned__", "open__", "maybe__", *["needed__"] * action_names_the_needed(program))
    return {row: not row.startswith(folded) and value for row, value in expected.items()}


def misread(
    session: FormSession, language: str, outcome: Outcome, expected: State
) -> Iterator[FieldMismatch]:
    """The notes now on the screen that do not say what they must."""
    job = session.job
    localised = job.localised_in(language)
    for name, node in job.form.nodes.items():
        if not (node.is_note and expected.get(name) is True):
            continue
        text = as_read(session.record.label(name, language or None))
        if localised and (advice := _advice(name, Words(localised), session.expectation, outcome)):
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


def _advice(note: str, words: Words, expectation: Expectation, outcome: Outcome) -> str | None:
    """The whole of a note that gives an action or a result, from the program alone."""
    decisions, say = words.program.decisions, words.localised.say
    if advice := expectation.advice.get(note):
        if not expectation.entering.is_first_layout:
            return _action(advice, words, expectation.program, outcome)
        label = words.result(advice.decision, advice.result)
        verdict = "" if advice.in_any_case else say("form.result_is", result=label)
        return f"{worded(words, advice, outcome)} {verdict}"
    if items := expectation.sources.get(note):
        return _listed("form.sources", map(words.earned, earning(items, outcome)), words)
    for name, decision in decisions.items():
        for result in (*decision.results, UNDECIDED, NOT_APPLICABLE):
            if note == f"maybe__{decision.prefix}{result}":
                return say("form.maybe", result=words.result(name, result))
            if note == f"verdict__{decision.prefix}{result}":
                return verdict_line(words, decision, result)
    return None


def _action(advice: Advice, words: Words, program: Program, outcome: Outcome) -> str:
    """With its number in the list, and what an undecided result needs."""
    text = worded(words, advice, outcome)
    needed = outcome.verdicts[advice.decision].needed
    if advice.result == UNDECIDED and needed and action_names_the_needed(program):
        text = f"{_listed('form.needed', map(words.name, needed), words)} – {text}"
    given = advice_given(program, outcome.verdicts)
    return f"{given.index(advice) + 1}. {text}" if given[1:] or is_visit(program) else text


def _listed(phrase: str, names: Iterable[str], words: Words) -> str:
    return words.localised.say(phrase, name=f" {' + '.join(names)} ")


def _figures(note: str, expected: State) -> list[str]:
    """The numbers that a note is there to show, whichever fields its label names."""
    kind, _, name = note.partition("__")
    if kind == "age":
        name = f"worked_out__{name}"
    elif kind not in ("note", "show", "earned"):
        return []
    base = f"points_{name.replace('__', '_')}" if kind == "earned" else name.removesuffix("_range")
    ends = [base] if kind == "earned" or base == name else [f"{base}_min", f"{base}_max"]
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
