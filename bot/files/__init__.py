"""A repository's files: their paths, their text, and why one cannot be read."""
