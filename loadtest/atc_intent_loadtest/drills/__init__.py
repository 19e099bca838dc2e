"""Rollouts, kills, overload and a soak, against the real server on loopback."""
