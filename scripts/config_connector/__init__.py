"""Writes the Config Connector fact table from a clone, read as text."""
