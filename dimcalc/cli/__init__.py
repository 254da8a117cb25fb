"""Options in, text or JSON out. No mathematics."""
