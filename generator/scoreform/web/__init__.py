"""The local page: a thin interface to the commands, for people who do not read YAML."""
