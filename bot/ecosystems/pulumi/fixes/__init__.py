"""Spells a rule's fix in the program's own language."""
