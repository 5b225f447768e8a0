"""Builds of definitions near the limits of size. One run each: some take minutes."""

import sys
import tempfile
from pathlib import Path

from benchmarks.harness import Comparison, process, report
from benchmarks.made_up import chart_as_cases, large_definition, many_choices, many_rules

AULD = "tb-hiv-auld@1"


def measure():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def build(score):
            return process("scoreform", "build", score, cwd=folder)

        auld = build(AULD)
        for path in chart_as_cases(folder), many_choices(folder, 100):
            yield Comparison(f"build {path.stem}", build(path), f"build {AULD}", auld, at_most=8)
        for path, most in (large_definition(folder, 200), 6), (many_rules(folder, 100), 10):
            built, form = build(path), folder / "build" / path.stem / f"{path.stem}.xlsx"
            peer = process("xls2xform", form, folder / "peer.xml")
            yield Comparison(f"build {path.stem}", built, "xls2xform", peer, at_most=most)


if __name__ == "__main__":
    sys.exit(report(measure()))
