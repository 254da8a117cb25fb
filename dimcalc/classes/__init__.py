"""Concept classes: the types, their readers, the built-in families and the reductions."""
