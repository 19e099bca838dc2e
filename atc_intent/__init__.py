"""Instructions, call signs and values from air traffic control transcripts."""
