"""Putting a score into an XLSForm that a programme already has: the host."""
