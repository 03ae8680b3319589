"""Which programs a repository holds, and which of them a change touches. No code is parsed."""
