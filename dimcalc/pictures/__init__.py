"""Witnesses and tables become drawings."""
