"""The part of a form that the audit runs, and the part that each of its rows plays."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from scoreform.crosstest.audit.binding import Binding
from scoreform.crosstest.audit.outline import Outline
from scoreform.engines.xform import XForm
from scoreform.system.errors import Problem, ScoreformError, did_you_mean


@dataclass(frozen=True)
class AuditScope:
    outline: Outline
    binding: Binding
    form: XForm
    """The excerpt."""
    rows: list[str]
    """All that it has, in the form's order."""
    fixed: Mapping[str, str]
    """The values that the user has set."""
    surroundings: list[str]
    """The fields that can affect the score and are no part of it, such as consent."""
    displays: Mapping[str, list[str]]
    """The rows that show a worker each total or result."""
    blockers: list[str]
    """Required notes. No record can be finished while one is shown."""
    left_out: list[str]
    """Displays that cannot be run."""

    @cached_property
    def fields(self) -> list[str]:
        """All that the audit fills in, in the form's order."""
        filled = {*self.binding.input_rows, *self.surroundings, *self.fixed}
        return [row for row in self.rows if row in filled]

    @cached_property
    def _readings(self) -> Mapping[str, list[str]]:
        found: dict[str, list[str]] = {}
        for reader in (self.outline.rows[name] for name in self.rows):
            for column, read in reader.reads.items():
                for row in dict.fromkeys(read):
                    found.setdefault(row, []).append(reader.expressions[column])
        return found

    def reading(self, row: str) -> list[str]:
        """The expressions that read it."""
        return self._readings.get(row, [])

    def behind(self, row: str) -> list[str]:
        return self.outline.behind([row], self.fields)


def scope_of(outline: Outline, binding: Binding, answers: Mapping[str, str]) -> AuditScope:
    """Raises `ScoreformError` if the score reads a row that cannot be run."""
    fixed = {_set_row(outline, binding, name): text for name, text in answers.items()}
    wanted = [*binding.input_rows, *fixed, *binding.output_rows]
    supplied = _supplied(outline, binding, [*binding.input_rows, *fixed])
    given = [*binding.input_rows, *fixed, *supplied]
    core = outline.behind(wanted, given)
    problems = [*_obstacles(outline, core, given), *_bypassed(outline, binding, core, fixed)]
    if problems:
        raise ScoreformError(*problems)

    displays = {output: list(_displays(outline, binding, output)) for output in binding.outputs}
    every = dict.fromkeys(row for rows in displays.values() for row in rows)
    needs = {row: outline.behind([row, *_quoted(outline, binding, row)], given) for row in every}
    left_out = [row for row in every if any(_obstacles(outline, needs[row], given))]
    blockers = [
        row
        for row, node in outline.form.nodes.items()
        if node.is_note and {"required", "relevant"} <= node.bind.keys()
        if not outline.is_computed(row) and {*outline.behind([row], given)} <= {*core, row}
        if not any(_obstacles(outline, [row], given))
    ]
    kept = {*core, *blockers}.union(*(needs[row] for row in every if row not in left_out))
    rows = [row for row in outline.rows if row in kept]
    return AuditScope(
        outline,
        binding,
        outline.excerpt(kept, given),
        rows,
        fixed,
        surroundings=[
            r for r in rows if r in supplied or (r not in given and _is_filled_in(outline, r))
        ],
        displays={output: [r for r in own if r in kept] for output, own in displays.items()},
        blockers=blockers,
        left_out=left_out,
    )


def _supplied(outline: Outline, binding: Binding, given: list[str]) -> list[str]:
    """Values from another dialect that only say what is asked, such as an age from a contact.

    They cannot be worked out, so they are tried like the answers to a question.
    """
    scored = outline.operands(binding.output_rows, given)
    return [
        name
        for name, row in outline.rows.items()
        if row.foreign.keys() & {"calculate", "type"} and name not in (*scored, *given)
        if {*outline.behind(outline.reads(name, ["calculate"]))}.isdisjoint(binding.input_rows)
    ]


def set_aside(scope: AuditScope) -> Iterator[str]:
    """The rows in another dialect."""
    for name, row in scope.outline.rows.items():
        if row.foreign:
            yield f"{scope.outline.named(name)} ({', '.join(row.foreign.values())})"


def unmapped_notes(scope: AuditScope) -> list[str]:
    """Those that the score shows or hides, and first those that read a total or a result.

    They cannot be judged, because a note may rightly be for only some people with one result.
    """
    outline, outputs = scope.outline, scope.binding.output_rows
    score = outline.operands(outputs, scope.fields).union(scope.binding.input_rows)
    notes = (row for row, node in outline.form.nodes.items() if node.is_note and row not in outputs)
    reads = {note: outline.operands(outline.shown_by(note), ()) & score for note in notes}
    return sorted(filter(reads.get, reads), key=lambda note: reads[note].isdisjoint(outputs))


def _set_row(outline: Outline, binding: Binding, name: str) -> str:
    found, file = outline.find(name), outline.form.file
    if not found:
        raise ScoreformError(
            Problem(f"It has no row '{name}'.", did_you_mean(name, outline.rows), file)
        )
    if len(found) > 1:
        fix = f"Write one of: {', '.join(f'/{outline.rows[row].path}' for row in found)}."
        raise ScoreformError(Problem(f"Several rows are called '{name}'.", fix, file))
    if found[0] in (*binding.input_rows, *binding.output_rows):
        cause = f"'{name}' is a part of the score, so it cannot be set."
        raise ScoreformError(Problem(cause, "Leave it out of --set.", file))
    return found[0]


def _is_filled_in(outline: Outline, row: str) -> bool:
    """A question, or a hidden field that an app fills."""
    node = outline.form.nodes[row]
    is_hidden = not (node.control or node.default or outline.is_computed(row))
    return outline.is_asked(row) or (is_hidden and not outline.is_group(row))


def _obstacles(outline: Outline, rows: list[str], given: list[str]) -> Iterator[Problem]:
    for name in rows:
        row, file, place = outline.rows[name], outline.form.file, outline.named(name)
        live = [*outline.live(name, given), "choices", *([] if name in given else ["type"])]
        for column in live:
            if column in row.foreign:
                cause = f"The score needs this row, but ODK cannot run it: {row.foreign[column]}."
                fix = "Rewrite it for ODK."
                if column in ("type", "calculate"):
                    fix = f"Map a question to it, or use --set {outline.written(name)}=VALUE."
                yield Problem(cause, fix, file, place=place)


def _bypassed(
    outline: Outline, binding: Binding, core: list[str], fixed: Mapping[str, str]
) -> Iterator[Problem]:
    """An answer that is put into a calculated row would not reach what reads that row's inputs."""
    for name in filter(outline.is_computed, binding.input_rows):
        inputs = outline.behind(outline.reads(name, ["calculate"]))
        for row in inputs:
            if row in core and row not in fixed and outline.is_asked(row):
                if row in outline.behind(outline.shown_by(name)):
                    continue
                cause = f"This row is worked out from '{row}', which the score reads too."
                fix = f"Map the question to '{row}', with 'codes', 'ticked' or a formula."
                yield Problem(cause, fix, outline.form.file, place=outline.named(name))


def _displays(outline: Outline, binding: Binding, output: str) -> Iterator[str]:
    source = binding.outputs[output]
    for row, node in outline.form.nodes.items():
        if not node.control or "hidden" in node.appearance.split():
            continue
        reads = [*outline.quoted_by(row), *outline.shown_by(row)] if node.is_note else []
        if row in source.rows or leads_to(outline, binding, [*reads, row], output):
            yield row


def _quoted(outline: Outline, binding: Binding, row: str) -> list[str]:
    """Those of the values in a label that come from a total or a result."""
    quoted = outline.quoted_by(row)
    return [q for q in quoted if any(leads_to(outline, binding, [q], o) for o in binding.outputs)]


def leads_to(outline: Outline, binding: Binding, rows: list[str], output: str) -> bool:
    """Whether one of the rows is worked out from this total or result, and not through another."""
    return not outline.operands(rows, binding.output_rows).isdisjoint(binding.outputs[output].rows)
