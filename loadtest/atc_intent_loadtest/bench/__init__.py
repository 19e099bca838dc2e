"""The benchmark: ours and the peers in turn, on the same transmissions, cores and Triton."""
