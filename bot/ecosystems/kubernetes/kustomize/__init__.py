"""Kustomizations: what they refer to, and what they build."""
