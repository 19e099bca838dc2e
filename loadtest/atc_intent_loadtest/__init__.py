"""Load tests, the benchmark, and the peers that it runs."""
