"""Manifests, charts and overlays, and the Argo CD and Flux objects that apply them."""
