"""The limit layer: `parallel`, `gather` and reusable limiters."""
