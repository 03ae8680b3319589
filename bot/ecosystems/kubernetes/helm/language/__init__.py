"""Go templates as a language: their syntax, and which values lead to which lines."""
