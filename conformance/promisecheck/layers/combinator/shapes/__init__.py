"""Programs of fixed shapes."""
