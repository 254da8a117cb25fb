"""The Numba source of the search. Only the compiler imports it; `native.py` loads what that produces."""
