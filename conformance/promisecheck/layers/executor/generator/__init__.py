"""Makes the random programs of the executor layer."""
