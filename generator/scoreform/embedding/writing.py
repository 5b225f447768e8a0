"""The score's rows as cells of the host's sheets, in the host's languages and columns."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from xml.parsers.expat import ExpatError

from scoreform.embedding.host import Host
from scoreform.embedding.names import MAPPING_COLUMN, MARK_COLUMN, Names, checksum
from scoreform.embedding.workbook import spliced
from scoreform.engines.xform import FormNode, XForm
from scoreform.formats.xlsx import Table
from scoreform.i18n.localised import LocalisedScore
from scoreform.i18n.words import Words
from scoreform.targets.xlsform.labels import PHRASES, LabelRenderer
from scoreform.targets.xlsform.rows import LONGEST_CELL, SurveyRow, tables_of


def written(
    host: Host,
    rows: Sequence[SurveyRow],
    names: Names,
    languages: Mapping[str, LocalisedScore],
    mapping: str,
) -> bytes:
    """The host's workbook with these rows in the place of any earlier ones."""
    renderers = {name: LabelRenderer(each, Words(each)) for name, each in languages.items()}
    tables = tables_of(rows, renderers)
    survey = [_survey_row(cells, names) for cells in _records(tables["survey"], host, languages)]
    choices = [
        {**cells, "list_name": names.list(cells["list_name"])}
        for cells in _records(tables["choices"], host, languages)
    ]
    _require_free_lists(host, {cells["list_name"] for cells in choices})
    if len(mapping) > LONGEST_CELL:
        raise host.problem("The mapping is too long for a cell.", "Remove the entries not needed.")
    survey[0][MAPPING_COLUMN] = mapping
    for cells in (*survey, *choices):
        cells[MARK_COLUMN] = f"{host.score_id} {checksum(cells.values())}"

    end = max((row for row, _ in host.choices.rows), default=1) + 1
    splices = (
        host.survey.splice(host.at, survey, host.earlier_rows),
        host.choices.splice(min(host.earlier_choices, default=end), choices, host.earlier_choices),
    )
    try:
        return spliced(host.xlsx, splices)
    except (ExpatError, KeyError, ValueError) as error:
        cause = "A part of this workbook is damaged or missing."
        raise host.problem(cause, "Open it in a spreadsheet program, and save it.") from error


def _records(table: Table, host: Host, languages: Collection[str]) -> Iterator[dict[str, str]]:
    """Headings name their language unless none of the host's do.

    pyxform loses a row's translations if a column with no language follows them.
    """
    named = (c[-1] for sheet in (host.survey, host.choices) for c in sheet.columns if len(c) > 1)
    is_plain = not any(name in languages for name in named)
    headings = [str(own).partition("::")[0] if is_plain else str(own) for own in table[0]]
    return (dict(zip(headings, map(str, row), strict=True)) for row in table[1:])


def _survey_row(cells: Mapping[str, str], names: Names) -> dict[str, str]:
    phrases = f"instance('{PHRASES}')", f"instance('{names.list(PHRASES)}')"
    renamed = {column: names.in_text(text).replace(*phrases) for column, text in cells.items()}
    kind = re.sub(
        r"^(select_(?:one|multiple) )(.*)", lambda t: t[1] + names.list(t[2]), cells["type"]
    )
    return {**renamed, "type": kind, "name": names.field(cells["name"])}


def _require_free_lists(host: Host, lists: set[str]) -> None:
    ours = set(host.earlier_choices)
    for row, name in host.choices.column("list_name").items():
        if name in lists and row not in ours:
            cause = (
                f"Row {row} of the sheet {host.choices.title} adds to the score's list '{name}'."
            )
            raise host.problem(cause, "Delete that row, or give its list another name.")


def require_host_kept(host: Host, made: XForm) -> None:
    """pyxform must make the same of the host's own rows as it did before."""
    kept = {path: node for path, node in made.paths.items() if not host.is_ours(path)}
    for path in {**host.nodes, **kept}:
        if _meaning(host.nodes.get(path)) != _meaning(kept.get(path)):
            cause = f"Adding the score would change the form's own row '{path.rpartition('/')[2]}'."
            raise host.problem(cause, "Check that row and the sheet's headings, or report this.")
    if host.form.languages and set(made.languages) != set(host.form.languages):
        cause = "Adding the score would change the form's languages."
        raise host.problem(cause, "Name the language in every heading of a label or a hint.")


def _meaning(node: FormNode | None) -> object:
    """Without the names of languages, since a picture gives a form that has none a default one."""
    if node is None:
        return None
    texts = {cell: set(texts.values()) for cell, texts in node.texts.items()}
    return node.bind, node.control, node.choices, node.appearance, node.default, texts
