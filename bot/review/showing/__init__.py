"""The Plan for people: what is counted, what is shown once, and each diff's lines."""
