"""From a claimed job to a finished check run."""
