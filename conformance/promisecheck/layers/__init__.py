"""One folder for each chapter of SPEC.md, and `core` for what they share."""
