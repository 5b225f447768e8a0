"""Made-up host forms, and a way to fill in what `embed` makes of them."""

from pathlib import Path

from openpyxl import Workbook, load_workbook

from scoreform.api import embed
from scoreform.crosstest.form_file import read_form
from scoreform.engines.javarosa import JavaRosaRecord
from scoreform.engines.protocol import Watch

SCORE = """
format: 1
id: made-up
version: 1
title: Made-up score
source: Made up
status: local
use_for: Tests.
questions:
  sex: {ask: Sex, choices: {female: Female, male: Male}}
  cough: {ask: Cough}
  fever: {ask: Fever}
  haemoglobin: {ask: Haemoglobin, unit: g/dL, range: 2 to 25, usual: 4 to 20, optional: yes}
points:
  male: {if: sex is male, add: 1}
  cough: {if: cough, add: 2}
  fever: {if: fever, add: 4}
  anaemia: {if: haemoglobin < 8, add: 8}
results:
  high: {from: 6, action: Refer.}
  low: {action: Reassure.}
if_undecided: Measure the haemoglobin.
examples:
  - case: Well
    given: {sex: female, cough: no, fever: no, haemoglobin: 12}
    expect: {total: 0, result: low}
"""

HOUSEHOLD = """
survey
type                  | name    | label   | required | relevant         | calculation
text                  | village | Village
begin repeat          | member  | Member
text                  | card    | Card
select_one gender     | gender  | Gender  | yes
select_multiple signs | signs   | Signs
select_one yes_no     | tested  | Tested  | yes
integer               | hb      | Hb g/L  | yes      | ${tested} = '1'
end repeat
calculate             | total   |         |          |                  | count(${member})
choices
list_name | name | label
gender    | 1    | Man
gender    | 2    | Woman
yes_no    | 1    | Yes
yes_no    | 0    | No
signs     | c    | Cough
signs     | f    | Fever
signs     | none | None
settings
form_id   | version
household | 7
"""

MAPPING = """
format: 1
columns:
  client_id: card
  sex: {from: gender, codes: {1: male, 2: female}}
  cough: {from: signs, ticked: c}
  fever: {from: signs, ticked: f}
  haemoglobin: {formula: hb / 10, codes: {blank: unknown}}
"""


def workbook(text: str) -> Workbook:
    """A line with one word starts a sheet."""
    book = Workbook()
    book.remove(book.active)
    for line in text.strip().splitlines():
        if line in ("survey", "choices", "settings"):
            sheet = book.create_sheet(line)
        else:
            sheet.append([cell.strip() or None for cell in line.split("|")])
    return book


def embedded(folder: Path, host=HOUSEHOLD, mapping=None, score=SCORE, into="member", **options):
    """The host and the score may be texts or files."""
    if isinstance(host, str):
        book, host = workbook(host), folder / "host.xlsx"
        book.save(host)
    if "\n" in str(score):
        (folder / "score.yaml").write_text(score, "utf-8")
        score = folder / "score.yaml"
    if mapping:
        (folder / "map.yaml").write_text(mapping, "utf-8")
        options["mapping"] = folder / "map.yaml"
    return embed(score, host, into=into, **{"out": folder / "out.xlsx", **options})


def records(path: Path, sheet="survey") -> list[dict]:
    header, *rows = load_workbook(path, data_only=True)[sheet].iter_rows(values_only=True)
    return [{h: cell for h, cell in zip(header, row, strict=True) if cell} for row in rows]


class Phone(JavaRosaRecord):
    def __init__(self, path: Path) -> None:
        super().__init__(read_form(path).form, Watch(frozenset(), frozenset()))

    def answer(self, **answers: str) -> None:
        for field, text in answers.items():
            assert self.is_shown(field), field
            assert self.enter(field, text), field

    def texts(self, *fields: str) -> list[str]:
        return [self.text(field) for field in fields]

    def asked(self) -> list[str]:
        """The score's questions that are on the screen."""
        ours = (n for n in self.form.nodes.values() if "/score__" in n.path and n.is_question)
        return [n.name for n in ours if self.is_shown(n.name) and n.name != "show__the__details"]
