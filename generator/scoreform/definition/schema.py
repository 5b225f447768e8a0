"""Format 1 of a definition. These classes are also its reader, its writer and its JSON Schema."""

import re
from collections.abc import Callable, Mapping
from textwrap import indent
from typing import Annotated, Any, NamedTuple, Self, get_args

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    PlainSerializer,
    PlainValidator,
    Tag,
    ValidationInfo,
    model_validator,
)

from scoreform.definition.choice_lists import CODE_FIX, CODE_PATTERN
from scoreform.definition.declarations import question_kind, scoring_names
from scoreform.definition.document import to_yaml
from scoreform.definition.scalars import (
    ANY_SCALAR,
    ONE_OR_MORE,
    ChoiceName,
    File,
    Flag,
    Id,
    Language,
    Name,
    Number,
    Places,
    Range,
    Text,
    Verbatim,
    Version,
    matching,
    one_of,
    single_value,
)
from scoreform.definition.validation import Part
from scoreform.expressions.nodes import (
    TOTAL,
    Comparison,
    Constant,
    Expression,
    Variable,
    to_text,
)
from scoreform.expressions.parser import parse
from scoreform.expressions.types import YES_NO, TypeEnvironment
from scoreform.program.about import EntryType, Status
from scoreform.program.follow_up import SeenBy
from scoreform.program.nodes import DRAWS, ENTERED_VALUE, AgeUnit, Colour
from scoreform.system.errors import InvalidValueError

MAX_ENTRIES = 500
"""Under any key at the top: questions, calculated values, items, examples and so on."""
MAX_BRANCHES = 100
"""Of one list of cases, of rules, or of results. The engines take 100 nested `if`s."""


def _expression(check: Callable[[TypeEnvironment, Expression], None]) -> PlainValidator:
    def read(value: object, info: ValidationInfo) -> Expression:
        expression = parse(single_value(value))
        assert isinstance(info.context, TypeEnvironment)
        check(info.context, expression)
        return expression

    return PlainValidator(read)


def _check_conversion(_: TypeEnvironment, expression: Expression) -> None:
    TypeEnvironment({ENTERED_VALUE: None}).check_formula(expression)


def _label_by_name(entries: Any) -> Any:
    if not isinstance(entries, dict):
        return entries
    return {
        name: {"label": name.replace("_", " ").capitalize(), **keys}
        if isinstance(keys, dict)
        else keys
        for name, keys in entries.items()
    }


def key(description: str, default: Any = ..., **options: Any) -> Any:
    """A key's line in the JSON Schema and in the reference. Without a default it is required."""
    return Field(default, description=description, **options)


_WRITTEN = PlainSerializer(lambda expression: to_text(expression))
_LABELLED = BeforeValidator(_label_by_name)
Condition = Annotated[
    Expression, _expression(TypeEnvironment.check_condition), _WRITTEN, ANY_SCALAR
]
Formula = Annotated[Expression, _expression(TypeEnvironment.check_formula), _WRITTEN, ANY_SCALAR]
Either = Annotated[Expression, _expression(TypeEnvironment.check_either), _WRITTEN, ANY_SCALAR]
Conversion = Annotated[Expression, _expression(_check_conversion), _WRITTEN, ANY_SCALAR]
Format = Annotated[
    str,
    matching("1", "the format", "Write 'format: 1'. A later format needs a newer scoreform."),
    ANY_SCALAR,
]
Code = Annotated[str, matching(CODE_PATTERN, "a code", CODE_FIX), ANY_SCALAR]
Audio = Mapping[Language, File]
Pattern = Annotated[
    str,
    matching(
        r"(([A-Za-z0-9/_ -]|\[([A-Za-z0-9](-[A-Za-z0-9])?)+\])"
        r"(\{[0-9]{1,2}(,[0-9]{1,2})?\})?){1,30}",
        "a pattern",
        "Use letters, digits, - / _, sets and counts, as in 'TB-[A-Z]{2}[0-9]{4,6}'.",
    ),
    ANY_SCALAR,
]
"""The part of regular expressions that every ODK engine reads alike."""


class Sourced(Part):
    source: Verbatim | None = key("Where these numbers come from.", None)


class SettingSpec(Sourced):
    label: Text = key("Its name for people. By default, made from the key.", "")
    value: Number = key("The number in force.")
    range: Range = key("The values that a site may set, as in '0.01 to 0.5'.")
    hint: Text | None = key("How to choose it.", None)

    @model_validator(mode="after")
    def _within_range(self) -> Self:
        within = self.range.low <= self.value <= self.range.high
        cause = f"The value {self.value} is outside the range {self.range}."
        return self.require(within, cause, "Correct the value. A share runs from 0 to 1.")


class Asked(Sourced):
    ask: Text = key("The question as the health worker sees it.")
    label: Text | None = key("A short name, for the reasons and for paper.", None)
    hint: Text | None = key("Help shown under the question.", None)
    optional: Flag = key("Offers 'could not measure' or 'don't know'.", False)
    ask_if: Condition | None = key("Asked only when this holds. Reads earlier questions.", None)
    if_not_asked: Verbatim | None = key("The answer, or unknown, when ask_if is false.", None)
    if_unknown: Verbatim | None = key("The source's own rule: the answer when unknown.", None)
    image: File | None = key("A .png or .jpg file in this file's folder.", None)
    audio: Audio = key("For each language, a sound file that reads it aloud.", {})

    @property
    def name_for_people(self) -> str:
        return self.label or self.ask


class YesNoSpec(Asked):
    if_no: Text | None = key("How a no is said, as in 'Does not have HIV'.", None)

    @property
    def answers(self) -> tuple[str, ...]:
        return YES_NO


class ChoiceSpec(Asked):
    choices: Mapping[ChoiceName, Text] = key(
        "Each choice's name and its label.", min_length=2, max_length=MAX_BRANCHES
    )
    choice_images: Mapping[ChoiceName, File] = key("A picture for each of these choices.", {})
    choice_audio: Mapping[ChoiceName, Audio] = key("The audio of each of these choices.", {})

    @model_validator(mode="after")
    def _illustrates_its_own_choices(self) -> Self:
        strangers = sorted({*self.choice_images, *self.choice_audio} - {*self.choices})
        cause = f"There is no choice '{', '.join(strangers)}' for this picture or sound."
        return self.require(not strangers, cause, f"Use these names: {', '.join(self.choices)}.")

    @property
    def answers(self) -> tuple[str, ...]:
        return tuple(self.choices)


class MeasurementSpec(Asked):
    range: Range = key("The lowest and the highest value accepted, as in '2 to 22'.")
    unit: Text | None = key("The unit of the range and of every threshold.", None)
    decimals: Places | None = key("For display and look-up strips. Finer input is accepted.", None)
    whole: Flag = key("Accepts whole numbers only.", False)
    other_units: Mapping[Text, Conversion] = key(
        "Each other unit, with the formula that turns its 'value' into the main unit.",
        {},
        max_length=10,
    )
    from_birth_date: Annotated[AgeUnit, one_of(*get_args(AgeUnit))] | None = key(
        "Offers a date of birth, and counts years, months or days to the visit.", None
    )
    first_unit: Verbatim | None = key("One of other_units, or birth_date, to offer first.", None)
    usual: Range | None = key("Outside this range the phone asks 'is that right?'.", None)
    too_low: Number | None = key("Offers 'too low to read', which means below this.", None)
    too_high: Number | None = key("Offers 'too high to read', which means above this.", None)


def _question_tag(question: object) -> str:
    if isinstance(question, Part):
        return f"[{type(question).__name__}]"
    return f"[{question_kind(question)}Spec]"


QuestionSpec = Annotated[
    Annotated[YesNoSpec, Tag("[YesNoSpec]")]
    | Annotated[ChoiceSpec, Tag("[ChoiceSpec]")]
    | Annotated[MeasurementSpec, Tag("[MeasurementSpec]")],
    Discriminator(_question_tag),
]


class ScreenSpec(Part):
    title: Text | None = key("The heading.", None)
    questions: tuple[Name, ...] = key("Questions that follow one another.", min_length=1)
    checklist: Flag = key("One compact row per question on paper. For yes/no questions.", False)
    stem: Flag = key("With no, its questions make sense alone, and paper omits the title.", True)


class EntrySpec(Part):
    ask: Text = key("The question as the health worker sees it.")
    hint: Text | None = key("Help shown under the question.", None)
    type: Annotated[EntryType, one_of(*get_args(EntryType))] = key("What is entered.", "text")
    choices: Mapping[Code, Text] = key("A list to choose from, in place of a type.", {})
    optional: Flag = key("May be left empty.", False)
    choices_file: File | None = key(
        "A long list: a CSV file with the columns name, label and, if you like, district.", None
    )
    barcode: Flag = key("Offers to scan it. It can still be typed.", False)
    pattern: Pattern | None = key("What the text must look like, as in 'TB-[0-9]{4}'.", None)
    example: Verbatim | None = key("A text that fits 'pattern', for the health worker.", None)

    @model_validator(mode="after")
    def _is_entered_one_way(self) -> Self:
        is_typed = self.barcode or self.pattern
        self.require(
            not (is_typed or self.choices_file)
            or (self.type == "text" and not self.choices and not (is_typed and self.choices_file)),
            "'choices_file' stands alone, and 'barcode' and 'pattern' are for text.",
            "Keep one way.",
        )
        try:
            fits = re.fullmatch(self.pattern or "", self.example or "")
        except re.error as error:
            raise InvalidValueError(
                f"'pattern' has a {error.msg}.", "Put the lower first."
            ) from None
        return self.require(
            fits and bool(self.pattern) == bool(self.example),
            "'pattern' needs an 'example' that fits it.",
            "Give both, as in pattern: 'TB-[0-9]{4}' and example: TB-0123.",
        )


class FollowUpSpec(Part):
    for_: Annotated[tuple[Verbatim, ...], ONE_OR_MORE] = key(
        "The results that need a test, as in [high, fever.malaria].", alias="for", min_length=1
    )
    undecided: Flag | None = key(
        "Whether to list people whom unknown answers leave between those and other results.", None
    )
    seen_by: Annotated[SeenBy, one_of(*get_args(SeenBy))] = key(
        "Whose phones get a case: site (all at its site) or owner (whoever screened the person)."
    )
    carry: Annotated[tuple[Verbatim, ...], ONE_OR_MORE] = key(
        "The totals that the follow-up form shows, as in total or total.tb.", ()
    )


class ValueCase(Sourced):
    if_: Condition | None = key("When this case applies. The last case has none.", None, alias="if")
    value: Formula = key("The value in this case.")


class CalculatedSpec(Sourced):
    label: Text = key("Its name for people. By default, made from the key.", "")
    unit: Text | None = key("Shown after the number.", None)
    hint: Text | None = key("Shown under the value.", None)
    formula: Either | None = key("A formula, or a condition for a yes/no value.", None)
    cases: tuple[ValueCase, ...] = key(
        "A look-up table: the first case that holds wins.", (), max_length=MAX_BRANCHES
    )
    decimals: Places | None = key("Places shown. Comparisons use the full value.", None)
    percent: Flag = key("A share from 0 to 1, shown as a percentage.", False)
    show: Flag = key("Shown with the result.", False)
    if_no: Text | None = key(
        "How a no is said, as in 'No danger sign'. Paper then lists its signs only once.", None
    )

    @model_validator(mode="after")
    def _has_one_value(self) -> Self:
        self.require(
            bool(self.formula) != bool(self.cases),
            "A calculated value needs either 'formula' or 'cases'.",
            "Give exactly one of the two.",
        )
        return self.require(
            [case.if_ is None for case in self.cases] == _only_last(len(self.cases)),
            "The last case, and only the last, must have no 'if'.",
            "End the list with a line such as '- {value: 0}'.",
        )


def _only_last(length: int) -> list[bool]:
    return [place == length - 1 for place in range(length)]


class PointsCase(Sourced):
    if_: Condition | None = key("When this case applies. The last may have none.", None, alias="if")
    add: Formula = key("The points in this case.")
    say: Text | None = key("Your own words for 'if'. {name} is filled with its limit.", None)


class ItemSpec(Sourced):
    label: Text = key("Its name, without the threshold. By default, its question's or the key.", "")
    hint: Text | None = key("Shown with the item on paper.", None)
    if_: Condition | None = key("When the points are added.", None, alias="if")
    add: Formula | None = key("The points: a number, or a formula for a continuous term.", None)
    cases: tuple[PointsCase, ...] = key(
        "The first case that holds wins. If none does, the item scores 0.",
        (),
        max_length=MAX_BRANCHES,
    )
    say: Text | None = key("Your own words for 'if'. {name} is filled with its limit.", None)
    by: Name | None = key("The question whose answers 'table' scores.", None)
    table: Mapping[ChoiceName, Number] = key("The points for each answer to 'by'.", {})
    if_unknown: Number | None = key("The source's own rule: the points when unknown.", None)

    @model_validator(mode="after")
    def _has_one_way_to_score(self) -> Self:
        ways = [bool(self.add), bool(self.cases), bool(self.table)]
        self.require(
            sum(ways) == 1 and (self.add or not self.if_) and bool(self.by) == bool(self.table),
            "An item needs one way to score.",
            "Give 'if' with 'add', or 'add' alone, or 'cases', or 'by' with 'table'.",
        )
        return self.require(
            all(case.if_ for case in self.cases[:-1]),
            "Only the last case may have no 'if'.",
            "Move that case to the end, or give it a condition.",
        )


class RuleSpec(Sourced):
    if_: Condition = key("When the rule decides.", alias="if")
    result: Name = key("The result that it gives.")
    say: Text | None = key("Your own words for 'if'. {name} is filled with its limit.", None)
    stop: Flag = key("When it holds, the form asks nothing further and gives no total.", False)


class ResultSpec(Sourced):
    label: Text = key("Its name for people, without the threshold. By default, the key.", "")
    action: Text | None = key("What the health worker is to do. {name} gives a value.", None)
    colour: Annotated[Colour, one_of(*get_args(Colour))] = key(
        "red, orange, yellow, green, blue or grey.", "grey"
    )
    from_: Number | None = key("Short for 'if: total >= this'.", None, alias="from")
    if_: Condition | None = key("When this is the result.", None, alias="if")
    say: Text | None = key("Your own words for 'if'. {name} is filled with its limit.", None)
    also_if_worse: Flag = key(
        "Every more severe result calls for this action too, so it can be done while undecided.",
        False,
    )
    test_anyway: Number | None = key(
        "The share of these people, from 0 to 1, drawn at random to be tested all the same.", None
    )
    image: File | None = key("A .png or .jpg file, shown with the action.", None)
    audio: Audio = key("For each language, a sound file that reads the action aloud.", {})

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        self.require(
            self.from_ is None or self.if_ is None,
            "A result takes 'from' or 'if', not both.",
            f"Join them, as in 'if: total >= {self.from_} or ...'.",
        )
        return self.require(
            self.test_anyway is None
            or (0 < self.test_anyway < 1 and self.test_anyway * DRAWS % 1 == 0),
            "'test_anyway' must lie between 0 and 1, with at most 4 places.",
            "Write 0.1 for one person in ten.",
        )

    @property
    def condition(self) -> Expression | None:
        if self.from_ is None:
            return self.if_
        return Comparison(">=", Variable(TOTAL), Constant(self.from_))


class Expected(Part):
    result: Name | None = key("The result, undecided or not_applicable.", None)
    results: Mapping[Name, Name] = key("The same for each of these classifications.", {})
    totals: Mapping[Name, Verbatim] = key("The total of each of these classifications.", {})
    total: Verbatim | None = key("A number, a range such as '0 to 3', or none.", None)
    probability: Verbatim | None = key("Likewise. Compared to the places written.", None)
    points: Mapping[Name, Verbatim] = key("The points of single items.", {})
    calculated: Mapping[Verbatim, Verbatim] = key(
        "Calculated values or table columns, to the places written.", {}
    )

    @model_validator(mode="after")
    def _expects_something(self) -> Self:
        return self.require(self.data(), "Nothing is expected.", "Give the result and the total.")


class Example(Sourced):
    case: Verbatim = key("Who this is, as a sentence.")
    like: Verbatim | None = key("An earlier case, whose answers 'given' changes.", None)
    given: Mapping[Name, Verbatim] = key("The answers.", {})
    expect: Expected = key("What the source, or working by hand, gives.")
    of: Name | None = key("Written by scoreform: the classification whose 'use' brought it.", None)


class CheckSpec(Sourced):
    holds: Condition = key("What must hold across answers, unless one is unknown.", alias="require")
    message: Text = key("What the health worker is told when it does not.")


class ColumnSpec(Part):
    label: Text = key(
        "Its name for people. By default, made from the table's name and its own.", ""
    )
    unit: Text | None = key("Shown after the number.", None)
    decimals: Places | None = key("Places shown. By default, as many as the table has.", None)


class TableSpec(Sourced):
    label: Text = key("Its name for people. By default, made from the key.", "")
    by: Annotated[tuple[Name, ...], ONE_OR_MORE] = key(
        "The questions or calculated values that pick a row.", min_length=1, max_length=8
    )
    file: Verbatim | None = key(
        "A CSV file in this file's folder, in place of rows.", None, exclude=True
    )
    interpolate: Name | None = key("The key along which values run straight between rows.", None)
    columns: Mapping[Name, ColumnSpec] = key("How the other columns are named and shown.", {})
    rows: tuple[dict[str, Any], ...] = key("Each row's keys and numbers.", ())


class QuestionnaireSpec(Sourced):
    ask: Text = key("The stem that all its items share.")
    choices: Mapping[ChoiceName, Text] = key("Each choice's name and its label.", min_length=2)
    points: Mapping[ChoiceName, Number] = key("The points for each choice.")
    items: Mapping[Name, Text] = key("Each item's name and its wording.", min_length=2)
    optional: Flag = key("Offers 'don't know' for each item.", False)
    prorate: Places | None = key("Up to this many missing items count as the others' mean.", None)
    round: Flag = key("Rounds a prorated sum to a whole number.", False)
    classification: Name | None = key("Whose total it adds to. By default, the score's.", None)


class ProratingSpec(Part):
    items: tuple[Name, ...] = key("The items.", min_length=2)
    up_to: Places = key("How many of them may be missing.")
    round: Flag = key("Rounds their prorated sum to a whole number.", False)


Items = Annotated[Mapping[Name, ItemSpec], _LABELLED]
Results = Annotated[Mapping[Name, ResultSpec], _LABELLED]


class UsedScore(Part):
    id: Id
    version: Version
    title: Text
    source: Verbatim
    status: Status
    use_for: Text
    not_for: Text | None = None
    translations: tuple[Verbatim, ...] = ()


class ClassificationSpec(Sourced):
    title: Text = key("Its heading. By default, made from the key, or the used score's.", "")
    use: Verbatim | None = key("A library id or a path, whose score this is.", None)
    rename: Mapping[Name, Name] = key("New names for its questions and values, with 'use'.", {})
    applies_if: Condition | None = key("When false, the result is not_applicable.", None)
    if_not_applicable: Text | None = key("What to do then. Without it, nothing is said.", None)
    for_everyone: Flag = key("Also for those whom the file's own 'applies_if' leaves out.", False)
    points: Items = key("The items whose points add up to its total.", {})
    prorate: ProratingSpec | None = key("Written by scoreform, from a questionnaire.", None)
    probability: Formula | None = key("A formula that stays within 0 and 1.", None)
    rules: tuple[RuleSpec, ...] = key("As in a score.", (), max_length=MAX_BRANCHES)
    results: Results = key("As in a score. An action may be left out.", {}, max_length=MAX_BRANCHES)
    if_undecided: Text | None = key("What to do when unknowns leave several results.", None)

    @model_validator(mode="wrap")
    @classmethod
    def _has_names_of_its_own(
        cls, data: Any, read: Callable[[Any], Self], info: ValidationInfo
    ) -> Self:
        assert isinstance(info.context, TypeEnvironment)
        with info.context.scope(scoring_names(data)):
            return read(data)


class Amendment(Part):
    key: Verbatim
    was: str | None = None
    to: str | None = None
    why: Verbatim

    @property
    def rewords_who_or_what_is_asked(self) -> bool:
        """On paper, an item's label is its question. A screen's title may be the stem of some."""
        if re.fullmatch(r"screens(\.\w+)?", self.key):
            titles = re.findall(
                r"title: (.*?)(?:, (?:questions|checklist|stem): |\})", self.was or ""
            )
            return any(f"title: {title}" not in (self.to or "") for title in titles)
        wording = (
            r"(classifications\.\w+\.)?"
            r"((questions|points|screens)\.\w+\.(ask|label|hint|title|if_no|choices\.\w+)"
            r"|(points|rules|results)\.\w+\.(cases\.\d+\.)?say)"
            r"|(uses\.\d+\.)?(use_for|not_for)"
        )
        return self.was != self.to and bool(re.fullmatch(wording, self.key))


def _writes(change: Amendment, note: str) -> bool:
    """A whole list of notes is quoted as one line."""
    was, to = (f", {(text or '').strip('[]')}, " for text in (change.was, change.to))
    return f", {note}, " in to and f", {note}, " not in was


class Origin(Part):
    id: Id
    version: Version
    title: Text
    logic_differs: Flag = False
    changes: tuple[Amendment, ...] = ()


class Confirmation(Part):
    text: Verbatim = key("The place of the text, as in use_for.")
    says: Verbatim = key("The text, or its translation, that is still true.")
    change: Verbatim = key("The key that changed.")
    was: str | None = key("What the base says there.", None)
    to: str | None = key("What the adaptation says there.", None)

    @property
    def is_of_unit(self) -> bool:
        is_of_name = self.text == self.change and self.text.endswith(".unit")
        return is_of_name or self.text.endswith(".other_units")

    @property
    def change_in_words(self) -> str:
        was = f"was '{self.was}'" if self.was else "was not there"
        now = f"is now '{self.to}'" if self.to else "is now left out"
        return f"{self.change} {was}, and {now}"

    @property
    def how_to_add(self) -> str:
        lines = indent(to_yaml({"confirmed": [self.data()]}), "    ").rstrip()
        return (
            f"give 'scoreform adapt' the option --confirm {self.text}, or add these lines to the"
            f" adaptation (with 'confirmed:' only once):\n{lines}"
        )


class Retained(Part):
    status: Status
    accuracy: tuple[Verbatim, ...] = ()


class CautionSpec(Part):
    say: Verbatim = key("What a committee must know before it chooses such a cut-off.")
    from_: Number | None = key(
        "The lowest cut-off on the total that it is about. By default, all.", None, alias="from"
    )


class ReviewSpec(Part):
    words: Mapping[Name, Verbatim] = key(
        "What is done for people with this result or a more severe one, as in 'high: tested'.", {}
    )
    not_for: Annotated[tuple[Name, ...], ONE_OR_MORE] = key(
        "The results that say that the score is not meant for this person.", ()
    )
    cautions: tuple[CautionSpec, ...] = key("Shown beside the cut-offs that they are about.", ())
    prevalence: Number | None = key("The share who were positive where it was made.", None)

    @model_validator(mode="after")
    def _has_a_share(self) -> Self:
        is_share = self.prevalence is None or 0 < self.prevalence < 1
        return self.require(is_share, "'prevalence' must lie between 0 and 1.", "10% is 0.1.")


class ScoreReviewSpec(ReviewSpec):
    classifications: Mapping[Name, ReviewSpec] = key("The same for each of these.", {})


class Standing(NamedTuple):
    """What the outputs may claim for a score."""

    status: Status
    accuracy: tuple[str, ...]
    is_adapted: bool
    """Whether someone may get another result than the original gives."""


Marks = Mapping[Verbatim, Annotated[tuple[Verbatim, ...], ONE_OR_MORE]]
NOT_FINGERPRINTED = ("depends_on", "confirmed", "retained", "review")


class Score(Part):
    format: Format = key("The version of this file format: 1.")
    id: Id = key("Names the form and the output folder, as in tb-screen-2.")
    version: Version = key("Raise it with every change that goes into use.")
    title: Text = key("The name that people see.")
    source: Verbatim = key("The paper or guideline that the numbers come from.")
    status: Annotated[Status, one_of(*get_args(Status))] = key(
        "published, secondary (numbers from a secondary source), derived or local."
    )
    use_for: Text = key("Who the score is for.")
    not_for: Text | None = key("Who or what it must not be used for.", None)
    accuracy: Annotated[tuple[Text, ...], ONE_OR_MORE] = key("Its published accuracy.", ())
    notes: Annotated[tuple[Verbatim, ...], ONE_OR_MORE] = key("What a reviewer should know.", ())
    issued_by: Text | None = key("The ministry or programme, printed on paper.", None)
    language: Language = key("The language that this file is written in.", "en")
    languages: Annotated[tuple[Language, ...], ONE_OR_MORE] = key("The languages to build.", ())
    adapted_from: tuple[Origin, ...] = key(
        "Written by scoreform: the scores that this one adapts, the original first.", ()
    )
    confirmed: tuple[Confirmation, ...] = key(
        "Written by scoreform: the texts that adaptations confirmed as still true.", ()
    )
    retained: Retained | None = key(
        "Written by scoreform: what still holds, where only displayed values were adapted.", None
    )
    depends_on: Marks = key(
        "Texts, each with the keys that it depends on, as in 'use_for: rules.2.if'.", {}
    )
    review: ScoreReviewSpec | None = key(
        "What the cut-off review must know. It changes no form and no fingerprint.", None
    )
    settings: Annotated[Mapping[Name, SettingSpec], _LABELLED] = key(
        "Named numbers that a site is expected to set.", {}
    )
    record: Mapping[Name, EntrySpec] = key("Programme fields, recorded and not scored.", {})
    record_position: Flag = key("Records where the phone is when the form is opened.", False)
    laboratory: Flag = key("With no, there is no follow-up form and no such row on paper.", True)
    follow_up: FollowUpSpec | None = key(
        "Puts people who need a test on a list, from which the follow-up form picks them.", None
    )
    questions: Mapping[Name, QuestionSpec] = key(
        "Asked in this order. Yes/no, unless it has choices or a range.", {}
    )
    questionnaires: Mapping[Name, QuestionnaireSpec] = key(
        "Scored items that share one stem and one set of choices.", {}
    )
    checks: Mapping[Name, CheckSpec] = key("What must hold across answers.", {})
    screens: Mapping[Name, ScreenSpec] = key("Questions that share a screen of the phone.", {})
    applies_if: Condition | None = key("When false, the result is not_applicable.", None)
    if_not_applicable: Text | None = key("What to do then.", None)
    tables: Annotated[Mapping[Name, TableSpec], _LABELLED] = key("Numbers to look up.", {})
    calculated: Annotated[Mapping[Name, CalculatedSpec], _LABELLED] = key(
        "Values worked out from others.", {}
    )
    points: Items = key("The items whose points add up to the total.", {})
    prorate: ProratingSpec | None = key("Written by scoreform, from a questionnaire.", None)
    probability: Formula | None = key("A formula that stays within 0 and 1.", None)
    rules: tuple[RuleSpec, ...] = key(
        "Tried in order, before the results' own conditions.", (), max_length=MAX_BRANCHES
    )
    results: Results = key(
        "Most severe first. The first that holds wins; the last has no condition.",
        {},
        max_length=MAX_BRANCHES,
    )
    if_undecided: Text | None = key("What to do when unknowns leave several results.", None)
    classifications: Mapping[Name, ClassificationSpec] = key(
        "Small scores of their own, over the same questions.", {}, max_length=MAX_BRANCHES
    )
    uses: tuple[UsedScore, ...] = key("Written by scoreform: the scores that 'use' brought in.", ())
    examples: tuple[Example, ...] = key("Cases worked from the source, run on every target.", ())

    @model_validator(mode="before")
    @classmethod
    def _label_by_default(cls, data: dict[str, Any]) -> dict[str, Any]:
        return with_default_labels(data, data.get("questions"))

    @property
    def scorings(self) -> dict[str, "Scoring"]:
        """The score's own points and results under the empty name, and each classification's."""
        has_own = self.results or self.points or self.rules or not self.classifications
        return {**({"": self} if has_own else {}), **self.classifications}

    @property
    def logic_is_adapted(self) -> bool:
        """Then the original's published accuracy is not this score's."""
        return not self.retained and any(origin.logic_differs for origin in self.adapted_from)

    @property
    def standing(self) -> Standing:
        """Show this, not `status` and `accuracy`: those stay as the fingerprint has them."""
        changes = (change for origin in self.adapted_from for change in origin.changes)
        # A visit is no better founded than the scores that it uses.
        statuses = {(self.retained or self).status, *(used.status for used in self.uses)}
        status = min(statuses, key=("derived", "secondary", "local", "published").index)
        if self.logic_is_adapted or any(change.rewords_who_or_what_is_asked for change in changes):
            # The other statuses are warnings, which an adaptation must not shed.
            return Standing("local" if status == "published" else status, (), is_adapted=True)
        return Standing(status, (self.retained or self).accuracy, is_adapted=False)

    @property
    def attributed_notes(self) -> tuple[str, ...]:
        """Show these, not `notes`: a note on a base may be untrue of its adaptation."""
        ids = [origin.id for origin in self.adapted_from]

        def attributed(note: str) -> str:
            writers = (
                step
                for step, origin in enumerate(self.adapted_from, 1)
                for change in origin.changes
                if change.key.startswith("notes") and _writes(change, note)
            )
            writer = max(writers, default=0)
            return f"Said of {ids[writer]}, before it was adapted: {note}" if ids[writer:] else note

        return tuple(map(attributed, self.notes))


Scoring = Score | ClassificationSpec


def with_default_labels(data: dict[str, Any], questions: object) -> dict[str, Any]:
    data = _with_labelled_items(data, questions)
    if isinstance(listed := data.get("classifications"), dict):
        data["classifications"] = {
            name: {
                "title": name.replace("_", " ").capitalize(),
                **_with_labelled_items(keys, questions),
            }
            if isinstance(keys, dict)
            else keys
            for name, keys in listed.items()
        }
    return data


def _with_labelled_items(keys: dict[str, Any], questions: object) -> dict[str, Any]:
    """An item is labelled like the question of the same name."""
    items = keys.get("points")
    if not (isinstance(questions, dict) and isinstance(items, dict)):
        return dict(keys)
    labelled = dict(items)
    for name in items.keys() & questions.keys():
        asked, item = questions[name], items[name]
        label = isinstance(asked, dict) and (asked.get("label") or asked.get("ask"))
        if label and isinstance(item, dict):
            labelled[name] = {"label": label, **item}
    return {**keys, "points": labelled}
