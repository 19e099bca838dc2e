"""Builds releases: corpus, training, export and evaluation."""
