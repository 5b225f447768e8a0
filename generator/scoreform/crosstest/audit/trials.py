"""The records that an audit enters, and what it notes of them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import chain, islice, permutations
from random import Random
from typing import NamedTuple

from scoreform.cases.plan import Plan
from scoreform.crosstest.audit.entries import SharedFields, Translator
from scoreform.crosstest.audit.filling import Filled, Filler
from scoreform.crosstest.audit.judging import Judge, Judgement
from scoreform.crosstest.audit.sources import Entries
from scoreform.crosstest.audit.surroundings import Surroundings
from scoreform.crosstest.session import RunTally, results_named
from scoreform.program.answers import Answer, Answers, example_answers
from scoreform.program.program import Program
from scoreform.reference.evaluator import Evaluator
from scoreform.system.errors import InvalidValueError, Problem, ScoreformError

_BACKGROUNDS = 30
_VARIED = 1_000
"""About how many records try the codes and numbers of one question."""
_PROBES = 5
_CASES_PER_CONTEXT = 30
_SETS_OF_TICKS = 60
_CASES_PER_SET = 10
_ORDERS = 6
_MOST_KEPT = 20_000


class Trial(NamedTuple):
    filled: Filled
    judgement: Judgement


@dataclass
class Gaps:
    """What could not be compared."""

    not_taken: dict[str, set[Answer]] = field(default_factory=dict)
    """By question, the answers that the form cannot hold."""
    not_allowed: dict[str, str] = field(default_factory=dict)
    """By field, a value that the form takes and the definition does not."""
    stopped_by: Counter[str] = field(default_factory=Counter)
    """The rows that keep some of the patients from being submitted."""
    stand_ins: set[str] = field(default_factory=set)
    """Fields that take the place of an answer, and that the mapping does not read."""
    unscored: set[tuple[str, str]] = field(default_factory=set)
    """Answers to the surroundings with which the form leaves out some of the score."""
    not_reached: list[str] = field(default_factory=list)
    """Choices that the points read, and to which no way was found."""
    has_contradictions: bool = False


def _well_person(program: Program, plan: Plan) -> Answers:
    """The plainest patient, with lifelike measurements if a worked example has them."""
    evaluator, plainest = Evaluator(program), plan.space.plainest()
    measured = (
        {**plainest, **{n: a for n, a in example.items() if isinstance(a, Decimal)}}
        for example in example_answers(program)
    )

    def oddity(answers: Answers) -> tuple[int, int]:
        outcome = evaluator.evaluate(answers)
        unscored = sum(not verdict.scored for verdict in outcome.verdicts.values())
        return unscored, sum(outcome.exact(item) != 0 for item in program.items)

    return min([*measured, plainest], key=oddity)


class Trials:
    def __init__(self, translator: Translator, filler: Filler, plan: Plan) -> None:
        self.translator, self.filler, self.plan = translator, filler, plan
        self.scope, self.program = translator.scope, translator.program
        self.tally, self.gaps = RunTally(filler.record.engine), Gaps()
        self.mismatched: list[Trial] = []
        self.agreed: list[Trial] = []
        """Those in which every total and result has its one value."""
        self.ever_shown: set[str] = set()
        self._seen: set[int] = set()
        self._first_taken: dict[tuple[SharedFields, tuple[Answer, ...]], int] = {}
        self._plainest, random = _well_person(self.program, plan), Random(0)
        drawn = [plan.space.draw(random) for _ in range(_BACKGROUNDS if plan.sweeps else _PROBES)]
        boundaries = plan.listed.get("boundaries", [])
        at_boundaries = random.sample(boundaries, min(len(boundaries), _BACKGROUNDS))
        self._patients = [self._plainest, *drawn, *at_boundaries]

        self.surroundings = Surroundings(translator, filler.offered)
        self.context = self.surroundings.opening(self._progress)
        self.gaps = Gaps()
        self.judge = Judge(translator, self._plainest, self.context)
        entered = (self._entered(patient, self.context) for patient in self._patients)
        self.backgrounds = [filled.entries for filled in entered if filled.can_be_submitted]
        """Finished records, the plainest first."""
        self._require_a_way_in()

    def _progress(self, context: Entries) -> int:
        binding, progress = self.scope.binding, 0
        for patient in self._patients[:_PROBES]:
            filled = self._entered(patient, context)
            given = sum(bool(filled.values[row]) for row in binding.output_rows)
            asked = len(filled.shown.intersection(binding.input_rows))
            progress += 2 * asked + given - len(filled.refused) - len(filled.lacking)
        return progress

    def _require_a_way_in(self) -> None:
        shown = set().union(*(self.filler.fill(entries).shown for entries in self.backgrounds))
        if not self.backgrounds and self.gaps.stopped_by:
            rows = "; ".join(map(self.scope.outline.named, self.gaps.stopped_by))
            cause = f"No record could be finished, because of {rows}."
        elif shown.isdisjoint(self.scope.binding.input_rows):
            cause = "The score's questions are never shown."
        else:
            return
        fix = "Answer the questions that lead to the score with --set, as in --set consent=yes."
        raise ScoreformError(Problem(cause, fix, self.scope.form.file))

    def run(self) -> None:
        self._run("random", self._patients)
        for purpose, cases in self.plan.listed.items():
            self._run(purpose, cases)
        if self.plan.sweeps:
            self._run("patterns", self.plan.space.cases())
        for entries in self._in_other_codes():
            self.count("codes", self.filler.fill(entries))
        for group in self.translator.groups:
            texts = [(row, text) for row, text in self.translator.texts_to_try(group) if text]
            for row, text in texts:
                self._vary("numbers", row, text, max(_VARIED // len(texts), _PROBES))
            for row in filter(self.scope.outline.is_asked, group.rows):
                self._vary("blanks", row, "")
        others = [*self.surroundings.beside(self.context), *self.surroundings.combined()]
        for context in (context for context in others if context != self.context):
            for entries in self.backgrounds[:_CASES_PER_CONTEXT]:
                self.count("surroundings", self.filler.fill({**entries, **context}))
        for row, text in self.surroundings.scoring():
            if (taking := self._taking(row, text)) and taking != self.context:
                self._at_thresholds(taking)
            elif not taking and row not in self.surroundings.sampled:
                self.gaps.not_reached.append(f"{row}={text}")
        for entries in list(self._in_other_orders()):
            self.count("codes", self.filler.fill(entries))

    def _taking(self, row: str, text: str) -> Entries | None:
        """Surroundings in which this answer can be given, as a district needs its region."""
        context = {**self.context, row: text}
        leading = self.scope.outline.behind([row], self.filler.fields)
        others = (c for c in self.surroundings.beside(context) if c[row] == text)
        for each in (
            context,
            *(c for c in others if any(c.get(r) != context.get(r) for r in leading)),
        ):
            for entries in self.backgrounds[:_PROBES]:
                filled = self.filler.fill({**entries, **each})
                if row in filled.shown and row not in filled.refused:
                    return each
        return None

    def _at_thresholds(self, context: Entries) -> None:
        """The definition's, and those in the form's own formulas."""
        for case in self.plan.listed.get("thresholds", ()):
            entries = self._entered(case, self.context).entries
            self.count("surroundings", self.filler.fill({**entries, **context}))
        for entries in self.backgrounds[_CASES_PER_CONTEXT:]:
            self.count("surroundings", self.filler.fill({**entries, **context}))
        for group in self.translator.groups:
            for row, text in self.translator.texts_to_try(group):
                for entries in self.backgrounds[:_PROBES]:
                    self.count("surroundings", self.filler.fill({**entries, **context, row: text}))

    def _in_other_orders(self) -> Iterator[Entries]:
        """ODK Collect stores the options of a multiple choice in the order of ticking."""
        nodes, random = self.scope.form.nodes, Random(0)
        for row in (row for row in self.filler.fields if nodes[row].control == "select"):
            records: dict[str, list[Entries]] = {}
            for trial in self.agreed:
                if " " in (ticks := trial.filled.entries[row]):
                    records.setdefault(ticks, []).append(trial.filled.entries)
            for ticks in sorted(records, key=lambda text: text.count(" "))[:_SETS_OF_TICKS]:
                options, own = ticks.split(), records[ticks]
                orders = [options[::-1], *islice(permutations(options), 1, _ORDERS)]
                for entries in random.sample(own, min(len(own), _CASES_PER_SET)):
                    yield from ({**entries, row: " ".join(order)} for order in orders)

    def _run(self, purpose: str, cases: Iterable[Answers]) -> None:
        for answers in cases:
            self.count(purpose, self._entered(answers, self.context))

    def _vary(self, purpose: str, row: str, text: str, most: int | None = None) -> None:
        for entries in self.backgrounds[:most]:
            filled = self.filler.fill({**entries, row: text})
            if row in filled.shown and filled.can_be_submitted:
                try:
                    self.translator.answers(filled.entries)
                except InvalidValueError:
                    self.gaps.not_allowed.setdefault(row, text)
                else:
                    self.count(purpose, filled)

    def _in_other_codes(self) -> Iterator[Entries]:
        """Where one answer can be entered in several ways: each once, and then at random."""
        random, tried = Random(0), set()
        for case in chain(self._patients, *self.plan.listed.values()):
            answers = {**self._plainest, **case}
            mixed: dict[str, str] = {}
            others = []
            for group in self.translator.groups:
                ways = [way.entries for way in self.translator.ways(group, answers) if way.is_exact]
                if ways[1:]:
                    mixed.update(random.choice(ways))
                    key = group, self.translator.wanted(group, answers)
                    others += [] if key in tried else ways
                    tried.add(key)
            if mixed:
                entries = self._entered(answers, self.context).entries
                yield from ({**entries, **way} for way in (*others, mixed))

    def _entered(self, case: Answers, context: Entries) -> Filled:
        """The patient or, where the form does not take an answer, the nearest one that it does."""
        translator, answers = self.translator, {**self._plainest, **case}
        ways = {group: translator.ways(group, answers) for group in translator.groups}
        keys = {group: (group, translator.wanted(group, answers)) for group in ways}
        places = {group: self._first_taken.get(keys[group], 0) for group in ways if ways[group]}
        while True:
            entries = {**dict.fromkeys(self.filler.fields, ""), **context, **self.scope.fixed}
            for group, place in places.items():
                entries.update(ways[group][place].entries)
            filled = self.filler.fill(entries)
            stops = (*filled.refused, *filled.lacking)
            group_of = ((g, row) for row in stops for g in places if row in g.rows)
            further = next(
                (pair for pair in group_of if ways[pair[0]][places[pair[0]] + 1 :]), None
            )
            if not further:
                break
            group, row = further
            places[group] += 1
            if not self.scope.outline.reads(row, ["constraint", "required", "choice_filter"]):
                self._first_taken[keys[group]] = places[group]
        self.gaps.stopped_by.update(stops)
        for group in ways:
            if group not in places or not ways[group][places[group]].is_exact:
                self._note_not_taken(group, answers, entries)
        return filled

    def _note_not_taken(self, group: SharedFields, answers: Answers, entries: Entries) -> None:
        held: Answers = {}
        with suppress(InvalidValueError):
            held = self.translator.answers(entries)
        for name, wanted in zip(
            group.questions, self.translator.wanted(group, answers), strict=True
        ):
            if held.get(name, "") != wanted:
                self.gaps.not_taken.setdefault(name, set()).add(wanted)

    def count(self, purpose: str, filled: Filled) -> None:
        """Compare a record, if it can be submitted and is new."""
        unread = self.judge.closed(filled).union(self.context.keys() - filled.shown)
        key = hash(tuple(row in unread or filled.entries[row] for row in self.filler.fields))
        if not filled.can_be_submitted or key in self._seen:
            return
        self._seen.add(key)
        try:
            judgement = self.judge.judge(filled)
        except InvalidValueError:
            self.gaps.stand_ins.update(self.judge.stand_ins(filled))
            self.gaps.has_contradictions |= purpose == "contradictions"
            return
        if len(closing := self.judge.closing(filled)) == 1 and not judgement.differences:
            self.gaps.unscored.update((row, filled.entries[row]) for row in closing)
        if not judgement.compared:
            return
        self.tally.cases[purpose] += 1
        self.tally.results.update(results_named(self.program, judgement.outcome))
        self.tally.mismatches += bool(judgement.differences)
        self.ever_shown |= filled.shown
        kept = self.mismatched if judgement.differences else self.agreed
        if len(kept) < _MOST_KEPT and (judgement.differences or self._is_decided(judgement)):
            kept.append(Trial(filled, judgement))

    def _is_decided(self, judgement: Judgement) -> bool:
        outcome = judgement.outcome
        return len(judgement.compared) == len(self.judge.outputs) and all(
            len(outcome.verdicts[name].possible) == 1
            if name in self.program.decisions
            else outcome.exact(name) is not None
            for name in judgement.compared
        )

    def tried(self, entries: Entries) -> Trial | None:
        """Without counting it. None if the record cannot be compared."""
        filled = self.filler.fill(entries)
        with suppress(InvalidValueError):
            return Trial(filled, self.judge.judge(filled)) if filled.can_be_submitted else None
        return None
