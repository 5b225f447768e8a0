"""From what is typed to an adaptation, or else to a problem beside each box at fault."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

from scoreform.adapting.cautions import cautions
from scoreform.adapting.drafting import Edit, adapt
from scoreform.definition.adaptations.schema import Operation, is_logic, parse_key
from scoreform.definition.library import in_library
from scoreform.definition.loading import Definition
from scoreform.i18n.clarity import unclear_texts
from scoreform.i18n.po import Message, new_po, read_po
from scoreform.i18n.store import FOLDER
from scoreform.i18n.translation import Translation
from scoreform.releasing.assumptions import unsafe_assumptions
from scoreform.releasing.conversions import wrong_conversions
from scoreform.releasing.examples import failing_examples
from scoreform.releasing.release import Release, prepare
from scoreform.releasing.stale_texts import NOT_IN_ANY_CASE, Suspect, suspects
from scoreform.system.errors import InvalidValueError, Problem, ScoreformError
from scoreform.web.boxes import OWN_WORDINGS, Boxes, Typed, as_text, key_of, token
from scoreform.web.following import FOLLOW_UP
from scoreform.web.opening import Folder
from scoreform.web.sentences import EditableValue, tidy

GENERAL = "general"
"""The place of a problem that belongs to no box."""
_NO_REASON = "No reason is given yet."
_NAMES = {"id": "Type a short name.", "version": "Type a version, such as 1."}
_OWN_BOXES = (*_NAMES, *OWN_WORDINGS)

Problems = dict[str, list[Problem]]
"""By the key or the name of the box that they go beside."""


@dataclass(frozen=True)
class Revision:
    """The adaptation that the boxes now describe. Any problem holds up the download."""

    edits: tuple[Edit, ...]
    problems: Problems
    release: Release
    """A language that lacks a translation is left out."""
    files: Mapping[str, bytes]
    """All that the command line needs to build it."""
    suspects: Mapping[str, list[Suspect]]
    """The texts in doubt, less those that a base has confirmed, by the row that was changed."""
    cautions: Mapping[str, list[str]]
    faulty: tuple[str, ...] = ()
    """The keys whose boxes cannot be used. They count as they were when the score was opened."""

    @cached_property
    def changed(self) -> dict[str, str]:
        """The new value of each key."""
        return {edit.key: as_text(edit.to) for edit in self.edits}

    @cached_property
    def logic(self) -> frozenset[tuple[str, str]]:
        """The edits that can change someone's result."""
        return frozenset(edit for edit in self.changed.items() if is_logic(parse_key(edit[0])))

    @cached_property
    def actions(self) -> frozenset[tuple[str, str]]:
        """The edits that can change someone's dose, or whether they are followed up."""
        keys = ("action", "if_undecided", "if_not_applicable", FOLLOW_UP)
        return frozenset(edit for edit in self.changed.items() if edit[0].endswith(keys))


class Reviser:
    def __init__(self, boxes: Boxes, files: Mapping[str, bytes], folder: Folder) -> None:
        """`folder` holds the `files` that were opened."""
        self.boxes, self.files, self.folder = boxes, files, folder
        self.offered = {token(confirmation): confirmation for confirmation in boxes.confirmed}
        """Every confirmation that the page has shown, by its token."""
        self._po_files = {
            code: read_po(folder.path / _po_name(boxes.continued.id, code), code)
            if boxes.continued
            else new_po(Path(), code)
            for code in boxes.languages
        }
        # While one box is at fault, each key that is pressed leads back to the same revision.
        self._cached = lru_cache(3)(self._revision_or_error)

    def revise(self, typed: Typed, suspected: Sequence[str] = ()) -> Revision:
        """Make the adaptation without the boxes at fault. `suspected` were at fault last time."""
        faults = {place: [problem] for place, problem in self._unreadable(typed)}
        for key in faults:
            typed = self._without(key, typed)
        while isinstance(revision := self._tried(typed), ScoreformError):
            if not self.boxes.touched(typed):
                raise revision
            problem = revision.problems[0]
            culprit = self._culprit(problem, typed, suspected)
            faults[culprit or GENERAL] = [self._worded(problem, culprit)]
            typed = self._without(culprit, typed) if culprit else self.boxes.initial
        self.folder.hold(revision.files)
        others = {place: found for place, found in revision.problems.items() if place not in faults}
        return replace(revision, problems=faults | others, faulty=tuple(faults))

    def _unreadable(self, typed: Typed) -> Iterator[tuple[str, Problem]]:
        for key in dict.fromkeys(map(key_of, self.boxes.touched(typed))):
            try:
                if key in self.boxes.parts:
                    self.boxes.parts[key].written(typed)
            except InvalidValueError as error:
                yield key, Problem(error.cause, error.fix)
        needed = {**_NAMES, "title": "Type a title."}
        yield from ((key, Problem(say)) for key, say in needed.items() if not tidy(typed[key]))
        if not self.boxes.chosen_languages(typed):
            yield "language", Problem("Tick at least one language.")

    def _without(self, key: str, typed: Typed) -> Typed:
        return {**typed, **self.boxes.undoing(key)}

    def _tried(self, typed: Typed) -> Revision | ScoreformError:
        return self._cached(frozenset(self.boxes.touched(typed).items()))

    def _culprit(self, problem: Problem, typed: Typed, suspected: Sequence[str]) -> str | None:
        """The key without whose change the problem goes away. The latest is tried first."""
        names = [name for name in self.boxes.touched(typed) if ":why" not in name]
        keys = dict.fromkeys(map(key_of, reversed(names)))
        for key in sorted(keys, key=lambda key: key not in suspected):
            left = self._tried(self._without(key, typed))
            if isinstance(left, Revision) or problem.place not in (p.place for p in left.problems):
                return key if key in (*self.boxes.parts, *_OWN_BOXES) else None
        return next((key for key in keys if key in self.boxes.parts), None)

    def _worded(self, problem: Problem, key: str | None) -> Problem:
        """A fix that speaks of editing the file is left out."""
        if key in _OWN_BOXES and problem.place == key:
            return Problem(problem.cause, problem.fix)
        cause = problem.cause.rpartition("does not fit the changes. ")[2]
        row = self.boxes.row_at(problem.place)
        is_elsewhere = row and row is not self.boxes.row_of.get(key or "")
        return Problem(f"{row.title}: {cause}" if row and is_elsewhere else cause)

    def _revision_or_error(self, touched: frozenset[tuple[str, str]]) -> Revision | ScoreformError:
        try:
            return self._revision({**self.boxes.initial, **dict(touched)})
        except ScoreformError as error:
            return error

    def _revision(self, typed: Typed) -> Revision:
        edits, languages = self._edits(typed), self.boxes.chosen_languages(typed)
        definition, files = self._adapted(typed, edits)
        self.folder.hold(files)
        found = [*self._of_edits(edits, typed), *self._of_score(definition)]
        lacking = {code: list(self._lacking(definition, code, typed)) for code in languages}
        ready = [code for code in languages if not lacking[code]] or [definition.score.language]
        release = prepare(definition, None if ready == languages else ready)
        found += (each for those in lacking.values() for each in those)
        found += (each for code in ready for each in self._misleading(definition, code))

        doubted: dict[str, list[Suspect]] = defaultdict(list)
        is_signed = release.localisations[0].approval.state == "approved"
        for suspect in suspects(definition, ready):
            if (confirmation := suspect.confirmation) in self.boxes.base.score.confirmed:
                continue
            self.offered[token(confirmation)] = confirmation
            row = self.boxes.row_at(confirmation.change)
            doubted[place := row.key if row else GENERAL].append(suspect)
            if not (suspect.is_confirmed or is_signed):
                found.append((f"{place}:texts", Problem("Some texts may no longer be true.")))

        problems: Problems = defaultdict(list)
        for place, problem in dict.fromkeys(found):
            problems[place].append(problem)
        told = cautions(self.boxes.base, definition)
        return Revision(edits, dict(problems), release, files, dict(doubted), told)

    def _edits(self, typed: Typed) -> tuple[Edit, ...]:
        """In the order of the opened adaptation, whose untouched entries stay as they were."""
        boxes = self.boxes
        edits, touched = dict(boxes.earlier), set(map(key_of, boxes.touched(typed)))
        for key, part in (pair for pair in boxes.parts.items() if pair[0] in touched):
            to, was = part.written(typed), boxes.base_values.get(key)
            why = tidy(typed[f"{key}:why"]) or _NO_REASON
            if to != part.value:  # It takes the place of any earlier change within it.
                edits = {k: edit for k, edit in edits.items() if not k.startswith(f"{key}.")}
            if to == was:
                edits.pop(key, None)
            elif to != part.value or key in edits:
                is_new = key == FOLLOW_UP and was is None
                operation: Operation = "drop" if to is None else "add" if is_new else "set"
                edits[key] = Edit(key, to, why, operation)
        edits |= {k: Edit(k, "no", NOT_IN_ANY_CASE) for k in boxes.in_any_case if typed[k] == "no"}
        return tuple(edits.values())

    def _of_edits(self, edits: Sequence[Edit], typed: Typed) -> Iterator[tuple[str, Problem]]:
        for edit in (edit for edit in edits if edit.key in self.boxes.parts):
            key, part, to = edit.key, self.boxes.parts[edit.key], as_text(edit.to)
            if isinstance(part, EditableValue) and typed[f"{key}:sure"] != to:
                slips = part.slips(typed, self.boxes.original(part))
                yield from ((f"{key}:sure", Problem(slip, "Is it right?")) for slip in slips)
            if edit.why == _NO_REASON:
                yield f"{key}:why", Problem("Give the committee a reason for this change.")
            elif typed[f"{key}:why:of"] not in ("", to):
                cause = "This reason was given for an earlier change."
                yield f"{key}:why", Problem(cause, "Reword it, or say that it still holds.")

    def _of_score(self, definition: Definition) -> Iterator[tuple[str, Problem]]:
        for problem in failing_examples(definition):
            fix = "Undo the change, or ask the score's author to correct this worked example."
            yield GENERAL, Problem(problem.cause, fix)
        for problem in (*wrong_conversions(definition), *unsafe_assumptions(definition)):
            yield GENERAL, self._worded(problem, None)

    def _misleading(self, definition: Definition, code: str) -> Iterator[tuple[str, Problem]]:
        for problem in unclear_texts(Translation(definition, code)):
            key = self.boxes.key_at.get(problem.place, GENERAL)
            is_translated = f"{key}@{code}" in self.boxes.initial and _is_in_po(problem)
            yield f"{key}@{code}" if is_translated else key, Problem(problem.cause, problem.fix)

    def _adapted(
        self, typed: Typed, edits: tuple[Edit, ...]
    ) -> tuple[Definition, dict[str, bytes]]:
        boxes, files = self.boxes, dict(self.files)
        is_untouched = edits == tuple(boxes.earlier.values()) and all(
            tidy(text) == tidy(boxes.initial[name])
            or (key_of(name) in boxes.parts and "@" not in name)
            for name, text in boxes.touched(typed).items()
        )
        if is_untouched and not in_library(boxes.opened):
            return boxes.opened, files  # With the fingerprint and the approval that it came with.
        own = {key: tidy(typed[key]) for key in OWN_WORDINGS if boxes.is_reworded(key, typed)}
        marks = typed["confirmed"].split()
        drafted = adapt(
            boxes.base,
            edits,
            id=typed["id"].strip(),
            version=typed["version"].strip(),
            languages=boxes.chosen_languages(typed),
            title=own.get("title"),
            issued_by=own.get("issued_by"),
            examples=boxes.continued.examples if boxes.continued else (),
            confirm=[c for mark, c in self.offered.items() if mark in marks],
            depends_on=boxes.continued.depends_on if boxes.continued else None,
            out=self.folder.path / ".adaptation",
            overwrite=True,
        )
        id = drafted.definition.score.id
        if boxes.continued:
            del files[f"{boxes.continued.id}.yaml"]
            for code in boxes.languages:
                files.pop(_po_name(boxes.continued.id, code), None)
        files[f"{id}.yaml"] = drafted.text.encode()
        for code in boxes.languages:  # One that is not ticked keeps what was typed for it.
            messages = tuple(self._messages(drafted.definition, code, typed))
            if messages:
                file = replace(self._po_files[code], messages=messages)
                files[_po_name(id, code)] = file.text().encode()
        return drafted.definition, files

    def _messages(self, definition: Definition, code: str, typed: Typed) -> Iterator[Message]:
        boxes = self.boxes
        names = (name.removesuffix(":of") for name in boxes.touched(typed))
        keys = dict.fromkeys(key_of(name) for name in names if name.endswith(f"@{code}"))
        kept = self._po_files[code].messages
        yield from (message for message in kept if boxes.key_at.get(message.place) not in keys)
        sources = definition.texts if keys else {}
        for key in keys:
            place, source = boxes.wordings[key].place, tidy(typed[f"{key}@{code}:of"])
            if not boxes.is_outdated(key, code, typed):
                source = sources.get(place, source)
            if source and (translation := tidy(typed[f"{key}@{code}"])):
                yield Message(place, source, translation)

    def _lacking(
        self, definition: Definition, code: str, typed: Typed
    ) -> Iterator[tuple[str, Problem]]:
        language = self.boxes.languages[code]
        for rendering in Translation(definition, code).renderings:
            key = "" if rendering.text.is_fixed else self.boxes.key_at.get(rendering.text.place, "")
            name, problem = f"{key}@{code}", rendering.problem
            if name not in typed:
                if problem:
                    fix = f"Untick {language}, or open the score together with its translations."
                    yield "language", Problem(problem.cause, fix)
            elif not tidy(typed[name]) and (problem or self.boxes.initial[name]):
                yield name, Problem(f"Translate the text, or untick {language}.")
            elif problem and self.boxes.is_outdated(key, code, typed):
                cause = "The text has changed since this was translated."
                yield name, Problem(cause, "Correct the translation.")
            elif problem:
                yield name, Problem(problem.cause, problem.fix * (rendering.state == "broken"))


def _is_in_po(problem: Problem) -> bool:
    return str(problem.file).endswith(".po")


def _po_name(id: str, code: str) -> str:
    return f"{FOLDER}/{id}.{code}.po"
