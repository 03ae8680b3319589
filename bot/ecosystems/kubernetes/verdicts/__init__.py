"""What becomes of rules' verdicts, and of Targets that do not render."""
