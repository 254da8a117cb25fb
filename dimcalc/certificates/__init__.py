"""Witnesses, proofs and their checker, which uses no engine."""
