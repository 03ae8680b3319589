"""From a rendered field back to the line that the author edited, and forward to a fix."""
