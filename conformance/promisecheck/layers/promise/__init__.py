"""The promise layer: states, handlers and adoption."""
