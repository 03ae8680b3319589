"""Rules for workloads, and for what selects, scales or configures their pods."""
