"""One opened score, with all that has been typed and uploaded for it."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from math import inf
from textwrap import shorten
from threading import Lock, RLock
from time import perf_counter
from typing import Generic, TypeVar

from scoreform.accuracy import wording
from scoreform.accuracy.assessment import CutoffReview, review
from scoreform.accuracy.scale import Scale
from scoreform.adapting.diff import Diff, diff
from scoreform.adapting.pack import pack
from scoreform.building.bundle import DEFINITION, bundles
from scoreform.definition.document import Document
from scoreform.definition.library import in_library
from scoreform.definition.loading import Definition
from scoreform.definition.schema import Confirmation
from scoreform.definition.validation import validate
from scoreform.engines.workers import workers
from scoreform.expressions.numbers import parse_number
from scoreform.formats.html import render
from scoreform.formats.xlsx import archive
from scoreform.program.fields import DRAW
from scoreform.releasing.release import Release
from scoreform.reporting.monthly import MonthlyReport
from scoreform.system.errors import InvalidValueError, Problem, ScoreformError
from scoreform.targets.xlsform.forms import score_form
from scoreform.web import monthly
from scoreform.web.adopting import Adoption, adoption
from scoreform.web.bands import without_split_bands
from scoreform.web.boxes import Boxes, Typed, key_of, token
from scoreform.web.clashes import Clashes
from scoreform.web.matching import LAB, REGISTER, Matched, Matching
from scoreform.web.opening import ATTACHED, BUILD, LAB_MAPPING, MAPPING, Folder
from scoreform.web.phone import PhoneForm, PhoneScreen, screen_of
from scoreform.web.revising import Problems, Reviser, Revision
from scoreform.web.saving import SavedWork, Work
from scoreform.web.versions import Issued, name_of, version_problem

T = TypeVar("T")

MAPPING_OF = {REGISTER: MAPPING, LAB: LAB_MAPPING}
_QUICK_SECONDS = 0.03
_MOST_PHONES = 20
_CHANGED = "The score has changed in another tab. This page now shows it as it is."
_CLASH = Problem("Two tabs have changed this box.", "Choose what it is to hold.")
_BUILDING = Lock()
"""The PDF engine serves one thread at a time."""


class LastResultCache(Generic[T]):
    """Keeps the last result of slow work, by its key."""

    def __init__(self) -> None:
        self._last: tuple[Hashable, T | ScoreformError] | None = None
        self._seconds = inf
        self._working = Lock()

    def get(
        self, key: Hashable, work: Callable[[], T], can_wait: bool
    ) -> T | ScoreformError | None:
        """None if the caller cannot wait, and the work is not known to be quick."""
        if (last := self._last) and last[0] == key:
            return last[1]
        if not can_wait and (self._seconds > _QUICK_SECONDS or self._working.locked()):
            return None
        with self._working:
            if not self._last or self._last[0] != key:
                start = perf_counter()
                try:
                    self._last = key, work()
                except ScoreformError as error:
                    self._last = key, error
                self._seconds = perf_counter() - start
            return self._last[1]


@dataclass(frozen=True)
class TrialPhone:
    fingerprint: str
    form: PhoneForm
    language: str
    answers: Mapping[str, str]
    screen: PhoneScreen


@dataclass(frozen=True)
class State:
    """Replaced whole, so that a page can be drawn from it while the next edit arrives."""

    typed: Typed
    revision: Revision
    issued: Issued = field(default_factory=dict)
    attached: Mapping[str, str] = field(default_factory=dict)
    """Text files for the zip, by their names. They are saved, so they hold no patient data."""
    ticks: Mapping[str, str] = field(default_factory=dict)
    """Those of the monthly counts. They are about the score, so they outlast any file."""
    # The rest is never saved.
    clashes: Clashes = field(default_factory=Clashes)
    card_language: str = ""
    phones: Mapping[str, TrialPhone] = field(default_factory=dict)
    """Each tab of the browser has its own trial patient."""
    matching: Matching | None = None

    @property
    def release(self) -> Release:
        return self.revision.release

    @property
    def problems(self) -> Problems:
        """All that holds up the download."""
        clashes = {f"{clash.box}:clash": [_CLASH] for clash in self.clashes.waiting}
        problems = clashes | self.revision.problems
        stale = None if self.revision.faulty else version_problem(self.release, self.issued)
        return problems | {"version:new": [stale]} if stale else problems

    def language(self, wanted: str) -> str:
        codes = [localised.language for localised in self.release.localisations]
        return wanted if wanted in codes else codes[0]


class EditSession:
    def __init__(
        self,
        opened: Definition,
        files: Mapping[str, bytes],
        folder: Folder,
        saved: SavedWork,
        work: Work | None = None,
    ) -> None:
        """`work` is what was done with these files earlier."""
        attached = {n: files[n].decode("utf-8-sig", "replace") for n in ATTACHED if n in files}
        self._files, self._saved = files, saved
        files = {name: content for name, content in files.items() if name not in attached}
        folder.hold(files)
        self.url = f"/score/{saved.key}"
        self.boxes = Boxes(opened)
        self._reviser = Reviser(self.boxes, files, folder)
        first = self._reviser.revise(self.boxes.initial)
        issued = {} if in_library(opened) else {name_of(opened): first.release.fingerprint}
        self.state = State(self.boxes.initial, first, issued, attached)
        self.unsaved: tuple[Problem, ...] = ()
        """Why the last change could not be saved."""
        self.news: tuple[str, ...] = ()
        """What moving to a later version of the base has changed."""
        self._lock = RLock()
        self._diff = LastResultCache[Diff]()
        self._forget_patients()
        self._on_disk = work
        if work:
            self._resume(work)

    def catch_up(self) -> None:
        """Take in what a second scoreform has saved, which would otherwise be written over."""
        if self._lock.acquire(blocking=False):  # The card need not wait for the phone.
            try:
                if (work := self._saved.read()) and work != self._on_disk:
                    self._resume(work)
            except ScoreformError as error:
                self.unsaved = error.problems
            finally:
                self._lock.release()

    def _resume(self, work: Work) -> None:
        self._on_disk = work
        confirmed = (validate(Confirmation, Document(dict(c), "")) for c in work.confirmations)
        self._reviser.offered |= {token(confirmation): confirmation for confirmation in confirmed}
        state = replace(self.state, issued=work.issued, attached=work.attached, ticks=work.ticks)
        untouched = {n: text for n, text in self.boxes.initial.items() if n not in work.typed}
        self.state = self._revised(state, {**untouched, **work.typed})

    def _revised(self, state: State, typed: Typed) -> State:
        revision = self._reviser.revise(typed, state.revision.faulty)
        return replace(state, typed=typed, revision=revision)

    def save(self) -> None:
        state, opened = self.state, self.boxes.opened
        marks = state.typed["confirmed"].split()
        work = Work(
            name_of(opened) if in_library(opened) else "",
            {n: text for n, text in state.typed.items() if text != self.boxes.initial.get(n)},
            state.issued,
            state.attached,
            tuple(c.data() for mark, c in self._reviser.offered.items() if mark in marks),
            self._summary(state),
            state.ticks,
        )
        try:
            if work != self._on_disk:
                self._saved.write(work, self._files)
            self._on_disk, self.unsaved = work, ()
        except ScoreformError as error:
            self.unsaved = error.problems

    def _summary(self, state: State) -> tuple[str, ...]:
        """Enough to tell two pieces of work on one score apart."""
        score, changed = state.release.definition.score, state.revision.changed
        rows = ((self.boxes.row_at(key), to) for key, to in reversed(changed.items()))
        some = [shorten(f"{row.title}: {to}", 50, placeholder="…") for row, to in rows if row][:3]
        name = f"{score.id}, version {score.version}"
        return str(score.title), name, wording.counted(len(changed), "change"), *some

    def edit(self, sent: Typed, seen: Typed | None = None, tab: str = "") -> None:
        """Boxes that are not sent stay as they are, so two tabs add to each other's work.

        `seen` is what the boxes showed in this tab before it changed them.
        """
        with self._lock:
            self.catch_up()
            state = self.state
            sent, clashes = state.clashes.sifted(state.typed, sent, seen or {}, tab)
            language = sent.get("card", state.card_language)
            state = replace(state, clashes=clashes, card_language=language)
            typed = self.boxes.merged(state.typed, sent)
            self.state = state if typed == state.typed else self._revised(state, typed)
            self.save()

    def settle(self, name: str, is_taken: bool) -> None:
        """Take or drop the text that clashed."""
        with self._lock:
            state = self.state
            if not (clash := state.clashes.named(name)):
                return
            self.state = replace(state, clashes=state.clashes.without(clash))
            if is_taken:
                key, taken = key_of(clash.box), {clash.box: clash.text}
                part, was = self.boxes.parts.get(key), state.revision.changed.get(key)
                if part and was and clash.box in part.initial:
                    taken[f"{key}:why:of"] = was  # The reason was given for the other text.
                self.edit(taken, tab=clash.tab)

    def attach(self, name: str, text: str | None) -> None:
        """Put one of `ATTACHED` into the zip and the saved work. None takes it out."""
        with self._lock:
            attached = {**self.state.attached, name: text}
            self.state = replace(self.state, attached={n: t for n, t in attached.items() if t})
            self.save()

    def compared(self, state: State, can_wait: bool) -> Diff | ScoreformError | None:
        definitions = self.boxes.base, state.release.definition
        edits = tuple(state.revision.changed.items())
        return self._diff.get(edits, lambda: diff(*definitions), can_wait)

    def match(self, change: Callable[[Matching], Matching]) -> None:
        """Change the files or the choices. Once a file is wholly matched, its mapping is saved."""
        with self._lock:
            before = self.state.matching or Matching()
            matching = change(replace(before, chosen={**before.chosen, **self.state.ticks}))
            if matching.tables != before.tables:
                self._forget_patients()
            self.state = replace(self.state, matching=matching if matching.tables else None)
            if (ticks := monthly.ticks(matching.chosen)) != self.state.ticks:
                self.state = replace(self.state, ticks=ticks)
                self.save()
            matched = self.matched(self.state)
            for role, file in matched.files.items() if matched else ():
                if file.is_ready:
                    self.attach(MAPPING_OF[role], file.text)

    def mappings(self, state: State) -> dict[str, str]:
        """For the zip. While a file is loaded, only the matching that the page shows can go in."""
        found, matched = dict(state.attached), self.matched(state)
        if MAPPING in found:
            found[MAPPING] = without_split_bands(found[MAPPING], state.release.definition.program)
        for role, file in matched.files.items() if matched else ():
            found[MAPPING_OF[role]] = (file.is_ready and file.text) or ""
        return {name: text for name, text in found.items() if text}

    def _forget_patients(self) -> None:
        """The caches' keys would keep the rows of a removed file in memory."""
        self._matched = LastResultCache[Matched]()
        self._reviews = LastResultCache[CutoffReview](), LastResultCache[CutoffReview]()
        self._adoption = LastResultCache[Adoption | bool]()
        self._counts = LastResultCache[MonthlyReport]()

    def matched(self, state: State) -> Matched | None:
        if not (matching := state.matching):
            return None
        programs = self.boxes.base.program, state.release.definition.program
        key = *matching.tables.values(), *matching.chosen.items(), state.revision.logic
        found = self._matched.get(key, lambda: Matched(matching, programs), can_wait=True)
        if isinstance(found, ScoreformError):
            raise found
        return found

    def reviewed(self, state: State, can_wait: bool) -> list[CutoffReview | ScoreformError | None]:
        """The cut-off review of the edited score and, if its logic is changed, of its base."""
        matched = self.matched(state)
        if not (matched and (patients := matched.patients) and patients.has_outcomes):
            return []
        percent = matched.chosen.get("prevalence", "").strip()
        key = matched.key, matched.classification, percent

        def of(definition: Definition) -> Callable[[], CutoffReview]:
            return lambda: review(
                definition,
                patients.data,
                classification=matched.classification,
                mapping=patients.mapping,
                lab=patients.lab,
                lab_mapping=patients.lab_mapping,
                prevalence=_share(percent) if percent else None,
                by=(),
            )

        now, before = self._reviews
        logic, edits = state.revision.logic, state.revision.changed.items()
        found = [now.get((key, *edits), of(state.release.definition), can_wait)]
        return [*found, before.get(key, of(self.boxes.base), can_wait)] if logic else found

    def adoptable(
        self, state: State, scale: Scale, cutoff: float, can_wait: bool
    ) -> Adoption | ScoreformError | bool | None:
        """How to give the score this cut-off. It is tried first, and is False if it is refused."""
        if not ((matched := self.matched(state)) and (patients := matched.patients)):
            return False

        def tried() -> Adoption | bool:
            if not (found := adoption(scale, cutoff, self.boxes, patients)):
                return False
            with self._lock:
                trial = self._reviser.revise(
                    self.boxes.merged(state.typed, {found.box: found.number})
                )
                self._revised(self.state, self.state.typed)  # It puts the folder's files back.
            return set(trial.faulty) <= {*state.revision.faulty} - {key_of(found.box)} and found

        key = matched.key, scale.name, cutoff, state.revision.logic, state.revision.faulty
        return self._adoption.get(key, tried, can_wait)

    def counted(self, state: State, can_wait: bool) -> MonthlyReport | ScoreformError | None:
        """The monthly counts, once they are asked for and their columns are matched."""
        matched, definition = self.matched(state), state.release.definition
        if not (matched and monthly.can_count(matched) and (patients := matched.patients)):
            return None
        results = monthly.needs_test(definition.program, matched.chosen)
        key = matched.key, results, state.release.fingerprint
        return self._counts.get(
            key, lambda: monthly.counted(definition, patients, results), can_wait
        )

    def show_screen(self, tab: str, language: str, answers: Mapping[str, str], wanted: int) -> None:
        """The answers so far are entered again, also in a form that has changed since."""
        with self._lock:
            state = self.state
            release, language = state.release, state.language(language)
            current = (
                p.form for p in state.phones.values() if p.fingerprint == release.fingerprint
            )
            form = next(current, None) or PhoneForm.of(score_form(release.localisations))
            screen = workers().submit(screen_of, form, language, answers, wanted).result()
            answers = {**answers, DRAW: screen.draw}
            others = [each for each in state.phones.items() if each[0] != tab][-_MOST_PHONES:]
            phone = TrialPhone(release.fingerprint, form, language, answers, screen)
            self.state = replace(state, phones=dict([*others, (tab, phone)]))

    def zipped(self, fingerprint: str) -> bytes:
        """The zip to download. `fingerprint` is the one on the page, so users get what they saw."""
        state = self.state
        release = state.release
        if fingerprint != release.fingerprint:
            raise ScoreformError(Problem(_CHANGED, "Check it, and download again."))
        if state.problems:
            raise ScoreformError(Problem("Something above needs correcting first."))
        reviews = self.reviewed(state, can_wait=True)
        has_figures = reviews and all(isinstance(found, CutoffReview) for found in reviews)
        matched = self.matched(state)
        patients = matched.patients if matched and has_figures and matched.is_for_pack else None
        attached = self.mappings(state)
        with _BUILDING:
            (bundle,) = bundles([release])
            papers = pack(bundle, patients=patients)
        id = release.definition.score.id
        kept = release.kept_as
        outputs = {**bundle.files, kept: bundle.files[DEFINITION]}
        guide = render(
            "web/read-me.txt",
            id=id,
            release=release,
            pack=papers.file_name,
            attached=attached,
        )
        self._issue(state)
        return archive(
            {
                "READ-ME.txt": guide.encode(),
                **state.revision.files,
                **{name: text.encode() for name, text in attached.items()},
                papers.file_name: papers.pdf,
                **{f"{BUILD}/{id}/{name}": content for name, content in outputs.items()},
            }
        )

    def _issue(self, state: State) -> None:
        """From now on this version, and each reason, belong to what the zip holds."""
        reasons = {f"{key}:why:of": to for key, to in state.revision.changed.items()}
        with self._lock:
            issued = {
                **self.state.issued,
                name_of(state.release.definition): state.release.fingerprint,
            }
            self.state = replace(self.state, issued=issued)
            self.edit(reasons)


def _share(percent: str) -> float:
    try:
        number = parse_number(percent.removesuffix("%"))
    except InvalidValueError as error:
        raise ScoreformError(Problem(error.cause, error.fix, place="prevalence")) from None
    if not 0 < number < 100:
        raise ScoreformError(Problem("Give a number between 0 and 100.", place="prevalence"))
    return float(number / 100)
