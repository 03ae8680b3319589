"""Writes the catalog of custom kinds from their makers' CRDs."""
