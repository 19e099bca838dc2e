"""Runs a release's graphs."""
