"""The paper's cross-test: score patients from what is printed, and compare with the evaluator."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element, fromstring

from scoreform.crosstest.paper.cells import check_cells, recorded_grids
from scoreform.crosstest.paper.pdf import check_pdf
from scoreform.crosstest.paper.reading import PageReader
from scoreform.crosstest.paper.readings import NO_POINTS, Readings
from scoreform.crosstest.paper.text import MisprintError, Reader, every, says
from scoreform.crosstest.paper.worked import Worked, worked_patients
from scoreform.expressions.nodes import Expression
from scoreform.expressions.numbers import Span
from scoreform.i18n.localised import LocalisedScore
from scoreform.program.answers import Answer, Answers, answer_text
from scoreform.program.display import Display, display_of
from scoreform.program.nodes import NOT_APPLICABLE, UNDECIDED, Given
from scoreform.program.program import Program
from scoreform.reference.evaluator import Evaluator, Outcome, convert
from scoreform.system.errors import Problem, ScoreformError
from scoreform.targets.paper.booklet import parts_of
from scoreform.targets.paper.pen import PaperVerdict, score_by_pen
from scoreform.targets.paper.sheet import PHONE, Asking, FlowStep, PhoneAnswers, Sheet, Value

_DOCUMENTS = ("card", "wall-chart", "training")


@dataclass(frozen=True)
class PaperCheck:
    pages: int
    """The cards and wall charts that were read."""
    cases: int
    """Each was scored from every one of them."""
    sent_to_phone: int
    """The cases that met a step which the paper hands to the phone."""
    left_to_phone: int
    """Of those, the ones whose total is too close to a cut-off for the paper to give a result."""
    untried: int
    """The arrows and rows of results that no case reached."""
    cells: int
    """Of the look-up tables of one card."""
    worked_patients: int
    """Of the wall charts and the training sheets."""

    unread_pdfs: tuple[str, ...] = ()
    """The languages in whose PDFs only the numbers and the Latin words can be read back."""

    @property
    def not_compared(self) -> Iterator[str]:
        if self.left_to_phone:
            yield f"the paper's result in {self.left_to_phone:,} cases that it leaves to the phone"
        if self.untried:
            yield f"{self.untried:,} of the paper's arrows or rows, which no case reached"
        if self.unread_pdfs:
            yield f"the letters of the PDFs in {', '.join(self.unread_pdfs)} with their HTML"


Sheets = tuple[tuple[str, Sheet], ...]
"""Each decision's name, and what one document says about it."""


def check_paper(
    program: Program,
    localisations: Sequence[LocalisedScore],
    files: Mapping[str, bytes],
    cases: Iterable[Answers],
) -> PaperCheck:
    """`files` holds what `print_documents` gave for each language. Raises `ScoreformError`."""
    evaluator = Evaluator(program)
    printed: dict[Sheets, str] = {}
    """Pages that give the same instructions are scored once."""
    pages: dict[str, Element] = {}
    worked, file, unread = 0, "", []
    try:
        for localised in localisations:
            parts = {name: Reader(part) for name, part in parts_of(localised).items()}
            whole = Reader(localised)
            cards: dict[str, PageReader] = {}
            for document in _DOCUMENTS:
                file = f"{document}-{localised.language}.html"
                pages[file] = page = fromstring(files[file])
                if document == "card" and (apart := f"tables-{localised.language}.html") in files:
                    pages[apart] = fromstring(files[apart])
                    page = Element("div")
                    page.extend([pages[file], pages[apart]])
                if document != "training":
                    readers = _readers(parts, page, cards)
                    cards = cards or readers
                    noted: dict[str, Asking] = {}
                    sheets = tuple((n, _in_any_order(r.sheet(noted))) for n, r in readers.items())
                    printed.setdefault(sheets, file)
                    _require_every_check(whole, sheets, page)
                for patient in worked_patients(whole, parts, page):
                    _check_worked(evaluator, parts, dict(sheets), patient)
                    worked += 1
        listed, checks = list(cases), []
        for sheets, file in printed.items():  # noqa: B007
            cells = sum(check_cells(evaluator, name, sheet) for name, sheet in sheets)
            counts = _check_cases(evaluator, sheets, listed)
            checks.append(PaperCheck(2 * len(localisations), *counts, cells, worked))
        for name, page in pages.items():
            file = f"{name.removesuffix('.html')}.pdf"
            if not check_pdf(files[file], page):
                unread.append(page.get("lang", ""))
    except MisprintError as error:
        fix = "Do not print it. This is a fault in scoreform: please report it with the definition."
        raise ScoreformError(Problem(str(error), fix, file)) from None
    check = max(checks, key=lambda check: check.untried)
    return replace(check, unread_pdfs=tuple(dict.fromkeys(unread)))


def _require_every_check(reader: Reader, sheets: Sheets, page: Element) -> None:
    """One that no sheet has stands at the end, as a sentence."""
    in_sheets = {name for _, sheet in sheets for name, _ in sheet.checks}
    for name, check in reader.program.checks.items():
        sentences = every(page, "loose-check")
        if name not in in_sheets and not any(says(s, reader.words.check(check)) for s in sentences):
            raise MisprintError(f"The check '{check.message}' is nowhere on the page.")


def _in_any_order(sheet: Sheet) -> Sheet:
    """Two pages that only list their items differently give the same total."""
    return replace(sheet, items=tuple(sorted(sheet.items, key=lambda item: item.name)))


def _readers(
    parts: Mapping[str, Reader], page: Element, cards: Mapping[str, PageReader]
) -> dict[str, PageReader]:
    sections: dict[str, Element] = {}
    for part in every(page, "decision", "tables"):
        sections.setdefault(part.get("data-name", ""), Element("div")).append(part)
    if list(sections) != list(parts):
        raise MisprintError("A classification is missing, or stands before one that it needs.")
    lists: dict[str, Element] = {}
    readers = {}
    for name, section in sections.items():
        spelled_out = section.iterfind(".//*[@class='defines']")
        lists = lists | {signs.get("data-name", ""): signs for signs in spelled_out}
        readers[name] = PageReader(parts[name], section, lists, cards.get(name))
    return readers


@dataclass
class _EvaluatorAsPhone(PhoneAnswers):
    """Answers the steps that the paper hands over, so that the reading can go on."""

    evaluator: Evaluator
    outcome: Outcome
    is_used: bool = False

    def truth(self, condition: Expression) -> bool | None:
        self.is_used = True
        return self.evaluator.truth(condition, self.outcome.values)

    def points(self, item: str) -> Span | None:
        self.is_used = True
        return self.outcome.span(item)


def _check_cases(
    evaluator: Evaluator, sheets: Sheets, cases: Iterable[Answers]
) -> tuple[int, int, int, int]:
    """Each is first written down as the paper asks: in the main unit, and in its steps."""
    program = evaluator.program
    grids = {n: g for _, sheet in sheets for n, g in recorded_grids(evaluator, sheet).items()}
    exits = {name: list(_exits([*sheet.flow, *sheet.results])) for name, sheet in sheets}
    printed = {name: {s.then for s in exits[name]} | {UNDECIDED, NOT_APPLICABLE} for name in exits}
    untried = {id(step) for steps in exits.values() for step in steps if step.then != PHONE}
    blank, displays = dict.fromkeys(program.questions), _displays(program)

    def written_down(name: str, answer: Answer) -> Given | None:
        if answer is None or isinstance(answer, str):
            return answer
        number = convert(program.measurements[name], answer)
        return grids[name].nearest(number) if name in grids else number

    scored = sent_to_phone = left_to_phone = 0
    for case in cases:
        answers = {name: written_down(name, answer) for name, answer in case.items()}
        outcome = evaluator.evaluate(answers)
        phone, results = _EvaluatorAsPhone(evaluator, outcome), []
        # Each decision is compared, so one that reads another may take the phone's result for it.
        known: dict[str, Value] = {**blank, **answers, **{n: outcome.values[n] for n in exits}}
        for name, question in program.measurements.items():
            if question.beyond:
                known[name] = question.beyond.get(str(known[name]), known[name])
        for name, sheet in sheets:
            for check, test in sheet.checks:
                given = {n: outcome.values[n] for n in known}
                is_refused = test.holds(given, _EvaluatorAsPhone(evaluator, outcome)) is False
                if is_refused != (check in outcome.contradicted):
                    raise MisprintError(f"A check is wrong for: {_described(answers)}.")
            if (result := outcome.verdicts[name].result) is None:
                continue
            verdict = score_by_pen(sheet, dict(known), phone)
            if fault := Readings(program, displays, name, sheet, verdict, outcome).fault():
                raise MisprintError(f"{fault} The patient: {_described(answers)}.")
            if result not in printed[name]:
                raise MisprintError(f"The result '{result}' is nowhere on the page.")
            untried.difference_update(map(id, verdict.reached))
            results.append(verdict.result)
        scored += bool(results)
        sent_to_phone += phone.is_used or PHONE in results
        left_to_phone += PHONE in results
    return scored, sent_to_phone, left_to_phone, len(untried)


def _displays(program: Program) -> dict[str, Display | None]:
    return {name: display_of(program, name) for name in program.quoted}


def _exits(steps: Iterable[FlowStep]) -> Iterator[FlowStep]:
    for step in steps:
        yield from [step] if isinstance(step.then, str) else _exits(step.then)


def _check_worked(
    evaluator: Evaluator, parts: Mapping[str, Reader], sheets: Mapping[str, Sheet], patient: Worked
) -> None:
    program, outcome = evaluator.program, evaluator.evaluate(patient.answers)
    displays = _displays(program)
    for name, working in patient.decisions.items():
        items = program.items_of(program.decisions[name]) if working.total else ()
        points = {item.name: working.points.get(item.name, NO_POINTS) for item in items}
        possible = frozenset(outcome.verdicts[name].possible)
        verdict = PaperVerdict(working.result, possible, points, working.total)
        readings = Readings(program, displays, name, sheets[name], verdict, outcome)
        if fault := readings.disagreement() or readings.key_fault(parts[name].words, working):
            raise MisprintError(f"{fault} The worked patient: {_described(patient.answers)}.")


def _described(answers: Answers) -> str:
    return " ".join(f"{name}={answer_text(answer)}" for name, answer in answers.items())
