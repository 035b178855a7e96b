"""What is particular to recognised speech. Knows no engine."""
