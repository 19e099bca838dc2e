"""Starts Triton on a model repository, and holds what runs inside it."""
