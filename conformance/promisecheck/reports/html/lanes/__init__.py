"""Tasks against a limit, for each layer that has a module here with a function `read`."""
