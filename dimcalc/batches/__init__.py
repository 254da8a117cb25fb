"""Suites of jobs, run on this machine or a cluster, with results that survive a crash."""
