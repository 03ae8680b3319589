"""The GitHub App: webhooks in, durable jobs, reviews out."""
