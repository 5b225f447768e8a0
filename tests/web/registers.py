"""Forty made-up people, to be written down in the many ways that registers are."""

from tests.support import text_of

QUESTIONS = """
    questions:
      age: {ask: Age, unit: years, range: 0 to 120}
      cough: {ask: Cough}
      hb:
        ask: Haemoglobin
        unit: g/dL
        range: 2 to 22
        other_units: {g/L: value / 10}
        optional: yes
    points:
      older: {if: age >= 45, add: 1}
      cough: {if: cough, add: 2}
      anaemia: {if: hb < 8, add: 1}
    if_undecided: Ask a clinician.
"""
SCORE = text_of(f"""{QUESTIONS}
    results:
      treat: {{from: 4, action: Treat.}}
      test: {{from: 2, action: Test.}}
      wait: {{action: Wait.}}
""")
# How many are positive, and negative. The totals are 4, 2, 1 and 0.
_GROUPS = {
    ("50", "yes", "7"): (3, 1),
    ("30", "yes", "12"): (4, 6),
    ("50", "no", "12"): (2, 8),
    ("30", "no", "12"): (1, 15),
}
PEOPLE = [
    {"name": "SECRET", "age": age, "cough": cough, "hb": hb, "lab_result": outcome}
    for (age, cough, hb), counts in _GROUPS.items()
    for outcome, count in zip(("positive", "negative"), counts, strict=True)
    for _ in range(count)
]
CUTOFFS = [(0, 10, 30), (1, 9, 15), (2, 7, 7), (4, 3, 1)]
"""From each total: how many of the 10 positive people reach it, and of the 30 negative."""
OUTCOME = "Outcome, such as the lab result"


def written(**columns):
    """The rows, with each named column left out (None), or as `heading, {value: how written}`."""
    rows = [dict(person) for person in PEOPLE]
    for row in rows:
        for name, how in columns.items():
            value = row.pop(name)
            if how:
                row[how[0]] = how[1].get(value, value)
    return rows


def cells(rows):
    return [list(rows[0]), *(list(row.values()) for row in rows)]


def csv(rows):
    return "".join(",".join(f'"{cell}"' for cell in row) + "\n" for row in cells(rows))


def with_lab_file():
    """The register's IDs have zeros. The lab file has lost them, and has its own words."""
    rows = written(lab_result=None)
    words = {"positive": "MTB seen", "negative": "MTB not seen"}
    lab = [{"Lab no": str(n), "Xpert": words[p["lab_result"]]} for n, p in enumerate(PEOPLE, 7001)]
    return [row | {"Folder": f"00{n}"} for n, row in enumerate(rows, 7001)], lab


def widened(rows):
    """With 150 more columns, which the score does not read."""
    return [{f"Extra {number}": "x" for number in range(150)} | row for row in rows]
