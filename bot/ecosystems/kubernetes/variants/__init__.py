"""Runs the lines that a change touches in a chart, with the values that lead to them."""
