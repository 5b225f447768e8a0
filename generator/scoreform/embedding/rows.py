"""The score's own rows, fitted to a host: reused answers are calculated, and no longer asked."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from scoreform.embedding.entries import Reuse
from scoreform.embedding.host import Host
from scoreform.embedding.lowering import HostAnswers, asking_field
from scoreform.embedding.names import asked_field, group_of, host_field, stamp_of
from scoreform.engines.xform import REFERENCE
from scoreform.logic.compile import compile_logic
from scoreform.logic.terms import ONE, Field, Term, all_of, any_of, choose, equals
from scoreform.program import fields
from scoreform.program.answers import VISIT_DATE
from scoreform.program.nodes import Question
from scoreform.releasing.release import Release
from scoreform.targets.xlsform.forms import score_rows
from scoreform.targets.xlsform.programme import metadata_rows, programme_rows
from scoreform.targets.xlsform.rows import SurveyRow
from scoreform.targets.xlsform.xpath import xpath

_BEGIN, _END = "begin_group", "end_group"


def embedded_rows(release: Release, reuse: Reuse, host: Host) -> list[SurveyRow]:
    about = release.definition.program.about
    fitting = _Fitting(release, reuse, host)
    rows = list(fitting.rows(score_rows(release.localisations)))
    stamp = f"'{about.id} {about.version} {release.fingerprint}'"
    warning = "Written by scoreform embed, which replaces this whole group when it is run again"
    return [
        SurveyRow(
            _BEGIN,
            group_of(about.id),
            lambda r: r.localised.program.about.title,
            explanation=warning,
        ),
        SurveyRow("calculate", stamp_of(about.id), calculation=stamp),
        *fitting.answers.rows.values(),
        *rows,
        SurveyRow(_END, ""),
    ]


def _calculated(row: SurveyRow, value: Term, relevant: Term = True) -> SurveyRow:
    kind = row.type if row.type in ("integer", "decimal", "date") else "calculate"
    return SurveyRow(kind, row.name, relevant=relevant, calculation=xpath(value))


class _Fitting:
    def __init__(self, release: Release, reuse: Reuse, host: Host) -> None:
        self.program = program = release.definition.program
        self.reuse, self.host = reuse, host
        self.answers = HostAnswers(program, compile_logic(program), reuse)
        self.given: dict[str, Term] = {}
        """What the host puts into each field of a reused question."""
        self.owners: dict[str, Question] = {}
        """The reused question that each row belongs to."""
        for question in (q for q in program.questions.values() if q.name in reuse.questions):
            self.given |= (given := self.answers.fields(question))
            own = [*given, *fields.fields_of(question), fields.confirmed_field(question.name)]
            others = program.questions.keys() - {question.name}
            self.owners |= {name: question for name in own if name not in others}
        self.programme = programme_rows(program)
        # An age depends on this date, so it is not taken for granted.
        has_birth_date = any(q.from_birth_date for q in program.measurements.values())
        self.asks_date = has_birth_date and VISIT_DATE not in reuse.recorded

    def rows(self, rows: Sequence[SurveyRow]) -> Iterator[SurveyRow]:
        metadata = {row.name for row in metadata_rows(self.program)}
        screen: list[SurveyRow] = []
        depth = 0
        for row in rows:
            depth += (row.type == _BEGIN) - (row.type == _END)
            screen.append(row)
            if depth:
                continue
            if row.type == _END:
                yield from self._screen(screen[0], screen[1:-1])
            elif row.name not in metadata or (row.type == "today" and self.asks_date):
                yield row
            screen = []

    def _screen(self, start: SurveyRow, rows: list[SurveyRow]) -> Iterator[SurveyRow]:
        """Calculations go before the screen, which may be hidden when it has nothing to ask."""
        recorded = {row.name: field for field, own in self.programme.items() for row in own}
        kept: list[SurveyRow] = []
        after: list[SurveyRow] = []
        needed: list[Term] = []
        for row in rows:
            question, shown = self.owners.get(row.name), all_of(start.relevant, row.relevant)
            if row.name in recorded:
                for fitted in self._recorded(row, recorded[row.name]):
                    yield from () if fitted.label else [fitted]
                    kept += [fitted] if fitted.label else []
            elif question is None:
                kept.append(row)
                needed.append(True)
            elif row.name == fields.confirmed_field(question.name):
                after.append(replace(row, relevant=shown, trigger=self._changes(row, question)))
            elif row.name not in self.given:
                yield replace(row, relevant=shown)
            elif self.reuse.is_never_asked(question):
                yield _calculated(row, self.given[row.name], shown)
            else:
                asks, own = equals(Field(asking_field(question.name)), ONE), asked_field(row.name)
                yield _calculated(row, choose(asks, Field(own), self.given[row.name]), shown)
                relevant, trigger = all_of(asks, row.relevant), _on_asked(row.trigger)
                kept.append(replace(row, name=own, relevant=relevant, trigger=trigger))
                needed.append(asks)
        if kept:
            yield replace(start, relevant=all_of(start.relevant, any_of(*needed)))
            yield from (*kept, SurveyRow(_END, ""))
        yield from after

    def _recorded(self, row: SurveyRow, field: str) -> Iterator[SurveyRow]:
        """The host says who, where and when. Only what the definition asks for is asked again."""
        if field in self.reuse.recorded:
            if row.name == field:
                kind = "date" if field == VISIT_DATE else "text"
                value = self.answers.value(self.reuse.recorded[field])
                yield _calculated(replace(row, type=kind), value)
        elif field in self.program.record:
            # In a repeat, the last record has many answers.
            yield replace(row, default="") if self.host.repeats else row
        elif field == VISIT_DATE:
            yield row if self.asks_date else SurveyRow("hidden", field, default="today()")

    def _changes(self, row: SurveyRow, question: Question) -> str:
        """A confirmation is withdrawn when its number changes. Only questions can set that off."""
        typed = [name for name in REFERENCE.findall(row.trigger) if name != VISIT_DATE]
        sources = (
            host_field(source.name).name
            for source in self.reuse.host_fields(question.name)
            if source.node.is_question
            and self.host.form.repeats_around(source.node.path) == self.host.repeats
        )
        return ", ".join(f"${{{name}}}" for name in (*map(asked_field, typed), *sources))


def _on_asked(trigger: str) -> str:
    return REFERENCE.sub(lambda found: f"${{{asked_field(found[1])}}}", trigger)
