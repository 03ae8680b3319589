"""CEL, for the rules of a CRD and for a team's own. The evaluator is imported on first use."""
