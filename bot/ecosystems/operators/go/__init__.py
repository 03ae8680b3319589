"""Operators in Go."""

from bot.ecosystems.operators.go.front import GoFront

FRONT = GoFront
