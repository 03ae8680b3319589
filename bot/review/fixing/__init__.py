"""Applies a review's fixes and chart bumps to the working tree."""
