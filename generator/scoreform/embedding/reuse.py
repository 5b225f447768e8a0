"""Reading a mapping file, and checking it against the host."""

import re
from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal

from scoreform.crosstest.formulas import Branch, is_number
from scoreform.crosstest.labels import labels_of
from scoreform.definition.document import Document
from scoreform.embedding.entries import Entry, Reuse, Value, as_value, boxes_of, words_of
from scoreform.embedding.host import Host
from scoreform.embedding.host_fields import HostField
from scoreform.expressions.nodes import (
    And,
    Arithmetic,
    Comparison,
    Constant,
    Expression,
    Is,
    Not,
    Or,
    Variable,
    operands,
    to_text,
)
from scoreform.expressions.types import UNKNOWN, YES_NO
from scoreform.program import fields
from scoreform.program.answers import VISIT_DATE
from scoreform.program.nodes import Question
from scoreform.program.program import Program
from scoreform.system.errors import InvalidValueError, Problem, did_you_mean, require_not_misspelt
from scoreform.tables.mapping import BLANK_CODE, ColumnMapping, Recipe


def read_reuse(document: Document, mapping: ColumnMapping, program: Program, host: Host) -> Reuse:
    owners = {box: q for q in program.questions.values() for box in boxes_of(q)}
    recorded = [*fields.PROGRAMME_FIELDS, *program.record]
    wanted = {name for name in mapping.columns if name in owners or name in recorded}
    for name, recipe in reversed(list(mapping.columns.items())):
        wanted |= set(recipe.reads) if name in wanted else set()

    entries: dict[str, Entry] = {}
    problems: list[Problem] = []
    for name, recipe in mapping.columns.items():
        try:
            if name not in wanted:
                _require_not_worked_out(name, program)
                require_not_misspelt(name, {*owners, *recorded} - mapping.columns.keys())
                continue
            entries[name] = entry = _entry(name, recipe, entries, host, name in recorded)
            for source in entry.host_fields if name in owners or name == VISIT_DATE else ():
                host.require_asked_before(source)
            if name == VISIT_DATE or (name in owners and _is_birth_date(name, owners[name])):
                _require_date(entry)
            elif name in owners:
                _require_answers(entry, recipe, owners[name])
        except InvalidValueError as error:
            problems.append(document.problem(("columns", name), error.cause, error.fix))
            entries[name] = Entry(name)
    document.refuse_any(problems)

    questions: dict[str, dict[str, Entry]] = {}
    for name in (name for name in entries if name in owners):
        questions.setdefault(owners[name].name, {})[name] = entries[name]
    return Reuse(
        questions,
        {name: entry for name, entry in entries.items() if name in recorded},
        tuple(name for name in mapping.columns if name not in wanted),
    )


def _is_birth_date(box: str, question: Question) -> bool:
    return boxes_of(question)[box] == fields.BIRTH_DATE


def _require_not_worked_out(name: str, program: Program) -> None:
    for question in program.measurements.values():
        if name in (*fields.fields_of(question), fields.missing_field(program, question.name)):
            fix = f"Map {' or '.join(boxes_of(question))}, with 'codes' or 'cases'."
            raise InvalidValueError("The form works this field out itself.", fix)


def _entry(
    name: str, recipe: Recipe, earlier: Mapping[str, Entry], host: Host, is_text: bool = False
) -> Entry:
    """With `is_text`, codes keep their spelling, as the code of a site must."""
    if recipe.shown:
        raise InvalidValueError("'shown' describes a result, not an answer.", "Use 'from'.")
    for text in (*recipe.codes, *recipe.codes.values(), recipe.always or "", recipe.ticked or ""):
        _require_plain(text)

    def meaning(text: str) -> Value:
        return text if is_text else as_value(text.lower())

    listed = {"" if c.lower() == BLANK_CODE else c: meaning(m) for c, m in recipe.codes.items()}
    source, reads, given = None, dict[str, Entry](), None
    if recipe.always:
        given = [meaning(recipe.always)]
    elif recipe.branches:
        for read in recipe.reads:
            plain = Recipe.model_validate({"from": read})
            reads[read] = earlier.get(read) or _entry(f"field__{read}", plain, {}, host)
        given = _values_of(recipe.branches, reads)
    else:
        source = host.field(recipe.from_ or name)
        given = [*YES_NO] if recipe.ticked else _choices_of(source, is_text)
    ticked = _option(source, recipe.ticked) if source and recipe.ticked else ""

    codes: dict[Value, Value]
    if given is None:
        keeps_text = source is not None and source.is_select
        codes = {code if keeps_text else as_value(code): means for code, means in listed.items()}
    else:
        codes = _codes_among(given, listed, is_text, source)
    possible = None if given is None else frozenset(as_value(codes.get(v, v)) for v in given)
    return Entry(
        name,
        source,
        ticked,
        meaning(recipe.always or ""),
        tuple(recipe.branches),
        reads,
        codes,
        possible and possible.union([codes[""]] if "" in codes else []),
    )


def _require_plain(text: str) -> None:
    if re.search(r"['‘’]|\$\{|\s\s", text):
        cause = f"A form's expression cannot hold the code {text}."
        raise InvalidValueError(cause, "Use a code without quotation marks, ${ or double spaces.")


def _choices_of(source: HostField, is_text: bool) -> list[Value] | None:
    if source.node.control == "select" and not is_text:
        cause = f"'{source.name}' is a multiple choice."
        fix = f"Say which option counts, as in {{from: {source.name}, ticked: CODE}}."
        raise InvalidValueError(cause, fix)
    return [*source.node.choices] if source.node.choices and not is_text else None


def _option(source: HostField, ticked: str) -> str:
    if source.node.control != "select":
        raise InvalidValueError(f"'{source.name}' is not a multiple choice.", "Remove 'ticked'.")
    options = source.node.choices or [ticked]
    if not (found := _matching(ticked, [*options])):
        raise InvalidValueError(f"'{source.name}' has no option '{ticked}'.", _offer(source))
    return str(found[0])


def _matching(code: str, given: list[Value]) -> list[Value]:
    """Letter case counts only where it tells two codes apart."""
    exact = [each for each in given if each in (code, as_value(code))]
    return exact or [each for each in given if str(each).lower() == code.lower()]


def _codes_among(
    given: list[Value], listed: Mapping[str, Value], is_text: bool, source: HostField | None
) -> dict[Value, Value]:
    codes: dict[Value, Value] = {}
    for each in given if not is_text else ():
        if isinstance(each, str) and each != each.lower() and "'" not in each:
            codes[each] = each.lower()
    for code, meaning in listed.items():
        if not (found := _matching(code, given) if code else [""]):
            is_own = source and source.node.control == "select1"
            fix = _offer(source) if source and is_own else did_you_mean(code, map(str, given))
            raise InvalidValueError(f"The code '{code}' never occurs here.", fix)
        codes |= dict.fromkeys(found, meaning)
    return codes


def _offer(source: HostField) -> str:
    def described(code: str) -> str:
        labels = labels_of(source.node, code)
        return f"{code} ({labels[0]})" if labels else code

    return f"Its codes are: {', '.join(map(described, source.node.choices[:20]))}."


def _values_of(branches: list[Branch], reads: Mapping[str, Entry]) -> list[Value] | None:
    values: list[Value | None] = []
    for test, then in branches:
        if test:
            _require_kind(test, False, reads)
        _require_kind(then, is_number(then), reads)
        values += (
            [then.value if isinstance(then, Constant) else None] if is_number(then) else YES_NO
        )
    return None if None in values else [value for value in values if value is not None]


def _require_kind(formula: Expression, as_number: bool, reads: Mapping[str, Entry]) -> None:
    """Where a name stands decides whether it is read as a number, as yes or no, or as a word."""
    match formula:
        case Variable(name) if as_number:
            _require_number(reads[name])
        case Variable(name):
            _require_words(reads[name], YES_NO, name)
        case Is(name, choice) if not as_number:
            _require_words(reads[name], [as_value(choice)], name)
        case Not() | And() | Or() | Comparison() if not as_number:
            for operand in operands(formula):
                _require_kind(operand, isinstance(formula, Comparison), reads)
        case Constant() | Arithmetic() if as_number:
            for operand in operands(formula):
                _require_kind(operand, True, reads)
        case _:
            kind = "a number" if as_number else "a condition"
            fix = "Compare a number with a threshold, or give numbers to conditions with 'cases'."
            raise InvalidValueError(f"'{to_text(formula)}' is not {kind}.", fix)


def _require_number(entry: Entry) -> None:
    source = entry.source
    if entry.possible and not any(isinstance(v, Decimal) for v in entry.possible):
        cause = f"'{source.name if source else entry.name}' gives no number."
        raise InvalidValueError(cause, "Give a number for each code with 'codes'.")
    if not source or source.type in ("int", "decimal") or source.is_select:
        return
    # Phones and browsers read a typed "1,200" differently.
    if source.type != "string" or source.node.is_question:
        cause = f"'{source.name}' is not a number in the form."
        raise InvalidValueError(cause, "Map a row of the type integer, decimal or calculate.")


def _require_words(entry: Entry, words: Collection[Value], name: str) -> None:
    source = entry.source
    if entry.possible is None:
        is_text = source is not None and source.type == "string"
        can_be = is_text or any(isinstance(w, Decimal) or w in entry.codes.values() for w in words)
    else:
        can_be = not entry.possible.isdisjoint(words)
    if not can_be:
        own = _offer(source) if source and source.node.choices else ""
        cause = f"'{name}' is never {' or '.join(map(str, words))}."
        raise InvalidValueError(cause, f"Say what its codes mean, with 'codes'. {own}".strip())


def _require_same_numbering(entry: Entry, question: Question) -> None:
    """Choices 1 to 4, taken for the answers 0 to 3, would each score one too many."""
    if not entry.source or entry.ticked:
        return
    unlisted = (as_value(code) for code in entry.source.node.choices if code not in entry.codes)
    fits = {code in words_of(question) for code in unlisted if isinstance(code, Decimal)}
    if len(fits) > 1:
        cause = f"'{entry.source.name}' is not numbered as the answers to '{question.name}' are."
        fix = f"List every code under 'codes'. {_offer(entry.source)}"
        raise InvalidValueError(cause, fix)


def _require_date(entry: Entry) -> None:
    if not entry.source or entry.source.type != "date" or entry.codes:
        fix = "Name a row of the type date or today, without 'codes'."
        raise InvalidValueError("This needs a date from the form.", fix)


def _require_answers(entry: Entry, recipe: Recipe, question: Question) -> None:
    known = [*words_of(question), UNKNOWN]
    written = recipe.codes.values() or filter(None, [recipe.always])
    for meaning in (as_value(text.lower()) for text in written):
        if meaning not in known and (question.answers or isinstance(meaning, str)):
            cause = f"'{meaning}' is not an answer to '{question.name}'."
            raise InvalidValueError(cause, did_you_mean(str(meaning), map(str, known)))
    if question.answers:
        _require_words(entry, words_of(question), recipe.from_ or entry.name)
        _require_same_numbering(entry, question)
    elif not (entry.possible and entry.possible <= set(words_of(question))):
        _require_number(entry)


def unlisted_codes(entry: Entry, question: Question) -> Iterator[str]:
    """The host's choices that are no answer to the question."""
    for code in entry.source.node.choices if entry.source and not entry.ticked else ():
        meaning = as_value(entry.codes.get(code, code))
        if meaning not in words_of(question) and (question.answers or isinstance(meaning, str)):
            yield code
