"""Weighting formulas, queries, feedback and fusion. Knows no engine."""
