"""The search engine: compiled kernels over bitsets, with a memo of bounds."""
