"""The combinator layer: `all`, `allSettled`, `any`, `race` and `finally`."""
