"""A property-based conformance suite for promises and async runtimes."""
