"""Measures, error rates, significance and sweeps."""
