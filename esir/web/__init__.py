"""`esir serve`: read-only pages and a JSON API over `Collection`."""
