"""Rules for kpt packages."""
