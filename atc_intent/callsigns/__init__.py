"""Reads call signs, and completes them from the aircraft on frequency."""
