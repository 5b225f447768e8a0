"""A made-up score, and forms of it as somebody else would write them."""

from openpyxl import Workbook

from scoreform.api import crosstest

SCORE = """
format: 1
id: chest
version: 1
title: A made-up chest score
source: Made up for the tests
status: local
use_for: Nobody.
questions:
  cough: {ask: Cough}
  fever: {ask: Fever}
  pulse: {ask: Pulse, range: 30 to 200, whole: yes}
points:
  cough: {if: cough, add: 1}
  fever: {if: fever, add: 2}
  fast: {if: pulse > 100, add: 3}
results:
  high: {from: 3, action: Refer.}
  low: {action: Reassure.}
examples:
  - {case: Well, given: {cough: no, fever: no, pulse: 70}, expect: {total: 0, result: low}}
"""
CHOICES = {
    "yn": {"yes": "Yes", "no": "No"},
    "coded": {"1": "Ndiyo", "2": "Hapana", "9": "Sijui"},
    "signs": {"c": "Cough", "f": "Fever", "rash": "Rash", "none": "None of these"},
}
SUM = "if(${cough} = 'yes', 1, 0) + if(${fever} = 'yes', 2, 0) + if(${pulse} > 100, 3, 0)"


def asked(kind, name, **cells):
    return {"type": kind, "name": name, "label": name.title(), "required": "yes", **cells}


def calculate(name, formula, **cells):
    return {"type": "calculate", "name": name, "calculation": formula, **cells}


def note(name, label, **cells):
    return {"type": "note", "name": name, "label": label, **cells}


def within(kind, name, rows, **cells):
    return [{"type": f"begin_{kind}", "name": name, **cells}, *rows, {"type": f"end_{kind}"}]


def right(**changes):
    """Rows 2 to 6 of a form that is right. Each change gives cells of a row, or None to drop it."""
    rows = [
        asked("select_one yn", "cough"),
        asked("select_one yn", "fever"),
        asked("integer", "pulse", constraint=". >= 30 and . <= 200"),
        calculate("total", SUM),
        calculate("result", "if(${total} >= 3, 'high', 'low')"),
    ]
    changed = ((row, changes.get(row["name"], {})) for row in rows)
    return [row | cells for row, cells in changed if cells is not None]


class Theirs:
    def __init__(self, folder):
        self.folder, self.score, self.choices = folder, SCORE, dict(CHOICES)

    def save(self, rows, columns=None):
        """The paths of the score, the form and the mapping."""
        book, titles = Workbook(), list(dict.fromkeys(title for row in rows for title in row))
        book.active.title = "survey"
        for cells in titles, *([row.get(title) for title in titles] for row in rows):
            book.active.append(cells)
        choices = book.create_sheet("choices")
        choices.append(["list_name", "name", "label"])
        for name, labels in self.choices.items():
            for choice in labels.items():
                choices.append([name, *choice])
        score, form, mapping = (self.folder / n for n in ("score.yaml", "theirs.xlsx", "map.yaml"))
        book.save(form)
        score.write_text(self.score, "utf-8")
        if columns:
            mapping.write_text(f"format: 1\ncolumns: {{{columns}}}", "utf-8")
        return score, form, mapping if columns else None

    def audit(self, rows, columns=None, **options):
        score, form, mapping = self.save(rows, columns)
        return crosstest(score, form, mapping=mapping, **options)


def faults(test):
    return sorted((found.kind, found.field) for found in test.diagnoses)
