"""Reads the resource schemas of a Terraform provider from its Go source, without building it."""
