"""The experiments of the two papers. `hybrid` and `mix_slu` are commands."""
