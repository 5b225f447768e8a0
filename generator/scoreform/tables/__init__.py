"""Tables of patients: reading them, and scoring every row."""
