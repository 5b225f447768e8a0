"""From what is typed to an adaptation, or else to a problem beside each box at fault."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from scoreform.adapting.drafting import Edit, adapt
from scoreform.definition.adaptations.schema import is_logic, parse_key
from scoreform.definition.library import in_library
from scoreform.definition.loading import Definition
from scoreform.i18n.po import Message, new_po, read_po
from scoreform.i18n.store import FOLDER
from scoreform.i18n.translation import Translation
from scoreform.releasing.conversions import wrong_conversions
from scoreform.releasing.examples import failing_examples
from scoreform.releasing.fitness import misleading_texts, stale_texts
from scoreform.releasing.release import Release, prepare
from scoreform.releasing.stale_texts import NOT_IN_ANY_CASE, Suspect, suspects
from scoreform.system.errors import InvalidValueError, Problem, ScoreformError
from scoreform.web.boxes import OWN_WORDINGS, Boxes, Typed, tidy, token
from scoreform.web.opening import Folder
from scoreform.web.sentences import EditableValue, Wording

GENERAL = "general"
"""The place of a problem that belongs to no box."""
TEXTS = "texts"
"""The place of the problem that some texts are in doubt."""
_NO_REASON = "No reason is given yet."

Problems = dict[str, list[Problem]]
"""By the key or the name of the box that they go beside."""


@dataclass(frozen=True)
class Revision:
    """The adaptation that the boxes now describe. Any problem holds up the download."""

    edits: tuple[Edit, ...]
    problems: Problems
    release: Release | None = None
    """None if the score itself is at fault. A language that lacks a translation is left out."""
    files: Mapping[str, bytes] = field(default_factory=dict)
    """All that the command line needs to build it."""
    suspects: tuple[Suspect, ...] = ()
    """The texts that the changes put in doubt, less those that a base has confirmed."""

    @cached_property
    def changed(self) -> set[str]:
        return {edit.key for edit in self.edits}

    @cached_property
    def logic(self) -> frozenset[tuple[str, str]]:
        """The edits that can change someone's result."""
        return frozenset((e.key, e.to) for e in self.edits if is_logic(parse_key(e.key)))

    @cached_property
    def actions(self) -> frozenset[tuple[str, str]]:
        """The edits of actions, which can change someone's dose."""
        keys = ("action", "if_undecided", "if_not_applicable")
        return frozenset((e.key, e.to) for e in self.edits if e.key.endswith(keys))


class Reviser:
    def __init__(self, boxes: Boxes, files: Mapping[str, bytes], folder: Folder) -> None:
        """`folder` holds the `files` that were opened."""
        self.boxes, self.files, self.folder = boxes, files, folder
        self._offered = {token(confirmation): confirmation for confirmation in boxes.confirmed}
        """Every confirmation that the page has shown, by its token."""
        self._po_files = {
            code: read_po(folder.path / _po_name(boxes.continued.id, code), code)
            if boxes.continued
            else new_po(Path(), code)
            for code in boxes.languages
        }

    def revise(self, typed: Typed, last_sound: Revision | None = None) -> Revision:
        """Make the adaptation. `last_sound` shows which edit caused a fault in another part."""
        problems: Problems = defaultdict(list)
        edits = self._edits(typed, problems)
        if not (languages := self.boxes.chosen_languages(typed)):
            problems["languages"].append(Problem("Tick at least one language."))
        if problems:
            return Revision(edits, dict(problems))
        try:
            definition, files = self._adapted(typed, edits)
        except ScoreformError as error:
            for problem in error.problems:
                place, problem = self._placed(problem, edits, last_sound)
                problems[place].append(problem)
            return Revision(edits, dict(problems))

        for row in (self.boxes.row_of[edit.key] for edit in edits if edit.why == _NO_REASON):
            problems[f"{row.key}:why"] = [Problem("Give the committee a reason for this change.")]
        for problem in failing_examples(definition):
            fix = "Undo the change, or have this worked example corrected in the score's file."
            problems[GENERAL].append(Problem(problem.cause, fix))
        self.folder.hold(files)
        try:
            release = prepare(definition)
        except ScoreformError:
            lacking = {code: dict(self._lacking(definition, code, typed)) for code in languages}
            ready = [code for code in languages if not lacking[code]]
            release = prepare(definition, ready or [definition.score.language])
            for found in lacking.values():
                problems |= {place: [problem] for place, problem in found.items()}
        for problem in (*wrong_conversions(definition), *misleading_texts(release)):
            problems[GENERAL].append(Problem(problem.cause, problem.fix))
        if stale_texts(release):
            problems[TEXTS].append(Problem("Reword each of these, or say that it is still true."))
        doubted = suspects(definition, [localised.language for localised in release.localisations])
        own = tuple(s for s in doubted if s.confirmation not in self.boxes.base.score.confirmed)
        self._offered |= {token(suspect.confirmation): suspect.confirmation for suspect in own}
        return Revision(edits, dict(problems), release, files, own)

    def _edits(self, typed: Typed, problems: Problems) -> tuple[Edit, ...]:
        """In the order of the opened adaptation, whose untouched entries stay as they were."""
        boxes = self.boxes
        edits = dict(boxes.earlier)
        for row in boxes.rows:
            why = tidy(typed[f"{row.key}:why"])
            has_new_reason = why != boxes.initial[f"{row.key}:why"]
            for part in row.parts:
                try:
                    to = _value(part, typed)
                except InvalidValueError as error:
                    problems[part.key].append(Problem(error.cause, error.fix))
                    continue
                if to == boxes.base_values.get(part.key):
                    edits.pop(part.key, None)
                elif to != part.value or (has_new_reason and part.key in edits):
                    edits[part.key] = Edit(part.key, to, why or _NO_REASON)
        edits |= {k: Edit(k, "no", NOT_IN_ANY_CASE) for k in boxes.in_any_case if typed[k] == "no"}
        return tuple(edits.values())

    def _adapted(
        self, typed: Typed, edits: tuple[Edit, ...]
    ) -> tuple[Definition, dict[str, bytes]]:
        boxes, files = self.boxes, dict(self.files)
        is_untouched = all(
            tidy(text) == boxes.initial[name] for name, text in typed.items() if ":of" not in name
        )
        if is_untouched and not in_library(boxes.opened):
            return boxes.opened, files  # With the fingerprint and the approval that it came with.
        own = {key: tidy(typed[key]) for key in OWN_WORDINGS if boxes.is_reworded(key, typed)}
        drafted = adapt(
            boxes.base,
            edits,
            id=typed["id"].strip(),
            version=typed["version"].strip(),
            languages=boxes.chosen_languages(typed),
            title=own.get("title"),
            issued_by=own.get("issued_by"),
            examples=boxes.continued.examples if boxes.continued else (),
            confirm=[c for mark, c in self._offered.items() if mark in typed["confirmed"].split()],
            depends_on=boxes.continued.depends_on if boxes.continued else None,
            out=self.folder.path / ".adaptation",
            overwrite=True,
        )
        id = drafted.definition.score.id
        if boxes.continued:
            del files[f"{boxes.continued.id}.yaml"]
        files[f"{id}.yaml"] = drafted.text.encode()
        for code in boxes.chosen_languages(typed):
            file = replace(self._po_files[code], messages=tuple(self._messages(code, typed)))
            if file.messages or _po_name(id, code) in files:
                files[_po_name(id, code)] = file.text().encode()
        return drafted.definition, files

    def _to_translate(self, code: str, typed: Typed) -> list[str]:
        keys = (wording.key for wording in self.boxes.wordings)
        return [key for key in keys if code in self.boxes.to_translate(key, typed)]

    def _messages(self, code: str, typed: Typed) -> Iterator[Message]:
        keys = self._to_translate(code, typed)
        yield from (m for m in self._po_files[code].messages if m.place not in keys)
        for key in keys:
            if translation := tidy(typed[f"{key}@{code}"]):
                yield Message(key, tidy(typed[f"{key}@{code}:of"]), translation)

    def _lacking(
        self, definition: Definition, code: str, typed: Typed
    ) -> Iterator[tuple[str, Problem]]:
        language, keys = self.boxes.languages[code], self._to_translate(code, typed)
        for rendering in Translation(definition, code).renderings:
            key, problem = rendering.text.place, rendering.problem
            if not problem:
                continue
            if key not in keys:
                fix = f"Untick {language}, or open the score together with its translations."
                yield "languages", Problem(problem.cause, fix)
            elif not tidy(typed[f"{key}@{code}"]):
                yield f"{key}@{code}", Problem(f"Translate the new text, or untick {language}.")
            elif self.boxes.is_outdated(key, code, typed):
                yield f"{key}@{code}", Problem("The text has changed since this was typed.")
            else:
                yield f"{key}@{code}", problem

    def _placed(
        self, problem: Problem, edits: tuple[Edit, ...], last_sound: Revision | None
    ) -> tuple[str, Problem]:
        """Find the box for a problem. A fix that speaks of editing the file is left out."""
        if problem.place in ("id", "version", *OWN_WORDINGS):
            return problem.place, problem
        before = last_sound.edits if last_sound else ()
        moved = {key for key, _ in {(e.key, e.to) for e in before} ^ {(e.key, e.to) for e in edits}}
        row = self.boxes.row_at(problem.place)
        if problem.place in moved:
            return problem.place, Problem(problem.cause)
        cause = problem.cause.rpartition("does not fit the changes. ")[2]
        place = next((key for key in self.boxes.row_of if key in moved), GENERAL)
        return place, Problem(f"{row.title}: {cause}" if row else cause)


def _value(part: EditableValue | Wording, typed: Typed) -> str:
    if isinstance(part, EditableValue):
        if not all(typed[box.name].strip() for box in part.boxes):
            raise InvalidValueError("Type a number.")
        return part.written(typed)
    if not (text := tidy(typed[part.key])):
        raise InvalidValueError(
            "Say what the health worker is to do." if part.label == "Action" else "Type the text."
        )
    return text


def name_of(definition: Definition) -> str:
    return f"{definition.score.id}@{definition.score.version}"


def _po_name(id: str, code: str) -> str:
    return f"{FOLDER}/{id}.{code}.po"
