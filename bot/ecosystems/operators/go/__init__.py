"""Operators in Go."""
