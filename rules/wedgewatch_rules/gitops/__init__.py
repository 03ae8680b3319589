"""Rules for Argo CD and Flux objects."""
