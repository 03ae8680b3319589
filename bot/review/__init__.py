"""Two Snapshots in, a Report out. Nothing here knows of GitHub."""
