"""One decision for one patient, as the paper gives it and as the evaluator does."""

from collections import defaultdict
from collections.abc import Mapping
from decimal import Decimal
from typing import NamedTuple

from scoreform.crosstest.paper.cells import SLACK, as_shown
from scoreform.crosstest.paper.text import tidy
from scoreform.crosstest.paper.worked import Working
from scoreform.expressions.numbers import Span
from scoreform.program.display import Display
from scoreform.program.nodes import UNDECIDED, Given
from scoreform.program.program import Program
from scoreform.reference.evaluator import Outcome
from scoreform.targets.paper.missing import (
    ADD_TWICE,
    ANY_POINTS,
    BOTH_WAYS,
    EVERY_TOTAL,
    STOP,
    USE_IT,
)
from scoreform.targets.paper.pen import PaperVerdict
from scoreform.targets.paper.sheet import (
    HIGHEST_ITEM,
    PHONE,
    FlowStep,
    IfMissing,
    Sheet,
    Values,
    names_in,
    names_read,
)
from scoreform.targets.paper.values import PRORATED_STEP
from scoreform.targets.paper.wording import PaperWords, per_unit, with_values

NO_POINTS = Span(Decimal(0), Decimal(0))
_NO_ADVICE = IfMissing((), (), (), by_known_points=False)
_SILENT = "It does not say what to do when an answer is missing."


class Readings(NamedTuple):
    program: Program
    displays: Mapping[str, Display | None]
    """Of the values that actions give."""
    name: str
    sheet: Sheet
    paper: PaperVerdict
    outcome: Outcome

    def fault(self) -> str | None:
        return (
            self.disagreement()
            or self._box_in_doubt()
            or self._points_in_doubt()
            or self._in_any_case()
            or self._short_rule()
            or self._values()
        )

    def disagreement(self) -> str | None:
        paper, phone = self.paper, self.outcome.verdicts[self.name]
        if paper.result not in (PHONE, phone.result):
            return f"The paper gives '{paper.result}' where the phone gives '{phone.result}'."
        # A row that no total can reach is not printed.
        fits = {*phone.possible[-1:]} <= paper.possible <= {*phone.possible}
        if paper.result == UNDECIDED and not (fits or PHONE in paper.possible):
            return f"The paper leaves {sorted(paper.possible)} possible, unlike the phone."
        if not (paper.points and phone.scored):
            return None
        error = self.sheet.rounding.error if self.sheet.rounding else SLACK
        error += PRORATED_STEP / 2 if self.sheet.total in self.outcome.assumed else 0
        for name, found in *paper.points.items(), (self.sheet.total, paper.total):
            if found == (exact := self.outcome.span(name)):
                continue
            if not (found and exact) or any(
                abs(a - b) > error for a, b in zip(found, exact, strict=True)
            ):
                return f"The paper gives {found} for {name} where the phone gives {exact}."
        return None

    def _box_in_doubt(self) -> str | None:
        """The pen goes both ways. What is printed must come to the same."""
        rules = (self.sheet.if_missing or _NO_ADVICE).rules
        for step in self.paper.doubted:
            if step is self.sheet.excluded:
                if USE_IT not in rules:
                    return _SILENT
            elif STOP in rules:
                if self.paper.result not in (UNDECIDED, PHONE):
                    return (
                        f"The paper leaves undecided someone whose result is '{self.paper.result}'."
                    )
            elif BOTH_WAYS not in rules and not (self.paper.points and self._total is None):
                return _SILENT
        return None

    @property
    def _total(self) -> Decimal | None:
        return self.paper.total.exact if self.paper.total else None

    def _points_in_doubt(self) -> str | None:
        paper, advice = self.paper, self.sheet.if_missing or _NO_ADVICE
        if not paper.points or self._total is not None:
            return None
        open_items = [name for name, span in paper.points.items() if not span or span.exact is None]
        known = sum(
            (span.low for span in paper.points.values() if span and span.exact is not None),
            Decimal(0),
        )
        tested = {*names_in(*(step.test for step in paper.doubted))}
        if not tested.isdisjoint([*open_items, HIGHEST_ITEM]) and ANY_POINTS not in advice.rules:
            return _SILENT
        shortcut = next((s for s in advice.shortcuts if open_items[0] in s.items), None)
        if shortcut and len(open_items) == 1:
            found = self._row_for(shortcut.results, known)
        elif ADD_TWICE in advice.rules:
            most = sum((span.high for span in paper.points.values() if span), Decimal(0))
            ends = {self._row_for(self.sheet.results, total) for total in (known, most)}
            found = ends.pop() if len(ends) == 1 else UNDECIDED
        else:
            return None if EVERY_TOTAL in advice.rules else _SILENT
        if found != paper.result:
            return (
                f"For a missing answer the paper gives '{found}', and the phone '{paper.result}'."
            )
        mildest = self.outcome.verdicts[self.name].possible[-1]
        if advice.by_known_points and self._row_for(self.sheet.results, known) != mildest:
            return "The paper and the phone differ on what to do in any case."
        return None

    def _row_for(self, rows: tuple[FlowStep, ...], total: Decimal) -> str:
        values: Values = defaultdict(lambda: None, {self.sheet.total: total})
        return next((str(row.then) for row in rows if row.is_taken(values)), UNDECIDED)

    def _in_any_case(self) -> str | None:
        if self.paper.result != UNDECIDED:
            return None
        decision, possible = self.program.decisions[self.name], self.paper.possible
        mildest = max(possible - {PHONE}, key=decision.answers.index)
        on_paper = mildest if mildest in (self.sheet.if_missing or _NO_ADVICE).in_any_case else None
        on_phone = decision.in_any_case(self.outcome.verdicts[self.name].possible)
        # A row that says to use the phone leaves open which result is the mildest.
        if on_paper == on_phone or PHONE in possible:
            return None
        return "The paper and the phone differ on what to do in any case."

    def _short_rule(self) -> str | None:
        sheet, points = self.sheet, self.paper.points
        if not sheet.short_rule or self._total is None:
            return None
        applies = any(all(points[name] != NO_POINTS for name in set_) for set_ in sheet.short_rule)
        last = sheet.results[-1].test
        agrees = last is not None and applies != last.holds({sheet.total: self._total})
        return None if agrees else "The quick check disagrees with the total."

    def _results_acted_on(self) -> list[str]:
        verdict = self.outcome.verdicts[self.name]
        sure = self.program.decisions[self.name].in_any_case(verdict.possible)
        return [*filter(None, (sure, verdict.result))]

    def _values(self) -> str | None:
        """The paper may lack a value that the phone has, but never gives another."""
        decision = self.program.decisions[self.name]
        for result in self._results_acted_on() if decision.quoted else ():
            for name in decision.values_in(result):
                found, exact = self.paper.quoted.get(name), self._on_phone(name)
                rate = name not in self.paper.quoted and per_unit(self.program, name)
                if rate and (measured := self.outcome.exact(rate.measurement)) is not None:
                    dose = rate.number * measured
                    found = as_shown(self.displays[name], min(dose, rate.most or dose))
                if found is not None and found != exact:
                    return f"The paper gives {found} for {name} where the phone gives {exact}."
        return None

    def _on_phone(self, name: str) -> Decimal | None:
        return as_shown(self.displays[name], self.outcome.exact(name))

    def key_fault(self, words: PaperWords, working: Working) -> str | None:
        if working.actions is None or working.result == PHONE:
            return None
        say, possible = words.localised.say, self.outcome.verdicts[self.name].possible
        maybe = {tidy(say("form.maybe", result=words.result(self.name, r))) for r in possible}
        values = self.outcome.values
        looked_up = {
            table.name: self._on_phone(table.name)
            if all(isinstance(values[n], Given) for n in names_read(table))
            else None
            for table in self.sheet.quoted
        }
        *sure, own = (with_values(words, result, looked_up) for result in self._results_acted_on())
        expected = [*(say("form.in_any_case", action=action) for action in sure), own]
        if working.actions != tuple(map(tidy, filter(None, expected))) or {*working.maybe} - maybe:
            return (
                f"The key says '{' '.join((*working.maybe, *working.actions))}', unlike the phone."
            )
        return None
