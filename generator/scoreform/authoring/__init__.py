"""The commands for someone who writes a score: `new`, `check`, `show` and `evaluate`."""
