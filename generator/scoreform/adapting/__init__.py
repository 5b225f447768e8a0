"""The work of a ministry: adapting a score, seeing what follows, and approving it."""
