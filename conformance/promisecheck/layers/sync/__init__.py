"""The sync layer: locks, semaphores, conditions, events and queues, under cancellation."""
