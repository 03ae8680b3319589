"""Argo CD and Flux objects, and the Targets that they declare."""
