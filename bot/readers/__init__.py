"""Files to Targets and Resources."""
