"""`make chaos`: the real server under faults, kills and load. docs/operating.md has the method."""
