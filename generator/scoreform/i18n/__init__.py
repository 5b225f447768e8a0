"""A score in each of its languages: translations, fixed wording, and logic put into words."""
