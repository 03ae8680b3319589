"""Rules that predict what the API server does with built-in kinds."""
