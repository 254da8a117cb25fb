"""Searches over classes themselves."""
