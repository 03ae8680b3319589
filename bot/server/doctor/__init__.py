"""Finds out whether the server could do its work, and says how to mend what is amiss.

It changes nothing, so it can run beside a live server.
"""
