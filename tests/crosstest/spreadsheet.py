"""A built form, edited as its users would edit it."""

from functools import cache
from io import BytesIO

from openpyxl import load_workbook

from scoreform.api import crosstest
from scoreform.releasing.release import prepare
from scoreform.targets.xlsform.forms import score_form

LABEL = "label::English (en)"


@cache
def built(score="tb-hiv-auld@1", languages=None):
    return score_form(prepare(score, languages).localisations)


class Spreadsheet:
    def __init__(self, path, score="tb-hiv-auld@1", languages=None):
        self.path, self.score = path, score
        self.book = load_workbook(BytesIO(built(score, languages).xlsx))
        self.survey, self.choices = self.book["survey"], self.book["choices"]

    def column(self, title, sheet=None):
        """It is added if the sheet lacks it."""
        sheet = sheet or self.survey
        column = next((c.column for c in sheet[1] if c.value == title), sheet.max_column + 1)
        return sheet.cell(1, column, title).column

    def row(self, name):
        return next(cell.row for cell in self.survey["B"] if cell.value == name)

    def cell(self, name, column):
        """`yes_no/yes` is a choice."""
        if "/" not in name:
            return self.survey.cell(self.row(name), self.column(column))
        row = next(a.row for a, b, *_ in self.choices if f"{a.value}/{b.value}" == name)
        return self.choices.cell(row, self.column(column, self.choices))

    def change(self, name, column, old, new):
        cell = self.cell(name, column)
        assert old in (cell.value or "")
        cell.value = cell.value.replace(old, new) if old else new

    def swap(self, one, other, column):
        a, b = self.cell(one, column), self.cell(other, column)
        a.value, b.value = b.value, a.value

    def insert(self, row, **cells):
        self.survey.insert_rows(row)
        for column, value in cells.items():
            self.survey.cell(row, self.column(LABEL if column == "label" else column), value)

    def rename_language(self, old, new):
        for cell in *self.survey[1], *self.choices[1], *self.book["settings"][2]:
            cell.value = cell.value.replace(old, new)

    def crosstest(self, **options):
        self.book.save(self.path)
        return crosstest(self.score, self.path, **options)
