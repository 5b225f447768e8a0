"""`python -m tests.mutation SCORE`. It exits with status 1 if a mutant survives."""

import sys
from argparse import ArgumentParser

from scoreform.cli.terminal import progress_bars
from scoreform.system.errors import ScoreformError
from tests.mutation.run import run_mutants

parser = ArgumentParser("python -m tests.mutation", description="Mutation-test the cross-test.")
parser.add_argument("score", help="a library id or a path")
try:
    with progress_bars() as progress:
        report = run_mutants(parser.parse_args().score, progress=progress)
except ScoreformError as error:
    sys.exit(str(error))
sys.stdout.write(f"{report}\n")
sys.exit(bool(report.survived))
