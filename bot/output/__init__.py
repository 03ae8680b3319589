"""A Report as JSON, Markdown or terminal text."""
