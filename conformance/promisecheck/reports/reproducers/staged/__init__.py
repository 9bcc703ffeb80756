"""Reproducers for the layers on real schedulers, which call the same stage as the driver."""
