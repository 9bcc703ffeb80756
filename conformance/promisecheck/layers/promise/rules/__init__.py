"""The rules of the promise layer, in the sections of SPEC.md."""
