"""The ways to deploy. Each folder is one, and the core finds it by its `claims.toml`."""
