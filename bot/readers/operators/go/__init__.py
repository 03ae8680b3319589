"""Operators in Go."""

from bot.readers.operators.go.front import GoFront

FRONT = GoFront
