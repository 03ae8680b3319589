"""Rules for changes that delete or strand data."""
