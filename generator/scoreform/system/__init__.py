"""Files, errors and progress: what every other package needs from the machine."""
