"""A mapping's entries are added to the table together, unless one reads another."""

import polars as pl

from scoreform.definition.document import Document
from scoreform.tables.columns import Register


def register(tmp_path, table, columns):
    pl.DataFrame(table).write_csv(tmp_path / "register.csv")
    return Register(tmp_path / "register.csv", Document({"format": "1", "columns": columns}, ""))


def cells(register, *names):
    return register.collect(register.frame.select(**{n: register.text(n) for n in names})).rows()


def test_the_plan_has_no_more_steps_for_more_entries(tmp_path):
    def steps(entries):
        table = {f"x{n}": ["1", "2"] for n in range(entries)}
        columns = {f"sign_{n}": {"from": f"x{n}", "codes": {"1": "yes"}} for n in range(entries)}
        columns |= {f"high_{n}": {"formula": f"x{n} > 1"} for n in range(entries)}
        return register(tmp_path, table, columns).frame.explain(optimized=False).count("WITH_COL")

    assert 0 < steps(2) == steps(30)


def test_formulas_keep_their_own_operands_and_can_read_earlier_entries(tmp_path):
    columns = {
        "double": {"formula": "a * 2"},
        "triple": {"formula": "b * 3"},
        "coded": {"from": "c", "codes": {"few": "1", "many": "10"}},
        "summed": {"formula": "double + triple + coded"},
        "is_large": {"formula": "summed > 20"},
    }
    table = {"a": ["1", "5"], "b": ["2", "4"], "c": ["few", "many"]}
    assert cells(register(tmp_path, table, columns), "double", "triple", "summed", "is_large") == [
        ("2", "6", "9", "no"),
        ("10", "12", "32", "yes"),
    ]
