"""`make bench`: reviews timed side by side with what they are measured against."""
