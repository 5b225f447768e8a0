"""Mutation testing of the cross-test: it should fail on each small change to a built form."""
