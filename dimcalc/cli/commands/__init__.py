"""One module for each command, with `add_arguments`, `run`, an `EXAMPLE`, and a docstring that is its help."""
