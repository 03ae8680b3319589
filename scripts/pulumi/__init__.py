"""Writes the tables of inputs that force a replacement, from sources that are read as text."""
