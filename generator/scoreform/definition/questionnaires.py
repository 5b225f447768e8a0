"""A questionnaire, written out as the questions, screen and items that it stands for."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from scoreform.definition.document import Document
from scoreform.definition.scalars import Name
from scoreform.definition.schema import QuestionnaireSpec
from scoreform.definition.tree import YamlNode
from scoreform.definition.validation import Part, validate
from scoreform.system.errors import ScoreformError, did_you_mean


def with_questionnaires(root: YamlNode, document: Document) -> None:
    keys = list(root.children)
    if "questionnaires" not in keys:
        return
    comes_first = "questions" not in keys[: keys.index("questionnaires")]
    specs = validate(
        _Questionnaires, replace(document, data={"questionnaires": document.data["questionnaires"]})
    )
    added: dict[str, YamlNode] = {}
    for name, node in root.children.pop("questionnaires").children.items():
        spec, key = specs.questionnaires[name], ("questionnaires", name)
        if fault := _fault(name, spec, root, added):
            raise ScoreformError(document.problem(key, *fault))
        owner = root.entries("classifications").get(spec.classification, root)
        own = node.children
        source = {"source": own["source"]} if "source" in own else {}
        optional = {"optional": YamlNode.of("yes")} if spec.optional or spec.prorate else {}
        for item, text in own["items"].children.items():
            asked = {"ask": text, "choices": own["choices"], **optional}
            scored = {"by": YamlNode.of(item), "table": own["points"], **source}
            added[item] = YamlNode(dict, children=asked, line=text.line)
            owner.section("points")[item] = YamlNode(dict, children=scored, line=text.line)
        screen = {"title": own["ask"], "questions": YamlNode.of(list(spec.items))}
        root.section("screens")[name] = YamlNode(dict, children=screen, line=node.line)
        if spec.prorate:
            rule = {
                "items": list(spec.items),
                "up_to": str(spec.prorate),
                "round": "yes" if spec.round else "no",
            }
            owner.children["prorate"] = YamlNode.of(rule)
    written = root.section("questions")
    root.children["questions"].children = added | written if comes_first else written | added


class _Questionnaires(Part):
    questionnaires: Mapping[Name, QuestionnaireSpec]


def _fault(
    name: str, spec: QuestionnaireSpec, root: YamlNode, added: Collection[str]
) -> tuple[str, str] | None:
    classifications = root.entries("classifications")
    if spec.classification and spec.classification not in classifications:
        cause = f"There is no classification '{spec.classification}'."
        return cause, did_you_mean(spec.classification, classifications)
    owner = classifications.get(spec.classification, root)
    taken = spec.items.keys() & {*added, *root.entries("questions"), *owner.entries("points")}
    if taken or name in root.entries("screens"):
        return f"The name '{min(taken, default=name)}' is already used.", "Choose another name."
    if spec.points.keys() != spec.choices.keys():
        return (
            "The points do not match the choices.",
            f"Give points for each of: {', '.join(spec.choices)}.",
        )
    if spec.prorate and (spec.prorate >= len(spec.items) or "prorate" in owner.children):
        fix = "Allow fewer missing items than it has, and give each questionnaire a classification."
        return "This cannot be prorated.", fix
    if spec.round and not spec.prorate:
        return "Only a prorated sum is rounded.", "Add 'prorate', or remove 'round'."
    return None
