"""Helmfile: its templates, its layers and environments, and each release as a Target."""
