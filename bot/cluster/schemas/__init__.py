"""What the server knows of a kind: a Go type, or a CRD's schema."""
