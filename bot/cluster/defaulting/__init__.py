"""The second step: what the cluster fills in."""
