"""The fields that a ranking can use, and how each is cut into terms."""

from typing import Literal

from esir.errors import UsageError

Analysis = Literal["stems", "words", "phonetic", "sounds", "codes"]
"""Named as the analyzers in mappings/analysis.json."""

FIELDS: dict[str, Analysis] = {
    "text": "stems",
    "clean": "stems",
    "phonetic": "phonetic",
    "sounds": "sounds",
    "keywords": "stems",
    "auto_keywords": "stems",
    "summary": "stems",
    "names": "words",
    "mentions": "words",
    "suspects": "codes",
    "alternatives": "stems",
    "context": "stems",
    "verbatim": "words",
}


def check_field(name: str) -> str:
    if (field := name.strip().lower()) not in FIELDS:
        raise UsageError(f"no field {name!r}; the fields are {', '.join(FIELDS)}")
    return field
