"""The executor layer: generators that yield what they wait for, and async functions."""
