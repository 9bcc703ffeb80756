"""Scripts that load the target, run one program on it, and assert one observation."""
