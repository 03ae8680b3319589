"""Pairs the two sides' resources, and makes the Plan."""
