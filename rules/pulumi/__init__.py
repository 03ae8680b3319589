"""Rules for Pulumi programs."""
