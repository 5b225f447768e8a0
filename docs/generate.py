"""Write the pages that come from the library and from the model: `python -m docs.generate`."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from scoreform.authoring.checking import json_schema
from scoreform.authoring.describing import library
from scoreform.definition import schema as model
from scoreform.definition.versions import FIRST, corrections_since

DOCS = Path(__file__).parent
NOTICE = "<!-- Written by `python -m docs.generate`. Do not edit. -->"

PARTS = {
    "The top of the file": model.Score,
    "Under `settings`": model.SettingSpec,
    "Under `record`": model.EntrySpec,
    "Under `follow_up`": model.FollowUpSpec,
    "Under `questions`": model.YesNoSpec,
    "A question with choices also has": model.ChoiceSpec,
    "A question for a number also has": model.MeasurementSpec,
    "Under `questionnaires`": model.QuestionnaireSpec,
    "Under `checks`": model.CheckSpec,
    "Under `tables`": model.TableSpec,
    "Under a table's `columns`": model.ColumnSpec,
    "Under `screens`": model.ScreenSpec,
    "Under `calculated`": model.CalculatedSpec,
    "In a calculated value's `cases`": model.ValueCase,
    "Under `points`": model.ItemSpec,
    "In an item's `cases`": model.PointsCase,
    "In `rules`": model.RuleSpec,
    "Under `results`": model.ResultSpec,
    "Under `classifications`": model.ClassificationSpec,
    "In `examples`": model.Example,
    "Under an example's `expect`": model.Expected,
}


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    escaped = ([re.sub("([*|])", r"\\\1", cell) for cell in line] for line in lines)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in escaped)


def library_page() -> Iterator[str]:
    scores = library()
    yield "# The library"
    yield "In each table of cases, the first line that holds wins."
    yield (
        "An id alone on the command line means the latest version. Earlier ones stay, as in "
        "`tb-hiv-auld@1`: see [versions](adapting.md#versions-of-the-library)."
    )
    overview = ([f"[{s.id}](#{s.id})", s.title, s.version, s.status] for s in scores)
    yield table(["Id", "Score", "Version", "Status"], overview)
    for score in scores:
        yield f"## {score.id}"
        yield f"**{score.title}**"
        yield "\n".join(f"- **{heading}:** {text}" for heading, text in score.about[:-1])
        for each in score.tables:
            yield from [f"**{each.title}**"] * bool(each.title)
            yield table(each.header, each.rows)
        yield "\n".join(f"- {note}" for note in score.notes)
        for version, corrected in corrections_since(score.id, FIRST).items():
            yield f"**New in version {version}.** {corrected}"


def keys_page() -> Iterator[str]:
    yield "# The keys of a definition"
    yield "Required keys are in bold. [The definition](definition.md) explains their meaning."
    for heading, part in PARTS.items():
        shared = model.YesNoSpec.keys() if part in (model.ChoiceSpec, model.MeasurementSpec) else {}
        required = {f.alias or name for name, f in part.model_fields.items() if f.is_required()}
        keys = {key: meaning for key, meaning in part.keys().items() if key not in shared}
        yield f"## {heading}"
        yield "| Key | Meaning |\n|---|---|\n" + "\n".join(
            f"| {f'**`{key}`**' if key in required else f'`{key}`'} | {meaning} |"
            for key, meaning in keys.items()
        )


def pages() -> dict[str, str]:
    return {
        "library.md": "\n\n".join([NOTICE, *library_page()]) + "\n",
        "keys.md": "\n\n".join([NOTICE, *keys_page()]) + "\n",
        "definition.schema.json": json.dumps(json_schema(), indent=1) + "\n",
    }


if __name__ == "__main__":
    for name, text in pages().items():
        (DOCS / name).write_bytes(text.encode())
