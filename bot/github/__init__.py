"""Talking to GitHub, and publishing a Report on a pull request."""
