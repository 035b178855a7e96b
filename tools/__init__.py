"""Scripts that write the generated files: `python -m tools.generate`."""
