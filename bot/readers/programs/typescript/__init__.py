"""Pulumi programs in TypeScript and JavaScript."""

from bot.readers.programs.typescript.sdk import TypeScript

LANGUAGE = TypeScript()
