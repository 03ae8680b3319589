"""What the server keeps in its database. The same code runs on SQLite and on PostgreSQL."""
