"""What a Kubernetes API server does with an object."""
