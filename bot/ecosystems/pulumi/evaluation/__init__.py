"""Follows a program with one stack's settings, and collects its resource constructors."""
