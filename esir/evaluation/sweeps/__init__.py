"""Many rankings scored against the same judgments: sweeps, and the tables of Inkpen's slides."""
