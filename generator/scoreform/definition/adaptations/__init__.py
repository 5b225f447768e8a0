"""A base score with a ministry's changes."""
