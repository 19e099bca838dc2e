"""Takes new releases into a running server, and back out."""
