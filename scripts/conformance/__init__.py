"""Compares wedgewatch's verdict on updates with a real API server's. See docs/api-server.md."""
