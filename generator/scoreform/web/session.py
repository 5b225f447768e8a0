"""One opened score, with all that has been typed and uploaded for it. It lives in memory."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from math import inf
from threading import Lock
from time import perf_counter
from typing import Generic, TypeVar

from scoreform.accuracy.assessment import CutoffReview, review
from scoreform.adapting.diff import Diff, diff
from scoreform.adapting.pack import pack
from scoreform.building.bundle import DEFINITION, bundles
from scoreform.definition.loading import Definition
from scoreform.engines.workers import workers
from scoreform.expressions.numbers import parse_number
from scoreform.formats.html import render
from scoreform.formats.xlsx import archive
from scoreform.program.fields import DRAW, LAB_RESULT
from scoreform.releasing.release import Release
from scoreform.system.errors import InvalidValueError, Problem, ScoreformError
from scoreform.targets.xlsform.forms import score_form
from scoreform.web.boxes import Boxes, Typed
from scoreform.web.matching import Matching
from scoreform.web.opening import BUILD, Folder
from scoreform.web.phone import PhoneScreen, screen_of
from scoreform.web.revising import Reviser, Revision

T = TypeVar("T")

_QUICK_SECONDS = 0.15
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
    xml: str
    language: str
    answers: Mapping[str, str]
    screen: PhoneScreen


@dataclass(frozen=True)
class State:
    """Replaced whole, so that a page can be drawn from it while the next edit arrives."""

    typed: Typed
    revision: Revision
    sound: Revision
    """The last revision that could be built. The page shows its results until there is another."""
    card_language: str = ""
    phone: TrialPhone | None = None
    matching: Matching | None = None

    @property
    def release(self) -> Release:
        assert self.sound.release
        return self.sound.release

    def language(self, wanted: str) -> str:
        codes = [localised.language for localised in self.release.localisations]
        return wanted if wanted in codes else codes[0]


class EditSession:
    def __init__(self, opened: Definition, files: Mapping[str, bytes], folder: Folder) -> None:
        folder.hold(files)
        self.boxes = Boxes(opened)
        self._reviser = Reviser(self.boxes, files, folder)
        first = self._reviser.revise(self.boxes.initial)
        if not first.release:
            raise ScoreformError(*(p for problems in first.problems.values() for p in problems))
        self.state = State(self.boxes.initial, first, first)
        self._lock = Lock()
        self._diff = LastResultCache[Diff]()
        self._reviews = LastResultCache[CutoffReview](), LastResultCache[CutoffReview]()

    def edit(self, sent: Typed) -> None:
        with self._lock:
            state = self.state
            typed = self.boxes.merged(state.typed, sent)
            revision = self._reviser.revise(typed, state.sound)
            sound = revision if revision.release else state.sound
            language = sent.get("card", state.card_language)
            self.state = replace(
                state, typed=typed, revision=revision, sound=sound, card_language=language
            )

    def compared(self, state: State, can_wait: bool) -> Diff | ScoreformError | None:
        definitions = self.boxes.base, state.release.definition
        return self._diff.get(
            state.sound.logic | state.sound.actions, lambda: diff(*definitions), can_wait
        )

    def match(self, matching: Matching | None) -> None:
        with self._lock:
            if not matching:  # The caches' keys would keep the patients' rows in memory.
                self._reviews = LastResultCache(), LastResultCache()
            self.state = replace(self.state, matching=matching)

    def reviewed(self, state: State, can_wait: bool) -> list[CutoffReview | ScoreformError | None]:
        """The cut-off review of the edited score and, if its logic is changed, of its base."""
        if not (state.matching and (patients := state.matching.patients)):
            return []
        percent = state.matching.chosen.get("prevalence", "").strip()
        key = state.matching.upload, repr(patients.mapping), patients.outcome, percent

        def of(definition: Definition) -> Callable[[], CutoffReview]:
            return lambda: review(
                definition,
                patients.data,
                patients.outcome or LAB_RESULT,
                mapping=patients.mapping,
                lab=patients.lab,
                prevalence=_share(percent) if percent else None,
                by=(),
            )

        now, before = self._reviews
        logic = state.sound.logic
        found = [now.get((key, logic), of(state.release.definition), can_wait)]
        return [*found, before.get(key, of(self.boxes.base), can_wait)] if logic else found

    def show_screen(self, language: str, answers: Mapping[str, str], wanted: int) -> None:
        """The answers so far are entered again, also in a form that has changed since."""
        with self._lock:
            state = self.state
            release, last = state.release, state.phone
            is_current = last and last.fingerprint == release.fingerprint
            xml = last.xml if last and is_current else score_form(release.localisations).xml
            language = state.language(language)
            screen = workers().submit(screen_of, xml, language, answers, wanted).result()
            phone = TrialPhone(
                release.fingerprint, xml, language, {**answers, DRAW: screen.draw}, screen
            )
            self.state = replace(state, phone=phone)

    def zipped(self, fingerprint: str) -> bytes:
        """The zip to download. `fingerprint` is the one on the page, so users get what they saw."""
        state = self.state
        release = state.release
        if state.revision.problems:
            raise ScoreformError(Problem("Something above needs correcting first."))
        if fingerprint != release.fingerprint:
            raise ScoreformError(Problem("The score has changed.", "Check it, and try again."))
        reviews = self.reviewed(state, can_wait=True)
        has_figures = reviews and all(isinstance(found, CutoffReview) for found in reviews)
        patients = state.matching.patients if state.matching and has_figures else None
        with _BUILDING:
            (bundle,) = bundles([release])
            papers = pack(bundle, patients=patients)
        id = release.definition.score.id
        kept = release.kept_as
        outputs = {**bundle.files, kept: bundle.files[DEFINITION]}
        guide = render("web/read-me.txt", id=id, release=release, pack=papers.file_name)
        return archive(
            {
                "READ-ME.txt": guide.encode(),
                **state.revision.files,
                papers.file_name: papers.pdf,
                **{f"{BUILD}/{id}/{name}": content for name, content in outputs.items()},
            }
        )


def _share(percent: str) -> float:
    try:
        number = parse_number(percent.removesuffix("%"))
    except InvalidValueError as error:
        raise ScoreformError(Problem(error.cause, error.fix, place="prevalence")) from None
    if not 0 < number < 100:
        raise ScoreformError(Problem("Give a number between 0 and 100.", place="prevalence"))
    return float(number / 100)
