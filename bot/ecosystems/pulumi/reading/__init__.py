"""Turns what a run collected into stacks and Resources, for both sides of a change."""
