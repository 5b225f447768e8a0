"""The reference evaluator and its explanations."""
