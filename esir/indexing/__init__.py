"""From recordings to a changed collection: what to do, what to add to each segment, and doing it."""
