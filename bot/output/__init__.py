"""Reports for a terminal, a browser, GitHub and other programs."""
