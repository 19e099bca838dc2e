"""Scores replies against labels."""
