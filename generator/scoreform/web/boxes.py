"""The boxes of the page for one opened score: their names, and what they hold at first.

| Name | Holds |
|---|---|
| `<key>:<n>` | The nth number of a key |
| `<key>` | A text, the `id` or the `version` |
| `<key>@<language>` | That text's translation |
| `<key>@<language>:of` | The text as it stood when the translation was typed |
| `<row>:why` | A reason |
| `confirmed` | The tokens of the texts that are confirmed as still true |
| `language:<code>`, `first` | Whether a language is ticked, and the one that the form opens in |
"""

from collections.abc import Iterator, Mapping, Sequence
from hashlib import sha256
from itertools import chain

from scoreform.adapting.drafting import Edit, key_of_text
from scoreform.definition.adaptations.applying import Adapted
from scoreform.definition.adaptations.schema import Adaptation
from scoreform.definition.document import dotted
from scoreform.definition.loading import Definition
from scoreform.definition.schema import Confirmation
from scoreform.i18n.translation import Translation, available_languages
from scoreform.releasing.stale_texts import Suspect
from scoreform.web.sentences import (
    EditableRow,
    EditableValue,
    Wording,
    in_words,
    other_texts,
    sections,
)

Typed = Mapping[str, str]
"""The text in each box, by its name."""

OWN_WORDINGS = {"title": "Title", "issued_by": "Issued by, as printed on the paper"}


def tidy(text: str) -> str:
    return " ".join(text.split())


def token(confirmation: Confirmation) -> str:
    """A short id for a confirmation, which changes with its text or its change."""
    return sha256(repr(confirmation.data()).encode()).hexdigest()[:16]


def _is_within(place: str, key: str) -> bool:
    return f"{place}.".startswith((f"{key}.", f"{key}:", f"{key}@"))


class Boxes:
    """An adaptation that only sets single values is continued: changed in place, under its id.

    Anything else becomes the base of a new one, since an added or dropped entry shifts the keys.
    """

    def __init__(self, opened: Definition) -> None:
        self.opened = self.base = opened
        self.continued: Adaptation | None = None
        if isinstance(opened, Adapted) and all(
            change.set and isinstance(change.to, str) for change in opened.adaptation.changes
        ):
            self.base, self.continued = opened.base, opened.adaptation
        changes = self.continued.changes if self.continued else ()
        self.confirmed = self.continued.confirmed if self.continued else ()
        self.earlier = {c.target: Edit(c.target, c.to, c.why) for c in changes}

        score = opened.score
        self.sections = sections(opened.program)
        self.texts = other_texts(opened, chain(*self.sections.values()))
        """Shown only when a change puts them in doubt."""
        self.rows = list(chain(*self.sections.values(), self.texts))
        self.row_of = {part.key: row for row in self.rows for part in row.parts}
        self.in_any_case = {
            dotted((*decision.key, "results", name, "also_if_worse")): result.label
            for decision in opened.program.decisions.values()
            for name, result in decision.results.items()
            if result.also_if_worse
        }
        """Each can be turned off when a change puts it in doubt."""
        self.own = [
            Wording(key, say, getattr(score, key) or "") for key, say in OWN_WORDINGS.items()
        ]
        self.wordings = [*(wording for row in self.rows for wording in row.wordings), *self.own]

        base_rows = self.rows
        if self.base is not opened:
            base_rows = list(chain(*sections(self.base.program).values()))
            base_rows += other_texts(self.base, base_rows)
        self._base_rows = {row.key: row for row in base_rows}
        self.base_values = {p.key: p.value for row in self._base_rows.values() for p in row.parts}
        self.base_values |= {key: getattr(self.base.score, key) or "" for key in OWN_WORDINGS}

        self._listed = score.languages or (score.language,)
        ready = available_languages(self.base) | available_languages(opened)
        self.languages = {code: ready.get(code, code) for code in (*self._listed, *ready)}
        self.initial = dict(self._initial())

    def _initial(self) -> Iterator[tuple[str, str]]:
        score = self.opened.score
        yield "id", score.id if self.continued else f"{score.id[:44].rstrip('-_')}-local"
        yield "version", score.version if self.continued else "1"
        yield "confirmed", " ".join(sorted(map(token, self.confirmed)))
        yield from ((key, "yes") for key in self.in_any_case)
        yield "first", self._listed[0]
        texts = {wording.key: wording.value for wording in self.wordings}
        yield from texts.items()
        for code in self.languages:
            yield f"language:{code}", "yes" if code in self._listed else ""
            renderings = Translation(self.opened, code).renderings
            known = {r.text.place: r.translation for r in renderings if r.state == "translated"}
            for key, text in texts.items():
                yield f"{key}@{code}", known.get(key, "") if self.is_reworded(key, texts) else ""
                yield f"{key}@{code}:of", text
        for row in self.rows:
            yield from ((box.name, box.value) for part in row.fields for box in part.boxes)
            whys = (self.earlier[part.key].why for part in row.parts if part.key in self.earlier)
            yield f"{row.key}:why", " ".join(dict.fromkeys(whys))

    def merged(self, before: Typed, sent: Typed) -> Typed:
        typed = {name: sent.get(name, text) for name, text in before.items()}
        for name in typed:
            if f"{name}:of" in typed and typed[name] != before[name]:
                typed[f"{name}:of"] = typed[name.partition("@")[0]]
        return typed

    def row_at(self, place: str) -> EditableRow | None:
        """The row of a key, or of a box."""
        return next((row for row in self.rows if _is_within(place, row.key)), None)

    def undoing(self, row_key: str) -> Typed:
        """What the boxes of a row held at first."""
        return {name: text for name, text in self.initial.items() if _is_within(name, row_key)}

    def texts_shown(
        self, suspects: Sequence[Suspect], changed: set[str], typed: Typed
    ) -> list[EditableRow]:
        doubted = {key_of_text(self.opened, suspect.confirmation.text) for suspect in suspects}
        return [
            row
            for row in self.texts
            if row.key in doubted | changed
            or self.is_touched(row, typed)
            or self.to_translate(row.key, typed)
        ]

    def is_touched(self, row: EditableRow, typed: Typed) -> bool:
        return any(tidy(typed[name]) != self.initial[name] for name in row.box_names)

    def chosen_languages(self, typed: Typed) -> list[str]:
        ordered = dict.fromkeys([typed["first"], *self.languages])
        return [code for code in ordered if typed.get(f"language:{code}")]

    def is_reworded(self, key: str, typed: Typed) -> bool:
        return tidy(typed[key]) not in ("", self.base_values.get(key))

    def to_translate(self, key: str, typed: Typed) -> list[str]:
        """The languages that need a translation, and those in which one was typed for it."""
        return [
            code
            for code in self.chosen_languages(typed)
            if code != self.opened.score.language and not key.startswith("notes")
            if self.is_reworded(key, typed)
            or (tidy(typed[f"{key}@{code}"]) and not self.is_outdated(key, code, typed))
        ]

    def confirming(self, confirmation: Confirmation, typed: Typed) -> str:
        """What the box `confirmed` holds once this is put in, or taken out."""
        return " ".join(sorted(set(typed["confirmed"].split()) ^ {token(confirmation)}))

    def is_outdated(self, key: str, code: str, typed: Typed) -> bool:
        name = f"{key}@{code}"
        return bool(tidy(typed[name])) and tidy(typed[f"{name}:of"]) != tidy(typed[key])

    def was(self, row: EditableRow, changed: set[str]) -> Iterator[str]:
        """The base's words for what is changed in this row."""
        before = self._base_rows.get(row.key, EditableRow("", ""))
        for line in before.lines:
            if any(isinstance(part, EditableValue) and part.key in changed for part in line):
                yield in_words(line)
        yield from (wording.value for wording in before.wordings if wording.key in changed)
