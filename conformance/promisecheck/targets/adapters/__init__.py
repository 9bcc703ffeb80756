"""The built-in adapters, and the parts that they share. No file has the name of a library."""
