"""Cross-testing a score where it stands in its host.

The usual cross-test comes first. It answers the score's own questions, in a copy of the form where
the host's conditions cannot hide them. `surroundings` then goes in through the host's questions.
"""

from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from dataclasses import dataclass, field, replace
from functools import partial
from typing import cast

from defusedxml.minidom import parseString

from scoreform.cases.plan import Plan, plan_for
from scoreform.crosstest.run import CrossTest, Run
from scoreform.crosstest.session import RunTally
from scoreform.embedding.draft import Embedding
from scoreform.embedding.entries import Reuse
from scoreform.embedding.host import Host
from scoreform.embedding.lowering import asking_field
from scoreform.embedding.names import asked_field, prefix_of
from scoreform.embedding.remarks import some
from scoreform.embedding.surroundings import HostSurroundings, SurroundingsTally, try_surroundings
from scoreform.engines.workers import workers
from scoreform.engines.xform import REFERENCE, FormNode, XForm
from scoreform.program.answers import VISIT_DATE
from scoreform.program.program import Program
from scoreform.system.errors import InvalidValueError, Problem, ScoreformError
from scoreform.system.progress import Progress

Fixed = Mapping[str, str] | None
"""Answers to some of the host's questions."""
Binds = dict[str, dict[str, str]]
"""New expressions by path, then by attribute. An empty one is removed."""


@dataclass
class _EmbeddedRun(Run):
    codes: Mapping[str, str] = field(default_factory=dict)
    """Of each of the host's languages."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self._job = replace(self._job, renamed=self.codes)

    def surround(self, form: XForm, around: HostSurroundings) -> Future[SurroundingsTally]:
        share = workers().submit(try_surroundings, replace(self._job, form=form), self.plan, around)
        self._shares.append(cast("Future[RunTally]", share))
        return share


def crosstest_draft(draft: Embedding, answers: Fixed, progress: Progress) -> CrossTest:
    """Raises `ScoreformError` on any mismatch."""
    finish = partial(Run.passed, progress=progress)
    return _crosstest(draft, draft.form, plan_for(draft.program), answers, finish)


def crosstest_as_it_stands(
    draft: Embedding, plan: Plan, answers: Fixed, progress: Progress
) -> CrossTest:
    """Test the draft's input, which holds the score already and may have been edited."""
    host = draft.host
    if host.form.paths.keys() != draft.form.paths.keys():
        raise not_as_written(host)
    form = replace(host.form, attachments=draft.form.attachments)
    test = _crosstest(draft, form, plan, answers, partial(Run.finish, progress=progress))
    edits = [f"what else the changes by hand do ({some(host.edited_rows)})"]
    found = (replace(d, field=draft.names.field(d.field)) for d in test.diagnoses)
    return replace(
        test,
        caveats=(*test.caveats, *(edits if host.edited_rows else ())),
        diagnoses=tuple(replace(d, row=host.row_of(d.field)) for d in found),
    )


def not_as_written(host: Host) -> ScoreformError:
    cause = (
        f"The score's rows were changed by hand ({some(host.edited_rows)})."
        if host.edited_rows
        else "The score, or a row that it reads, has changed since it was put into this form."
    )
    return host.problem(cause, f"Run scoreform embed on this file, with --into {host.into.name}.")


def _crosstest(
    draft: Embedding, form: XForm, plan: Plan, answers: Fixed, finish: Callable[[Run], CrossTest]
) -> CrossTest:
    host, reuse = draft.host, draft.reuse
    unhidden: Binds = {node.path: {"relevant": ""} for node in host.way if "relevant" in node.bind}
    typed_in: Binds = {
        source.node.path: {"calculate": ""}
        for source in reuse.host_fields()
        if "calculate" in source.node.bind
    }
    as_written = _by_own_names(form, host)
    direct = _changed(form, unhidden | _asking_everything(as_written, draft.program, reuse))
    asked = _through_asked_rows(_by_own_names(direct, host))
    codes = {name: each.language for name, each in draft.languages.by_host_name.items()}
    codes = {name: codes.get(name, next(iter(codes.values()))) for name in form.languages or [""]}
    around = HostSurroundings(reuse, host.score_path, _fixed(host, answers))

    run = _EmbeddedRun(draft.release, plan, asked, codes=codes)
    with run:
        run.begin()
        shares = [run.surround(as_written, around)]
        if opened := unhidden | typed_in:
            shares.append(run.surround(_by_own_names(_changed(form, opened), host), around))
        test = finish(run)
    left_out = _caveats(form, host, reuse, [share.result() for share in shares])
    return replace(test, caveats=(*test.caveats, *left_out))


def _fixed(host: Host, answers: Fixed) -> dict[str, str]:
    try:
        return {host.field(name).name: text for name, text in (answers or {}).items()}
    except InvalidValueError as error:
        raise ScoreformError(Problem(error.cause, error.fix, place="--set")) from None


def _asking_everything(form: XForm, program: Program, reuse: Reuse) -> Binds:
    binds: Binds = {}
    for name in reuse.questions:
        if reuse.is_never_asked(program.questions[name]):
            binds[form.nodes[name].path] = {"calculate": "", "required": "true()"}
        else:
            binds[form.nodes[asking_field(name)].path] = {"calculate": "1"}
    if VISIT_DATE in reuse.recorded:
        binds[form.nodes[VISIT_DATE].path] = {"calculate": ""}
    return binds


def _changed(form: XForm, binds: Binds) -> XForm:
    if not binds:
        return form
    document = parseString(form.xml)
    for bind in document.getElementsByTagName("bind"):
        for attribute, expression in binds.get(bind.getAttribute("nodeset"), {}).items():
            bind.setAttribute(attribute, expression)
            if not expression:
                bind.removeAttribute(attribute)
    return replace(XForm.parse(document.toxml(), form.file), attachments=form.attachments)


def _by_own_names(form: XForm, host: Host) -> XForm:
    """The score's rows under the names that they have in its own form. Others go by their paths."""
    prefix = prefix_of(host.score_id)

    def own(node: FormNode) -> FormNode:
        def unprefixed(text: str) -> str:
            return REFERENCE.sub(lambda found: f"${{{found[1].removeprefix(prefix)}}}", text)

        texts = {
            cell: {language: unprefixed(text) for language, text in by_language.items()}
            for cell, by_language in node.texts.items()
        }
        return replace(node, texts=texts, clears=tuple(n.removeprefix(prefix) for n in node.clears))

    ours = (node for path, node in form.paths.items() if host.is_ours(path))
    return replace(form, nodes={node.name.removeprefix(prefix): own(node) for node in ours})


def _through_asked_rows(form: XForm) -> XForm:
    """Each field of a reused question stands for the row in which it is typed."""
    own = {asked_field(name): name for name in form.nodes if asked_field(name) in form.nodes}
    typed = {
        name: replace(node, clears=tuple(own.get(other, other) for other in node.clears))
        for row, name in own.items()
        if (node := form.nodes[row])
    }
    return replace(form, nodes={**form.nodes, **typed})


def _caveats(
    form: XForm, host: Host, reuse: Reuse, tallies: list[SurroundingsTally]
) -> Iterator[str]:
    if not tallies[0].was_shown:
        yield (
            f"the conditions around '{host.into.name}', which hid the score for every answer "
            "that was tried (give the answers that show it with --set)"
        )
    reused = {name for tally in tallies for name in tally.reused}
    if never := [name for name in reuse.questions if name not in reused]:
        yield f"the mapping of {', '.join(never)}, which gave no answer in any case"
    if any("pulldata" in node.expressions for node in host.behind_score(reuse.host_paths)):
        yield "the form's pulldata() as ODK Collect runs it, for which an imitation stood in"
    if form.missing_files:
        yield f"what the form reads from {', '.join(form.missing_files)}, which was not found"
