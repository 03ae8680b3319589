"""What a Kubernetes API server does with an object, and what an applier sends it.

`server.submit` takes one object through the server's steps. `applier.apply` works out what a Change
sends there, and `actions` what the Plan says of it. docs/api-server.md has an example.
"""
