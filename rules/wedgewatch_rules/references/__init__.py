"""What one object names or selects, and whether that is there."""
