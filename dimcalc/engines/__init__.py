"""The engines, which answer questions about the states of one class."""
