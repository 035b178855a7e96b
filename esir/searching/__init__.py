"""From a query to hits, runs and explanations."""
