"""Trees and files from git, for a checkout and for the server's mirrors alike."""
