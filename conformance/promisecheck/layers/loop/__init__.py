"""The loop layer: immediates, timers and jobs on one thread."""
