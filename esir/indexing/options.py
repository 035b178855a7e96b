"""From the options of `index` to a collection's settings."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from esir.engine.catalogue import Settings
from esir.errors import UsageError
from esir.ranking.fields import FIELDS, check_field
from esir.ranking.settings import split_list


def changed_settings(**options: Any) -> Callable[[Settings], Settings]:
    """What the options that are not None make of the settings that there are."""
    given = {name: value for name, value in options.items() if value is not None}
    if (fields := given.get("fields")) is not None:
        chosen = {"text", *map(check_field, split_list(fields) if isinstance(fields, str) else fields)}
        given["fields"] = tuple(field for field in FIELDS if field in chosen)
    if given.get("shards", 1) < 1:
        raise UsageError("the number of shards must be at least 1")
    if "background" in given:
        given["background"] = str(Path(given["background"]).resolve())
    if "outliers" in given:  # another method does not inherit the last one's K and corpus
        given = {"k": None, "background": None} | given | {"outliers": given["outliers"].lower()}
    return lambda settings: replace(settings, **given)
