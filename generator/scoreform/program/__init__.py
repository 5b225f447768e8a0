"""What a definition means: a frozen graph of named nodes, and what follows from it."""
