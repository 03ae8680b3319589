"""Rules for Kubernetes itself."""
