"""Polars expressions, which score a whole table at once."""
