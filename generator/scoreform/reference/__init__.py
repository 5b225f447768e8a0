"""The reference evaluator, its explanations and the worked examples."""
