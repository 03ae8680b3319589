"""`make chaos`: the real server under faults, kills and load. docs/chaos.md has the method."""
