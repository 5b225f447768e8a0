"""Compile a clinical score into a cross-tested ODK form and into paper.

The functions are in `scoreform.api`, one for each command.
"""

from scoreform.system.errors import Problem, ScoreformError

__all__ = ["Problem", "ScoreformError"]
