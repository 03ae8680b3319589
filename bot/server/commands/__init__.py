"""Commands in a pull request's comments."""
