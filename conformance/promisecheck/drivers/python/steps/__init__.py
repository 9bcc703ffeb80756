"""The steps of each layer, in a module of its name."""
