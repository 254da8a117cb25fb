"""The engine for large sparse classes."""
