"""The boxes of the page for one opened score: their names, and what they hold at first.

| Name | Holds |
|---|---|
| `<key>:<n>` | The nth number of a key |
| `<key>` | A text, the `id` or the `version` |
| `<key>@<language>` | That text's translation |
| `<key>@<language>:of` | The text as it stood when the translation was typed |
| `<key>:why` | The reason for changing a key |
| `<key>:why:of` | The value that the reason went out with, in a zip |
| `<key>:sure` | A value that looks like a slip, and is confirmed |
| `confirmed` | The tokens of the texts that are confirmed as still true |
| `language:<code>`, `first` | Whether a language is ticked, and the one that the form opens in |
"""

import re
from collections.abc import Iterator, Mapping
from hashlib import sha256
from itertools import chain

from scoreform.adapting.drafting import Edit
from scoreform.definition.adaptations.applying import Adapted
from scoreform.definition.adaptations.schema import Adaptation, Change, Operation, one_line
from scoreform.definition.document import dotted
from scoreform.definition.loading import Definition
from scoreform.definition.schema import Confirmation
from scoreform.i18n.translation import Translation, available_languages
from scoreform.web.following import FOLLOW_UP, FollowUpBoxes
from scoreform.web.sentences import EditableRow, Part, Wording, in_words, sections, tidy
from scoreform.web.texts import WHO, text_sections

Typed = Mapping[str, str]
"""The text in each box, by its name. The box that was typed in last comes last."""

OWN_WORDINGS = {"title": "Title", "issued_by": "Issued by, as printed on the paper"}


def token(confirmation: Confirmation) -> str:
    """A short id for a confirmation, which changes with its text or its change."""
    return sha256(repr(confirmation.data()).encode()).hexdigest()[:16]


def key_of(box: str) -> str:
    return re.split("[:@]", box, maxsplit=1)[0]


def as_text(value: object) -> str:
    """The new value of a change, for a box to hold."""
    return "nothing" if value is None else one_line(value)


def _can_be_continued(change: Change) -> bool:
    return bool(change.set and isinstance(change.to, str)) or change.target == FOLLOW_UP


def _as_edit(change: Change) -> Edit:
    operation: Operation = "set" if change.set else "add" if change.add else "drop"
    return Edit(change.target, change.to, change.why, operation)


class _Rows:
    """All that the page can change in one score."""

    def __init__(self, definition: Definition) -> None:
        numbers = sections(definition.program)
        boxed = {text.key for row in chain(*numbers.values()) for text in row.wordings}
        self.texts = text_sections(definition, {*boxed, *OWN_WORDINGS})
        self.sections = {WHO: self.texts.pop(WHO), **numbers}
        if definition.score.laboratory:
            row = EditableRow(FOLLOW_UP, "Follow-up", follow_up=FollowUpBoxes.of(definition))
            self.sections["Who goes on the list for follow-up"] = [row]
        self.all = list(chain(*self.sections.values(), *self.texts.values()))
        self.parts = {part.key: part for row in self.all for part in row.parts}
        self.row_of = {part.key: row for row in self.all for part in row.parts}


class Boxes:
    """An adaptation that only sets single values is continued: changed in place, under its id.

    Anything else becomes the base of a new one, since an added or dropped entry shifts the keys.
    """

    def __init__(self, opened: Definition) -> None:
        self.opened = self.base = opened
        self.continued: Adaptation | None = None
        if isinstance(opened, Adapted) and all(map(_can_be_continued, opened.adaptation.changes)):
            self.base, self.continued = opened.base, opened.adaptation
        changes = self.continued.changes if self.continued else ()
        self.confirmed = self.continued.confirmed if self.continued else ()
        self.earlier = {change.target: _as_edit(change) for change in changes}

        score, rows = opened.score, _Rows(opened)
        self.sections, self.texts, self.rows = rows.sections, rows.texts, rows.all
        self.parts, self.row_of = rows.parts, rows.row_of
        self.in_any_case = {
            dotted((*decision.key, "results", name, "also_if_worse")): result.label
            for decision in opened.program.decisions.values()
            for name, result in decision.results.items()
            if result.also_if_worse
        }
        """Each can be turned off when a change puts it in doubt."""
        self.own = [
            Wording(key, say, getattr(score, key) or "", key) for key, say in OWN_WORDINGS.items()
        ]
        self.wordings = {w.key: w for w in chain(*(row.wordings for row in self.rows), self.own)}
        self.key_at = {wording.place: key for key, wording in self.wordings.items()}

        self._base_rows = rows if self.base is opened else _Rows(self.base)
        self.base_values = {key: part.value for key, part in self._base_rows.parts.items()}
        self.base_values |= {key: getattr(self.base.score, key) or "" for key in OWN_WORDINGS}

        self._listed = score.languages or (score.language,)
        ready = available_languages(self.base)
        ready |= {} if self.base is opened else available_languages(opened)
        self.languages = {code: ready.get(code, code) for code in (*self._listed, *ready)}
        self.initial = dict(self._initial())
        self._base_translations = dict(self._translations(self.base))

    def _initial(self) -> Iterator[tuple[str, str]]:
        score = self.opened.score
        yield "id", score.id if self.continued else f"{score.id[:44].rstrip('-_')}-local"
        yield "version", score.version if self.continued else "1"
        yield "confirmed", " ".join(sorted(map(token, self.confirmed)))
        yield from ((key, "yes") for key in self.in_any_case)
        yield "first", self._listed[0]
        yield from ((f"language:{c}", "yes" * (c in self._listed)) for c in self.languages)
        for part in (*self.parts.values(), *self.own):
            yield from part.initial.items()
        for key, part in self.parts.items():
            earlier = self.earlier.get(key)
            yield f"{key}:why", earlier.why if earlier else ""
            yield f"{key}:why:of", as_text(part.value) if earlier else ""
            yield f"{key}:sure", ""
        yield from self._translations(self.opened)

    def _translations(self, definition: Definition) -> Iterator[tuple[str, str]]:
        for code in self.languages.keys() - {definition.score.language}:
            renderings = Translation(definition, code).renderings
            known = {r.text.place: r for r in renderings if not r.text.is_fixed}
            for key, wording in self.wordings.items():
                found = known.get(wording.place)
                is_old = found and found.state in ("outdated", "fuzzy")
                if not key.startswith("notes"):
                    yield f"{key}@{code}", found.translation if found else ""
                    source = found.message.source if is_old and found and found.message else None
                    yield f"{key}@{code}:of", source or wording.value

    def merged(self, before: Typed, sent: Typed) -> Typed:
        new = {name: text for name, text in sent.items() if before.get(name, text) != text}
        implied = {}
        for name, text in new.items():
            if f"{name}:of" in before:
                implied[f"{name}:of"] = {**before, **new}[key_of(name)] if "@" in name else ""
            elif name in self.wordings and tidy(text) == self.base_values.get(name):
                implied |= self._translated_as_in_base(name, before)
        new |= {name: text for name, text in implied.items() if name not in sent}
        return {name: text for name, text in before.items() if name not in new} | new

    def _translated_as_in_base(self, key: str, typed: Typed) -> Iterator[tuple[str, str]]:
        """A text that gets the base's words back gets its translations back too."""
        for name in (f"{key}@{code}" for code in self.languages):
            if self._base_translations.get(name) and typed[name] == self.initial[name]:
                yield name, self._base_translations[name]
                yield f"{name}:of", str(self.base_values[key])

    def touched(self, typed: Typed) -> dict[str, str]:
        """The boxes that differ from what they held at first."""
        return {n: text for n, text in typed.items() if text != self.initial.get(n, text)}

    def row_at(self, place: str) -> EditableRow | None:
        """The row of a key, or of a box."""
        if row := self.row_of.get(key_of(place)):
            return row
        within = f"{place}."
        return next((r for r in self.rows if within.startswith((f"{r.key}.", f"{r.key}:"))), None)

    def undoing(self, key: str) -> Typed:
        """What the boxes of a key held at first."""
        return {name: text for name, text in self.initial.items() if key_of(name) == key}

    def is_touched(self, part: Part, typed: Typed) -> bool:
        return any(tidy(typed[name]) != tidy(text) for name, text in part.initial.items())

    def chosen_languages(self, typed: Typed) -> list[str]:
        ordered = dict.fromkeys([typed["first"], *self.languages])
        return [code for code in ordered if code in self.languages and typed[f"language:{code}"]]

    def is_reworded(self, key: str, typed: Typed) -> bool:
        return tidy(typed[key]) not in ("", self.base_values.get(key))

    def confirming(self, confirmation: Confirmation, typed: Typed) -> str:
        """What the box `confirmed` holds once this is put in, or taken out."""
        return " ".join(sorted(set(typed["confirmed"].split()) ^ {token(confirmation)}))

    def is_outdated(self, key: str, code: str, typed: Typed) -> bool:
        name = f"{key}@{code}"
        return bool(tidy(typed[name])) and tidy(typed[f"{name}:of"]) != tidy(typed[key])

    def original(self, part: Part) -> Typed:
        """What its boxes hold in the base. Nothing if the base has other boxes there."""
        found = self._base_rows.parts.get(part.key)
        return found.initial if found and found.initial.keys() == part.initial.keys() else {}

    def was(self, key: str) -> str:
        """The base's words for a key."""
        match part := self._base_rows.parts.get(key):
            case Wording():
                return part.value
            case FollowUpBoxes():
                return ", ".join(part.results[r] for r in part.ticked(part.initial)) or "Nobody"
        lines = self._base_rows.row_of[key].lines if part else ()
        return next((in_words(line) for line in lines if part in line), "")
