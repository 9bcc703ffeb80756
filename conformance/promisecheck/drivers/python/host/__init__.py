"""What the driver needs of its process: the pipes, and the loading of an adapter."""
