"""A review is one SQLite file. It keeps what was read as it was, and each person's changes beside that."""
