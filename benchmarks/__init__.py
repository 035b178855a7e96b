"""Measurements beside peers. Run one from the checkout: `python -m benchmarks.NAME --data DIR`."""
