"""A printer for each layer, found by the layer's name."""
