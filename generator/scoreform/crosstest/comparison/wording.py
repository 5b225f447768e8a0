"""Every text of the score's rows, in every language, against the text that was built."""

import re
import unicodedata
from collections.abc import Iterator
from decimal import Decimal
from itertools import dropwhile

from scoreform.crosstest.comparison.findings import UNDO, Pair
from scoreform.crosstest.comparison.rows import ACTIONS
from scoreform.crosstest.screens import NO_TEXT, as_read
from scoreform.engines.xform import REFERENCE, Cell, FormNode
from scoreform.program.nodes import Measurement

_FIGURE = re.compile(r"\$\{[^}]*\}|\d+(?:[.,]\d+)?|[<>]=?|[≤≥]")
_STYLED = re.compile(r"<[a-z][^<>]*>[^<]*|~~", re.IGNORECASE)
_COMMON_UNITS = (
    *("°c", "°f", "kg", "g", "lb", "lbs", "pounds", "m", "cm", "mm", "inches", "mmhg", "kpa"),
    *("g/dl", "g/l", "mg/dl", "mg/l", "mmol/l", "µmol/l", "days", "weeks", "months", "years"),
)


def compare_wording(pair: Pair) -> None:
    wording = _Wording(pair)
    # A fault in a shared list of choices is told of its first question, so the score's come first.
    for name in sorted(pair.shared, key=lambda name: name not in wording.question_of):
        for language in pair.form.languages or [""]:
            wording.compare(name, language)
    pair.found.added += _added_rows(pair)
    pair.found.changed += _under_other_titles(pair)
    if pair.form.title != pair.built.title:
        pair.found.caveats.append(f"the form's title, which is now '{pair.form.title}'")


class _Wording:
    def __init__(self, pair: Pair) -> None:
        self.pair = pair
        names = {
            localised.language: localised.form_language for localised in pair.original.localisations
        }
        self.built_language = {own: names[code] for own, code in pair.found.languages.items()}
        self.question_of = {
            field: name for name in pair.program.questions for field in pair.entering.rows(name)
        }
        self.was_built = any("__" in name for name in pair.shared)
        self.units = set(_COMMON_UNITS)
        for localised in pair.original.localisations:
            for question in localised.program.questions.values():
                if isinstance(question, Measurement):
                    units = question.unit, *map(localised.unit, question.other_units)
                    self.units.update(unit.casefold() for unit in units if unit)

    def compare(self, name: str, language: str) -> None:
        pair = self.pair
        theirs, ours = pair.form.nodes[name], pair.built.nodes[name]
        known = self.built_language.get(language)
        for cell in {**ours.texts, **theirs.texts}:
            if (cell.choice and cell.choice not in theirs.choices) or (
                ours.control and not theirs.control
            ):
                continue  # The comparison of rows tells of these.
            text = theirs.text(cell, language)
            built = ours.text(cell, known or pair.built.languages[0])
            if _is_same(text, built):
                continue
            if not built:
                pair.found.added += [] if text in NO_TEXT else [name]
            elif as_read(text) in NO_TEXT and not self._must_have(cell, language):
                pair.found.without_help.append(name)
            elif fault := self._fault(name, cell, language, text, built):
                fix = f"Restore '{' '.join(built.split())}'." if known else UNDO
                fix = "Translate it." if not known and text in NO_TEXT else fix
                cause = _cause(name, cell, text, fault)
                pair.refuse(name, cause, fix, choice=cell.choice, language=language)
            elif known and language not in pair.found.reworded.setdefault(name, []):
                pair.found.reworded[name].append(language)

    def _must_have(self, cell: Cell, language: str) -> bool:
        """A form written by hand never had a build's hints and messages, nor had a new language."""
        return cell.column == "label" or (self.was_built and language in self.built_language)

    def _fault(self, name: str, cell: Cell, language: str, text: str, built: str) -> str:
        """Why this other text cannot mean what the built one does. Empty if it may."""
        theirs = self.pair.form.nodes[name]
        if as_read(text) in NO_TEXT:
            return "is missing"
        if language in self.built_language and (
            fault := self._taken(name, cell, text, built) or self._renumbered(name, text, built)
        ):
            return fault
        if name.startswith(ACTIONS) and set(_STYLED.findall(text)) - set(_STYLED.findall(built)):
            return "has added styling that can hide the action"
        for other in theirs.choices if cell.choice else ():
            twin = theirs.text(Cell(cell.column, other), language)
            if other != cell.choice and _loosely(twin) == _loosely(text):
                return f"is also the label of '{other}'"
        return ""

    def _taken(self, name: str, cell: Cell, text: str, built: str) -> str:
        # Signs alone can tell two labels apart, as in HIV+ and HIV-, so they are dropped last.
        for reduced in _loosely, _letters:
            if not (own := reduced(text)) or own == reduced(built):
                break
            for owner, other in self._rivals(name, cell):
                if reduced(other) == own:
                    return f"belongs to {owner}"
        return ""

    def _rivals(self, name: str, cell: Cell) -> Iterator[tuple[str, str]]:
        """The built texts that would mislead in this place, each with whose it is."""
        ours = self.pair.built.nodes[name]
        question = self.question_of.get(name, name)
        for language, text in ours.texts[cell].items():
            yield f"the language {language}", text
        for other in (self.pair.built.nodes[row] for row in self.pair.shared):
            for choice in ours.choices if cell.choice else ():
                texts = other.texts.get(Cell(cell.column, choice), {}).values()
                yield from ((f"the choice '{choice}'", t) for t in texts if choice != cell.choice)
            is_alike = (other.is_note, other.is_question) == (ours.is_note, ours.is_question)
            is_another = self.question_of.get(other.name, other.name) != question
            if is_alike and is_another and not cell.choice:
                yield from ((f"'{other.name}'", t) for t in other.texts.get(cell, {}).values())

    def _renumbered(self, name: str, text: str, built: str) -> str:
        pair = self.pair
        if pair.original.release.fingerprint in built:
            return ""  # That text tells of the build, whose version and dates do change.
        theirs, ours = _figures(text), _figures(built)
        same_words = _letters(_FIGURE.sub("", text)) == _letters(_FIGURE.sub("", built))
        # Another release of scoreform may keep a value in a row of another name.
        names_known_rows = pair.built.nodes.keys() >= set(REFERENCE.findall(text))
        if same_words and names_known_rows and theirs != ours:
            return "has other numbers than the definition"
        if not isinstance(pair.program.questions.get(self.question_of.get(name, "")), Measurement):
            return ""
        limits = {f for f in _figures(pair.built.nodes[name].written("constraint")) if f in ours}
        if limits.difference(theirs) and set(theirs).difference(ours):
            return "has other limits than the definition"
        stated, right = self._units_in(text), self._units_in(built)
        return "has another unit than the definition" if stated - right and right - stated else ""

    def _units_in(self, text: str) -> set[str]:
        words = as_read(text).casefold()
        return {
            u for u in self.units if re.search(rf"(?<![^\W\d])(?<!/){re.escape(u)}(?![\w/])", words)
        }


def _cause(name: str, cell: Cell, text: str, fault: str) -> str:
    subject = f"choice '{cell.choice}' of '{name}'" if cell.choice else f"row '{name}'"
    column, shown = cell.column.replace("_", " "), " ".join(text.split())
    if as_read(text) in NO_TEXT:
        return f"The {column} of the {subject} {fault}."
    has = "is labelled" if column == "label" else f"has the {column}"
    return f"The {subject} {has} '{shown}', which {fault}."


def _is_same(text: str, built: str) -> bool:
    """Emphasis is free. A span is not, because it can recolour a result or hide a word."""
    return as_read(text) == as_read(built) and _STYLED.findall(text) == _STYLED.findall(built)


def _loosely(text: str) -> str:
    return unicodedata.normalize("NFKC", as_read(text)).casefold()


def _letters(text: str) -> str:
    """And digits, without accents."""
    apart = unicodedata.normalize("NFD", _loosely(text))
    # Outside the Latin accents a mark is often a vowel, and tells words apart.
    kept = (c for c in apart if unicodedata.category(c)[0] in "LMN")
    return re.sub("[\u0300-\u036f]", "", "".join(kept))


def _figures(text: str) -> list[Decimal | str]:
    """Its numbers, its signs of comparison and the values that it shows."""
    found = _FIGURE.findall(as_read(text).replace("≤", "<=").replace("≥", ">="))
    return [Decimal(f.replace(",", ".")) if f[0].isdigit() else f for f in found]


def _added_rows(pair: Pair) -> Iterator[str]:
    """Those that a health worker could take for the score's own advice."""
    form, built = pair.form, pair.built
    questions = set(pair.entering.every_row())
    results = (n for n in pair.shared if built.nodes[n].is_note and built.groups_around(n))
    screens = {group for n in results for group in form.groups_around(n) if group in built.nodes}
    later = set(dropwhile(lambda name: name not in questions, form.nodes))
    for name, node in form.nodes.items():
        if name in built.nodes or not node.texts:
            continue
        read = form.dependencies([name, *(n for n in _shown_by(node) if n in form.nodes)])
        if (node.is_note and name in later) or not (questions | screens).isdisjoint(read):
            yield name


def _shown_by(node: FormNode) -> list[str]:
    texts = (text for cell in node.texts.values() for text in cell.values())
    return [name for text in texts for name in REFERENCE.findall(text)]


def _under_other_titles(pair: Pair) -> Iterator[str]:
    """A screen's title may be the stem of its questions."""
    form, built = pair.form, pair.built
    questions = pair.entering.every_row()
    around_all = set.intersection(*(set(form.groups_around(name)) for name in questions))
    titled = {name for name, node in form.nodes.items() if node.texts} - around_all
    for name in questions:
        theirs, ours = (titled.intersection(each.groups_around(name)) for each in (form, built))
        if theirs != ours:
            yield name
