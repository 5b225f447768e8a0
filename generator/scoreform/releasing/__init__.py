"""A score as it goes into use: its fingerprint, its approval and the checks that it must pass."""
