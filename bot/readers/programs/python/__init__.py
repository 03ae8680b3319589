"""Pulumi programs in Python."""

from bot.readers.programs.python.sdk import Python

LANGUAGE = Python()
