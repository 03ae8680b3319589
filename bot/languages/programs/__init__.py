"""Source code, read and never run.

A front per language lowers its syntax tree to the few forms in `syntax`. One evaluator works out
what it can of them, and the `interpreter` carries that across the files of a whole program.
"""
