"""Pulumi programs in Go."""

from bot.readers.programs.go.sdk import Go

LANGUAGE = Go()
