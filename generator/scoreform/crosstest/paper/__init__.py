"""Reading the printed pages back, and comparing what they say with the evaluator."""
