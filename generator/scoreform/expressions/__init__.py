"""The language of conditions and formulas: its nodes, operators, parser and types."""
