"""A question becomes CNF or a CP-SAT model. Nothing is solved here."""
