"""YAML and JSON: their data, the place of each value, and edits that keep the formatting."""
