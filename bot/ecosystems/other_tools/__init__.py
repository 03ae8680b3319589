"""Infrastructure that no reader knows."""
