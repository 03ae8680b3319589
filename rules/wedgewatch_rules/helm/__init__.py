"""Rules for Helm charts."""
