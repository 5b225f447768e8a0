"""Every benchmark, or those named: `python -m benchmarks [TOPIC...]`."""

import sys
from importlib import import_module

from benchmarks.harness import report

TOPICS = (
    "build",
    "tables",
    "large",
    "sweep",
    "batch",
    "report",
    "accuracy",
    "workflow",
    "serve",
    "derive",
    "touches",
)

topics = sys.argv[1:] or TOPICS
sys.exit(report(row for topic in topics for row in import_module(f"benchmarks.{topic}").measure()))
