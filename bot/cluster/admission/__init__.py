"""The fourth step: what plugins and webhooks forbid."""
