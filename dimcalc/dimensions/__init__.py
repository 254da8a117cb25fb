"""One file for each dimension, and the driver that closes their bounds."""
