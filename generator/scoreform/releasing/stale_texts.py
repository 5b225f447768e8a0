"""Texts that an adaptation may have left untrue, and that someone must reword or confirm."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import pairwise, takewhile

from scoreform.definition.adaptations.alterations import (
    Alteration,
    alterations,
    reordering,
    values_in,
)
from scoreform.definition.adaptations.applying import lineage
from scoreform.definition.adaptations.number_words import Unit
from scoreform.definition.adaptations.quantities import (
    PERCENT,
    POINTS,
    Quantity,
    knows_numbers_of,
    quantities_in,
    unit_named,
    units_in,
)
from scoreform.definition.adaptations.schema import parse_key, split_key
from scoreform.definition.adaptations.units import unit_changes
from scoreform.definition.declarations import scoring_key
from scoreform.definition.document import dotted
from scoreform.definition.loading import Definition
from scoreform.definition.scalars import Prose
from scoreform.definition.schema import Confirmation, Results, Score
from scoreform.expressions.nodes import (
    PROBABILITY,
    TOTAL,
    Constant,
    Expression,
    names,
    operands,
    to_text,
)
from scoreform.expressions.numbers import Span
from scoreform.i18n.translation import Translation
from scoreform.program.nodes import PLACEHOLDER, Item, Key, Measurement, Sum
from scoreform.releasing.conversions import defined_formula, worked
from scoreform.system.errors import Problem

_WORDINGS = ("ask", "label", "hint", "if_no")
_RESTATED_BY = {"if": "say", "from": "say", "require": "message", "ask": "if_no"}
"""For a key, the text beside it that says the same in other words."""
_CONDITIONS = ("if", "ask_if", "applies_if", "formula", "require")
_REMEDIES = {
    "also_if_worse": "Drop {}, unless every more severe result calls for this action too.",
    "other_units": "Check that value by hand, and correct {} if it is wrong.",
}
NOT_IN_ANY_CASE = "This action is not right for every more severe result."
"""The reason for dropping `also_if_worse`, when someone says that it is no longer true."""
_REWORD = "Reword it, with a change that sets {}."


@dataclass(frozen=True)
class Suspect:
    confirmation: Confirmation
    """What an adaptation must hold, for the text to stay as it is."""
    language: str
    reason: str
    is_confirmed: bool

    def __str__(self) -> str:
        says, change = self.confirmation.says, self.confirmation.change_in_words
        return f"'{says}' {self.reason}, and may no longer be true: {change}."

    @property
    def is_of_wording(self) -> bool:
        return self.confirmation.text.rpartition(".")[2] not in _REMEDIES

    @property
    def is_of_action_in_any_case(self) -> bool:
        return self.confirmation.text.endswith(".also_if_worse")

    def problem(self, definition: Definition) -> Problem:
        place = self.confirmation.text
        if self.language == definition.score.language:
            remedy = _REMEDIES.get(place.rpartition(".")[2], _REWORD)
            cause, fix = str(self), remedy.format(place)
        else:
            cause, fix = f"In '{self.language}': {self}", "Correct the translation."
        fix += f" If it is still true, {self.confirmation.how_to_add}"
        return Problem(cause, fix, definition.document.file, place=place)


def suspects(definition: Definition, languages: Sequence[str]) -> list[Suspect]:
    """The texts that any adaptation put in doubt, in the score's own language and in these."""
    chain, score = lineage(definition), definition.score
    if len(chain) == 1:
        return []
    translations = {
        language: {
            rendering.text.place: rendering.translation
            for rendering in Translation(definition, language).renderings
            if rendering.state == "translated" and not rendering.text.is_fixed
        }
        for language in languages
    }
    confirmed = set(map(_meaning, score.confirmed))
    found: list[Suspect] = []
    for step, (base, adapted) in enumerate(pairwise(chain), 1):
        asked = [
            (unit.confirmation, score.language, "stands over numbers that did not change with it")
            for unit in unit_changes([each.score for each in chain[:step]], adapted.score)
        ]
        made = _Step(base, adapted)
        asked += made.doubts(definition, translations)
        claims = (*made.actions_in_any_case(score), *made.conversions(score))
        asked += ((confirmation, score.language, reason) for confirmation, reason in claims)
        found += (Suspect(*doubt, _meaning(doubt[0]) in confirmed) for doubt in asked)
    return found


def _identity(place: str, text: str) -> tuple[str, str]:
    """What identifies a text. A note's number is left out, as dropping another shifts it."""
    return "notes" if place.startswith("notes.") else place, text


def _meaning(confirmation: Confirmation) -> tuple[object, ...]:
    text = _identity(confirmation.text, confirmation.says)
    return text, confirmation.change, confirmation.was, confirmation.to


def _is_within(key: Key, outer: Key) -> bool:
    return key[: len(outer)] == outer


@dataclass(frozen=True)
class _Change:
    """An alteration, with the numbers that it touches and the texts that belong to them."""

    alteration: Alteration
    lost: tuple[Quantity, ...]
    gained: tuple[Quantity, ...]
    is_of_text: bool
    close: frozenset[Key]
    """Texts that say the same thing in other words. They are always asked about."""
    near: frozenset[Key]
    """Entries whose texts are asked about if they may hold any number."""
    is_of_amounts: bool = False
    """Its numbers are a table's values, such as doses, which no age or duration repeats."""

    @property
    def is_of_durations(self) -> bool:
        return all(old.unit in map(unit_named, ("hours", "days", "weeks")) for old in self.lost)

    def repeats(self, other: "_Change") -> bool:
        """Whether it drops a number that the other drops, and brings in none of its own."""
        is_followed = all(any(map(new.may_be, other.gained)) for new in self.gained)
        return is_followed and other.is_contradicted_by(self.lost)

    def is_contradicted_by(self, stated: Sequence[Quantity]) -> bool:
        return any(old.may_be(number) for old in self.lost for number in stated)


@dataclass(frozen=True)
class _Step:
    base: Definition
    adapted: Definition

    def doubts(
        self, last: Definition, translations: Mapping[str, Mapping[str, str]]
    ) -> Iterator[tuple[Confirmation, str, str]]:
        """Each text in doubt: the confirmation that would settle it, its language and why."""
        earlier, own = (
            {_identity(*text) for text in each.texts.items()} for each in (self.base, self.adapted)
        )
        final = last.score
        for place, source in last.texts.items():
            is_shown = not (place.startswith("accuracy") and final.standing.is_adapted)
            if not is_shown or _identity(place, source) not in own:
                continue
            is_reworded = _identity(place, source) not in earlier
            versions = {final.language: source}
            versions |= {
                code: texts[place] for code, texts in translations.items() if place in texts
            }
            for language, says in versions.items():
                asked: list[_Change] = []
                for change in self.changes:
                    # Rewording one text for a new number is no further change to ask about.
                    if change.is_of_text and any(map(change.repeats, asked)):
                        continue
                    if reason := self._reason(change, place, source, language, says, is_reworded):
                        asked.append(change)
                        yield change.alteration.confirming(place, says), language, reason

    def actions_in_any_case(self, final: Score) -> Iterator[tuple[Confirmation, str]]:
        """`also_if_worse` was said of one action, and of the actions of the results above it."""
        scorings = [score.scorings for score in (self.base.score, self.adapted.score, final)]
        for name in final.scorings:
            if all(name in each for each in scorings):
                results = (each[name].results for each in scorings)
                yield from self._in_any_case((*scoring_key(name), "results"), *results)

    def _in_any_case(
        self, key: Key, before: Results, after: Results, final: Results
    ) -> Iterator[tuple[Confirmation, str]]:
        for name, result in final.items():
            if not all(name in r and r[name].also_if_worse for r in (before, after, final)):
                continue
            if result.action != after[name].action:
                continue  # A later adaptation rewords it, and is asked.
            was_worse, worse = (set(takewhile(name.__ne__, results)) for results in (before, after))
            keys: set[Key] = {(*key, each, "action") for each in (name, *worse)}
            keys |= {(*key, each) for each in worse}
            made = [c.alteration for c in self.changes if c.alteration.key in keys]
            if (worse - was_worse) & before.keys():
                made += (a for a in reordering(self.base.score, self.adapted.score) if a.key == key)
            for alteration in made if worse else ():
                yield (
                    alteration.confirming(
                        dotted((*key, name, "also_if_worse")), result.action or ""
                    ),
                    "is done 'in any case' for someone who may have a more severe result",
                )

    def conversions(self, final: Score) -> Iterator[tuple[Confirmation, str]]:
        """The new and changed conversions that scoreform cannot check."""
        kept = dict(values_in(final))
        for key, formula in self._values[1].items():
            if key[2:3] != ("other_units",) or kept.get(key) != formula:
                continue
            question, unit = self.adapted.program.nodes[str(key[1])], str(key[3])
            assert isinstance(question, Measurement)
            for alteration in (change.alteration for change in self.changes):
                if _is_within(key, alteration.new_key) and not defined_formula(question, unit):
                    says = f"{unit}: {to_text(question.other_units[unit])}"
                    reason = worked(question, unit, Decimal(10))
                    yield alteration.confirming(dotted(key[:3]), says), reason

    def _reason(
        self, change: _Change, place: str, source: str, language: str, says: str, is_reworded: bool
    ) -> str | None:
        key, own_language = parse_key(place), self.base.score.language
        stated = quantities_in(says, language)
        states_new = any(new.may_be(number) for new in change.gained for number in stated)
        if language != own_language:
            stated = _beyond(stated, quantities_in(source, own_language, with_references=True))
        if change.is_of_amounts:
            stated = tuple(q for q in stated if not (q.unit and q.unit.measures == "time"))
        is_itself = language == own_language and key == change.alteration.new_key
        # A bare 2 in a note is not the two weeks of a question, but a bare 10 may be its age.
        needs_unit = change.is_of_text and knows_numbers_of(language) and change.is_of_durations
        comparable = [number for number in stated if number.unit or not needs_unit]
        # The 12 of "aged 12" is not 12%, though 0.4 may be 40%.
        if change.is_of_text and all(old.unit != PERCENT and old.value >= 1 for old in change.lost):
            comparable = [number for number in comparable if number.unit != PERCENT]
        if is_itself and self._names_another_unit(key, says):
            return "names another unit than the numbers are in"
        if change.is_contradicted_by(comparable) and not (
            is_reworded and (states_new or is_itself)
        ):
            return "states the old number"
        if is_reworded:
            is_astray = language == own_language and not states_new
            is_astray = is_astray and self._brings_another_number(change, place, stated)
            return "states neither the old number nor the new one" if is_astray else None
        is_marked = any(
            _is_within(change.alteration.key, on) or _is_within(on, change.alteration.key)
            for on in self.marks.get(_identity(place, source), ())
        )
        if language == own_language and is_marked:
            return "depends on what was changed"
        belongs = key in change.close or any(_is_within(key, entry) for entry in change.near)
        is_close = language == own_language and key in change.close
        may_hold_number = stated or not knows_numbers_of(language)
        is_unit = key[2:] == ("unit",)
        if is_close or (belongs and may_hold_number and not is_unit):
            return "belongs to what was changed"
        return None

    def _brings_another_number(
        self, change: _Change, place: str, stated: Sequence[Quantity]
    ) -> bool:
        """Whether a text on a changed number now has one that no change to the logic explains."""
        key = parse_key(place)
        earlier = quantities_in(self.base.texts.get(place, ""), self.base.score.language)
        if change.is_of_text or not change.gained:
            return False
        known = [*earlier, *(new for c in self.changes if not c.is_of_text for new in c.gained)]
        is_on_it = key in change.close or change.is_contradicted_by(earlier)
        return is_on_it and not all(any(map(number.may_be, known)) for number in stated)

    def _names_another_unit(self, key: Key, says: str) -> bool:
        """Whether a text of a measurement, or of its item, brings in a unit that is not its own."""
        outer, inner = split_key(key)
        if inner[0] not in ("questions", "calculated", "points") or key[-1] not in _WORDINGS:
            return False
        program, language = self.adapted.program, self.base.score.language
        item = next(
            (item for item in program.items.values() if item.key == outer + inner[:2]), None
        )
        read = item.reads if item else (str(key[1]),)
        measured = [n for n in read if self._is_measured(n) or program.nodes[n].unit]
        earlier = [key, *(("questions", n, text) for n in measured for text in _WORDINGS)]
        own = units_in(" ".join(str(self._values[0].get(k, "")) for k in earlier), language)
        kinds = {unit.measures for unit in own}
        if declared := set(filter(None, (_unit_of(self.adapted, n) for n in measured))):
            kinds |= {unit.measures for unit in declared}
            own = declared | units_in(str(self._values[0].get(key, "")), language)
        # "Weight in the last 2 weeks" does not ask for a weight in weeks.
        return bool(measured) and any(
            unit.measures in kinds or unit.measures not in ("time", "share", "points")
            for unit in units_in(says, language) - own
        )

    @cached_property
    def marks(self) -> dict[tuple[str, str], list[Key]]:
        """A text that had to be confirmed for a key depends on that key from then on."""
        score, texts = self.base.score, self.base.texts
        pairs = [(p, texts[p], key) for p, keys in score.depends_on.items() for key in keys]
        # The rules may have been numbered anew since.
        pairs += (
            (c.text, c.says, re.sub(r"\b(rules|rows)\.\d.*", r"\1", c.change))
            for c in score.confirmed
            if not c.is_of_unit
        )
        marks: dict[tuple[str, str], list[Key]] = {}
        for place, text, key in pairs:
            marks.setdefault(_identity(place, text), []).append(parse_key(key))
        return marks

    @cached_property
    def changes(self) -> list[_Change]:
        """The adaptation's changes, with those to the logic first."""
        found = map(self._change, alterations(self.base.score, self.adapted.score))
        return sorted(found, key=lambda change: change.is_of_text)

    @cached_property
    def _values(self) -> tuple[dict[Key, object], dict[Key, object]]:
        return dict(values_in(self.base.score)), dict(values_in(self.adapted.score))

    def _change(self, alteration: Alteration) -> _Change:
        key, new_key, was, to = alteration
        if key[0] == "tables" and key[2:3] == ("rows",):
            return self._change_of_rows(alteration)
        before, after = self._values
        depth = len(split_key(new_key)[0]) + 2
        is_of_text = isinstance(before.get(key) or after.get(new_key), Prose)
        old = {k: v for k, v in before.items() if was and _is_within(k, key)}
        new = {k: v for k, v in after.items() if to and _is_within(k, new_key)}
        if not (to or is_of_text):
            # Of what is left out, only the thresholds matter. They may have moved within the entry.
            old = {k: v for k, v in old.items() if k[-1] in (*_CONDITIONS, "from")}
            new = {
                k: v
                for k, v in after.items()
                if k[:depth] == new_key[:depth] and k[-1] in ("if", "from")
            }
        olds, news = _numbers(self.base, old), _numbers(self.adapted, new)
        lost, gained = _lacking(olds, news), _lacking(news, olds)
        close, near = set[Key](), set[Key]()
        is_unread = is_of_text and not knows_numbers_of(self.base.score.language)
        if key[2:] == ("unit",) or (key[0] == "tables" and key[4:] == ("unit",)):
            lost = gained = ()
            close = self._stating_unit(key[:-1], was, to)
        elif lost or is_unread or (gained and (was or is_of_text)):
            close, near = self._belonging(key, is_of_text)
            expressions = (value for value in old.values() if isinstance(value, Expression))
            near |= {("questions", name) for name in names(*expressions) if self._is_measured(name)}
        if key[0] in ("calculated", "settings") and key[1:] and not is_of_text and (lost or gained):
            near |= self._quoting(key[:2])
        close |= self._restating(alteration)
        return _Change(alteration, lost, gained, is_of_text, frozenset(close), frozenset(near))

    def _change_of_rows(self, alteration: Alteration) -> _Change:
        """The actions that give a table's values belong to a change in its rows."""
        key, new_key, was, to = alteration
        name, cells = str(key[1]), list[set[tuple[str, str]]]()
        for each, outer, is_there in (self.base, key, was), (self.adapted, new_key, to):
            values = values_in(each.score.tables[name].rows if is_there else (), key[:3])
            cells.append({(str(k[-1]), str(text)) for k, text in values if _is_within(k, outer)})
        by = self.base.score.tables[name].by
        units = {
            column: _unit_of(self.base, column if column in by else f"{name}.{column}")
            for column, _ in cells[0] | cells[1]
        }
        olds, news = (
            {Quantity(q.value, units[c]) for c, text in own for q in quantities_in(text, "")}
            for own in (cells[0] - cells[1], cells[1] - cells[0])
        )
        if key[4:]:  # Of a band, one end may have stayed.
            olds, news = olds - news, news - olds
        changed = {column for column, _ in cells[0] ^ cells[1]}
        is_of_amounts = changed.isdisjoint(by) and not any(
            (unit := units[column]) and unit.measures == "time" for column in changed
        )
        near = frozenset(self._quoting(key[:2]))
        return _Change(alteration, (*olds,), (*news,), False, frozenset(), near, is_of_amounts)

    def _quoting(self, entry: Key) -> set[Key]:
        """The texts that give a value which rests on this entry."""
        program = self.adapted.program
        return {
            key
            for key, text in self._values[1].items()
            if isinstance(text, Prose)
            for name in program.dependencies(program.nodes.keys() & PLACEHOLDER.findall(text))
            if program.nodes[name].key == entry
        }

    def _restating(self, alteration: Alteration) -> set[Key]:
        """A `say` that takes every changed number from its condition follows it by itself."""
        *outer, last = alteration.new_key
        key = (*outer, _RESTATED_BY.get(str(last), ""))
        if not isinstance(text := self._values[1].get(key), Prose):
            return set()
        was, to = (
            re.sub(r"\b\d[\d.]*", "", each or "") for each in (alteration.was, alteration.to)
        )
        return set() if was == to and PLACEHOLDER.search(text) else {key}

    def _is_measured(self, name: str) -> bool:
        return hasattr(self.base.score.questions.get(name), "range")

    def _stating_unit(self, entry: Key, was: str | None, to: str | None) -> set[Key]:
        is_same = unit_named(was) and unit_named(was) == unit_named(to)
        own = [*((*entry, text) for text in _WORDINGS), *self._quoting(entry[:2])]
        texts = own if was and not is_same else []
        return {key for key in texts if str(was) in str(self._values[1].get(key, ""))}

    def _belonging(self, key: Key, is_of_text: bool) -> tuple[set[Key], set[Key]]:
        outer, key = split_key(key)
        score, entry = self.adapted.score, outer + key[:2]
        if key[0] == "applies_if" and outer:
            return set(), {(*outer, "if_not_applicable"), (*outer, "title")}
        if key[0] == "applies_if":
            return {("use_for",)}, {("not_for",), ("if_not_applicable",)}
        if key[0] == "rules":
            return set(), set() if outer else {("use_for",), ("not_for",)}
        if key[0] == "settings":
            conditions = self.adapted.program.conditions()
            readers = (
                place[: len(split_key(place)[0]) + 2]
                for place, condition in conditions
                if key[1] in names(condition)
            )
            found = [self._belonging((*reader, "if"), is_of_text) for reader in readers]
            return {k for close, _ in found for k in close}, {entry}.union(*(n for _, n in found))
        if key[0] not in ("questions", "points", "calculated"):
            return set(), set()
        entries, near = {entry}, {entry}
        if is_of_text:  # An item's label stands for its question on paper.
            for item in self.adapted.program.items.values():
                read = item.reads
                linked = {item.key, *(("questions", question) for question in read)}
                if entry in linked:
                    (entries if len(read) == 1 else near).update(linked)
            screens = score.screens.items()
            near |= {
                ("screens", n)
                for n, s in screens
                if entry in [("questions", q) for q in s.questions]
            }
        # New points or a new range leave the meaning as it was, so a plain label still holds.
        is_meaning = is_of_text or (key[0] != "questions" and key[-1] in _CONDITIONS)
        texts = _WORDINGS if is_meaning else ("hint",)
        return {(*each, text) for each in entries for text in texts}, near | entries


def _beyond(translated: Sequence[Quantity], source: Sequence[Quantity]) -> tuple[Quantity, ...]:
    """The numbers that a translation adds. The others are judged where the source has them."""
    extra = Counter(q.value for q in translated) - Counter(q.value for q in source)
    return tuple(quantity for quantity in translated if quantity.value in extra)


_Stated = tuple[Quantity, object]
"""A number, and for a threshold what it is compared with, and how."""


def _lacking(these: Sequence[_Stated], those: Sequence[_Stated]) -> tuple[Quantity, ...]:
    left = list(those)
    lacking = []
    for number, role in these:
        if same := [other for other in left if other[1] == role and other[0].may_be(number)]:
            left.remove(same[0])
        else:
            lacking.append(number)
    return tuple(lacking)


def _numbers(definition: Definition, values: Mapping[Key, object]) -> list[_Stated]:
    score, found = definition.score, list[_Stated]()
    for whole, value in values.items():
        _, key = split_key(whole)
        is_points = key[0] == "points" and key[-1] != "if"
        unit = POINTS if is_points else _unit_of(definition, str(key[1])) if key[1:] else None
        if isinstance(value, Prose):
            found += ((number, None) for number in quantities_in(value, score.language))
        elif isinstance(value, Decimal) and key[-1] == "from":
            found.append((Quantity(value, POINTS), (TOTAL, ">=")))
        elif isinstance(value, Decimal | Constant):
            number = value.value if isinstance(value, Constant) else value
            is_share = key[-1] == "test_anyway"
            found.append((_quantity(abs(number), PERCENT if is_share else unit), number < 0))
        elif isinstance(value, Span):
            found += ((Quantity(abs(end), unit), side) for side, end in enumerate(value))
        elif isinstance(value, Expression):
            found += _in_expression(definition, value)
        elif key[-1] in ("if_unknown", "if_not_asked"):
            found += (
                (Quantity(q.value, q.unit or unit), None) for q in quantities_in(str(value), "")
            )
    return found


def _in_expression(definition: Definition, expression: Expression) -> Iterator[_Stated]:
    if threshold := definition.program.threshold(expression):
        name, operator, value = threshold
        node = definition.program.nodes.get(name)  # None for a classification's own `total`.
        unit = _unit_of(definition, name) if node else POINTS
        is_share = node.percent if node else name == PROBABILITY
        yield (
            _quantity(abs(value), PERCENT) if is_share else Quantity(abs(value), unit),
            (name, operator),
        )
    elif isinstance(expression, Constant):
        yield Quantity(abs(expression.value)), None
    else:
        for operand in operands(expression):
            yield from _in_expression(definition, operand)


def _quantity(value: Decimal, unit: Unit | None) -> Quantity:
    """The logic holds a share as a number from 0 to 1."""
    return Quantity(value * 100 if unit == PERCENT else value, unit)


def _unit_of(definition: Definition, name: str) -> Unit | None:
    node = definition.program.nodes.get(name)
    return POINTS if isinstance(node, Sum | Item) else unit_named(node.unit if node else None)
