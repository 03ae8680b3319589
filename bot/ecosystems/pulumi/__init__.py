"""Pulumi programs, read and never run.

A change passes through the folders in this order: `discovery` finds the programs that it touches.
`evaluation` follows each once for each stack, with one of the `fronts`, which know each language's
SDK. `reading` turns the constructors into Resources, and `planning` pairs them and makes the Plan.
"""
