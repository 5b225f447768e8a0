"""What the form's author should know about an embedding."""

from collections.abc import Iterable, Iterator

from scoreform.crosstest.caveats import named
from scoreform.embedding.draft import Embedding
from scoreform.embedding.entries import Reuse
from scoreform.embedding.host import Host
from scoreform.embedding.languages import Languages
from scoreform.embedding.reuse import unlisted_codes
from scoreform.program import fields
from scoreform.program.program import Program


def remarks(draft: Embedding) -> Iterator[str]:
    program, host, names, reuse = draft.program, draft.host, draft.names, draft.reuse
    if draft.keeps_mapping:
        yield "The mapping of the earlier run was used again."
    if edited := some(host.edited_rows):
        yield f"Changes made by hand to the score's rows are not in the new file: {edited}."
    yield from _of_languages(draft.languages)
    twice = [q for q in program.questions if names.field(q) != q and q not in reuse.questions]
    if twice:
        yield (
            f"The form has its own {some(twice)}, and the score asks again. "
            "If the meaning is the same, reuse the answer with --map."
        )
    yield from _of_mapping(program, host, reuse)
    if program.has_laboratory and fields.CLIENT_ID not in {*reuse.recorded, *program.record}:
        yield "No client ID is stored with the score. To link lab results, map client_id."
    if program.follow_up:
        yield "This form puts nobody on the follow-up list. Only the score's own form does."
    if others := host.other_scores:
        yield f"The form also holds the score {some(others)}, which was left as it is."
    if not (host.settings.column("form_id") or host.settings.column("id_string")):
        yield "The form has no form_id, so a server names it after the file. Keep the old name."


def _of_languages(languages: Languages) -> Iterator[str]:
    localisations = languages.release.localisations
    for language in languages.lacking:
        yield (
            f"The score has no complete translation for '{language}', so it is in "
            f"{localisations[0].language_name} there. See: scoreform translations --help"
        )
    if languages.are_added:
        options = " ".join(f"--lang {each.language}" for each in localisations)
        yield f"Translations count in the fingerprint. To build or approve this one: {options}."


def _of_mapping(program: Program, host: Host, reuse: Reuse) -> Iterator[str]:
    for name, entries in reuse.questions.items():
        for entry in entries.values():
            if entry.source and (codes := list(unlisted_codes(entry, program.questions[name]))):
                yield f"The score asks for {name} itself when {entry.source.name} is {some(codes)}."
        for source in reuse.host_fields(name):
            if host.form.repeats_around(source.node.path) != host.repeats:
                yield f"{source.name} is outside the repeat, so all entries share it for {name}."
    for source in reuse.host_fields():
        if len(source.shown_if) > len(source.repeatable_conditions):
            yield (
                f"In Enketo, {source.name} may still count after it is hidden. "
                "To prevent that, write its condition with ${...} names only."
            )
    if reuse.unread:
        yield f"The score does not read these entries of the mapping: {some(reuse.unread)}."


def some(names: Iterable[str]) -> str:
    return next(named("{}", names), "")
