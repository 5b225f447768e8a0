"""The paper's cross-test: score patients from what is printed, and compare with the evaluator."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from xml.etree.ElementTree import fromstring

from scoreform.crosstest.paper.cells import SLACK, check_cells, recorded_grids
from scoreform.crosstest.paper.reading import PageReader, Worked
from scoreform.crosstest.paper.text import MisprintError, Reader, tidy
from scoreform.expressions.nodes import TOTAL, Expression
from scoreform.expressions.numbers import Span
from scoreform.i18n.localised import LocalisedScore
from scoreform.i18n.words import Words
from scoreform.program.answers import Answer, Answers, answer_text
from scoreform.program.nodes import NOT_APPLICABLE, UNDECIDED, Decision, Given, Measurement
from scoreform.program.program import Program
from scoreform.reference.evaluator import Evaluator, Outcome, convert
from scoreform.reference.explain import actions
from scoreform.system.errors import Problem, ScoreformError
from scoreform.targets.paper.pen import PaperVerdict, score_by_pen
from scoreform.targets.paper.sheet import PHONE, FlowStep, PhoneAnswers, Sheet

_NONE = Span(Decimal(0), Decimal(0))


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

    @property
    def not_compared(self) -> Iterator[str]:
        if self.left_to_phone:
            yield f"the paper's result in {self.left_to_phone:,} cases that it leaves to the phone"
        if self.untried:
            yield f"{self.untried:,} of the paper's arrows or rows, which no case reached"


def check_paper(
    program: Program,
    localisations: Sequence[LocalisedScore],
    files: Mapping[str, bytes],
    cases: Iterable[Answers],
) -> PaperCheck:
    """`files` holds what `print_documents` gave for each edition. Raises `ScoreformError`."""
    evaluator = Evaluator(program)
    sheets: dict[Sheet, str] = {}
    """Pages that give the same instructions are scored once."""
    worked, file = 0, ""
    try:
        for localised in localisations:
            reader, card = Reader(localised), fromstring(files[f"card-{localised.language}.html"])
            for document in "card", "wall-chart", "training":
                file = f"{document}-{localised.language}.html"
                page = PageReader(reader, fromstring(files[file]), card)
                if document != "training":
                    sheets.setdefault(sheet := page.sheet(), file)
                for patient in page.worked():
                    _check_worked(evaluator, localised, sheet, patient)
                    worked += 1
        listed, checks = list(cases), []
        for sheet, file in sheets.items():  # noqa: B007
            cells = check_cells(evaluator, sheet)
            counts = _check_cases(evaluator, sheet, listed)
            checks.append(PaperCheck(2 * len(localisations), *counts, cells, worked))
    except MisprintError as error:
        fix = "Do not print it. This is a fault in scoreform: please report it with the definition."
        raise ScoreformError(Problem(str(error), fix, file)) from None
    return max(checks, key=lambda check: check.untried)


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
    evaluator: Evaluator, sheet: Sheet, cases: Iterable[Answers]
) -> tuple[int, int, int, int]:
    """Each is first written down as the paper asks: in the main unit, and in its steps."""
    questions, grids = evaluator.program.questions, recorded_grids(evaluator, sheet)
    exits = list(_exits([*sheet.flow, *sheet.results]))
    printed = {step.then for step in exits} | {UNDECIDED, NOT_APPLICABLE}
    untried = {id(step) for step in exits if step.then != PHONE}

    def written_down(name: str, answer: Answer) -> Given | None:
        question = questions[name]
        if answer is None or isinstance(answer, str):
            return answer
        assert isinstance(question, Measurement)
        number = convert(question, answer)
        return grids[name].nearest(number) if name in grids else number

    scored = sent_to_phone = left_to_phone = 0
    for case in cases:
        answers = {name: written_down(name, answer) for name, answer in case.items()}
        outcome = evaluator.evaluate(answers)
        if outcome.verdict.result is None:
            continue
        phone = _EvaluatorAsPhone(evaluator, outcome)
        verdict = score_by_pen(sheet, {**dict.fromkeys(questions), **answers}, phone)
        if fault := (
            _disagreement(sheet, verdict, outcome)
            or _in_any_case_fault(evaluator.program.decision, sheet, verdict, outcome)
            or _short_rule_fault(sheet, verdict)
        ):
            raise MisprintError(f"{fault} The patient: {_described(answers)}.")
        if outcome.verdict.result not in printed:
            raise MisprintError(f"The result '{outcome.verdict.result}' is nowhere on the page.")
        untried.difference_update(map(id, verdict.reached))
        scored += 1
        sent_to_phone += phone.is_used or verdict.result == PHONE
        left_to_phone += verdict.result == PHONE
    return scored, sent_to_phone, left_to_phone, len(untried)


def _exits(steps: Iterable[FlowStep]) -> Iterator[FlowStep]:
    for step in steps:
        yield from [step] if isinstance(step.then, str) else _exits(step.then)


def _check_worked(
    evaluator: Evaluator, localised: LocalisedScore, sheet: Sheet, patient: Worked
) -> None:
    outcome = evaluator.evaluate(patient.answers)
    items = evaluator.program.items if patient.total else ()
    points = {name: patient.points.get(name, _NONE) for name in items}
    verdict = PaperVerdict(
        patient.result, frozenset(outcome.verdict.possible), points, patient.total
    )
    if fault := _disagreement(sheet, verdict, outcome) or _key_fault(localised, patient, outcome):
        raise MisprintError(f"{fault} The worked patient: {_described(patient.answers)}.")


def _key_fault(localised: LocalisedScore, patient: Worked, outcome: Outcome) -> str | None:
    if patient.actions is None or patient.result == PHONE:
        return None
    labels = (localised.program.decision.results[name].label for name in outcome.verdict.possible)
    maybe = {tidy(localised.say("form.maybe", result=label)) for label in labels}
    if (
        patient.actions != tuple(map(tidy, actions(Words(localised), outcome)))
        or {*patient.maybe} - maybe
    ):
        return f"The key says '{' '.join((*patient.maybe, *patient.actions))}', unlike the phone."
    return None


def _in_any_case_fault(
    decision: Decision, sheet: Sheet, verdict: PaperVerdict, outcome: Outcome
) -> str | None:
    if verdict.result != UNDECIDED:
        return None
    mildest = max(verdict.possible - {PHONE}, key=decision.answers.index)
    on_paper = mildest if mildest in sheet.in_any_case else None
    if on_paper == decision.in_any_case(outcome.verdict.possible) or (
        PHONE in verdict.possible and not on_paper
    ):
        return None
    return "The paper and the phone differ on what to do in any case."


def _disagreement(sheet: Sheet, verdict: PaperVerdict, outcome: Outcome) -> str | None:
    if verdict.result not in (PHONE, outcome.verdict.result):
        return (
            f"The paper gives '{verdict.result}' where the phone gives '{outcome.verdict.result}'."
        )
    if verdict.result == UNDECIDED and PHONE not in verdict.possible:
        # A row that no total can reach is not printed.
        mildest = outcome.verdict.possible[-1]
        if mildest not in verdict.possible or not verdict.possible <= {*outcome.verdict.possible}:
            return f"The paper leaves {sorted(verdict.possible)} possible, unlike the phone."
    if not (verdict.points and outcome.verdict.scored):
        return None
    error = sheet.rounding.error if sheet.rounding else SLACK
    printed = [*verdict.points.items()]
    for name, found in *printed, (TOTAL, verdict.total):
        exact = outcome.span(name)
        if found == exact:
            continue
        if not (found and exact) or any(
            abs(a - b) > error for a, b in zip(found, exact, strict=True)
        ):
            return f"The paper gives {found} for {name} where the phone gives {exact}."
    return None


def _short_rule_fault(sheet: Sheet, verdict: PaperVerdict) -> str | None:
    if not (sheet.short_rule and verdict.total and verdict.total.exact is not None):
        return None
    applies = any(all(verdict.points[name] != _NONE for name in set_) for set_ in sheet.short_rule)
    last = sheet.results[-1].test
    agrees = last is not None and applies != last.holds({TOTAL: verdict.total})
    return None if agrees else "The quick check disagrees with the total."


def _described(answers: Answers) -> str:
    return " ".join(f"{name}={answer_text(answer)}" for name, answer in answers.items())
