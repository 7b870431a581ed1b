"""A review gives its records as they now stand: what was read, with people's changes."""
