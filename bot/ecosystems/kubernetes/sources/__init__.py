"""Manifests, charts and kustomizations as they are written, before anything renders them."""
