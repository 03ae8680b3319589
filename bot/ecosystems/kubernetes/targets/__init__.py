"""Finds the Targets on each side, and renders those that a change affects."""
