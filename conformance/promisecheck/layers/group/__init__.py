"""The group layer: task groups, timeouts and cancellation."""
