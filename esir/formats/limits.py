"""How much input is read. Each limit is far above what real files need; docs/formats.md lists them."""

MEGABYTE = 1 << 20

WHOLE_FILE = 128 * MEGABYTE
"""Characters in a file that is parsed at once, such as one transcript. Collections stream, at any size."""

LINE = 32 * MEGABYTE
"""Characters in one line, or one document, of a file that streams."""

NESTING = 100
"""Levels of JSON or XML."""

EXPANSION = 200
EXPANSION_GRACE = 4 * MEGABYTE
"""Past the grace, gzip data or a spreadsheet may unpack to EXPANSION times its packed size."""

SHEET_CELLS = 20_000_000
"""Cells in the rectangle that holds a spreadsheet's values."""

SECONDS = 10**10
"""The latest time in a recording. It admits Unix times, which some meeting tools write."""
