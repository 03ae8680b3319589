"""Helm charts: what they are made of, and what they render."""
