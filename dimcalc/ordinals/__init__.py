"""Estimates of the ordinal dimensions and the learning rate of an infinite class, from finite restrictions."""
