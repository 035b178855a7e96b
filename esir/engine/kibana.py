"""What lets Kibana search without Python: stored search templates, a data view and a saved search."""

from typing import Any

import orjson

from esir.engine.client import Engine
from esir.engine.mapping import read


def install_templates(engine: Engine) -> list[str]:
    """Stores those that the cluster lacks or has in another form, and returns all their ids."""
    templates: dict[str, Any] = read("templates.json")
    for id, template in templates.items():
        source = orjson.dumps(template).decode()
        stored = engine.request("GET", f"/_scripts/{id}", allow=(404,)) or {}
        if stored.get("script", {}).get("source") != source:
            engine.request("PUT", f"/_scripts/{id}", {"script": {"lang": "mustache", "source": source}})
    return list(templates)


def saved_objects(collection: str) -> bytes:
    """The NDJSON that Kibana imports. It holds some JSON as strings, which mappings/ spells out."""
    lines = []
    for saved in orjson.loads(orjson.dumps(read("kibana.json")).replace(b"NAME", collection.encode())):
        attributes = saved["attributes"]
        for holder, name in (
            (attributes, "sourceFilters"),
            (attributes.get("kibanaSavedObjectMeta", {}), "searchSourceJSON"),
        ):
            if name in holder:
                holder[name] = orjson.dumps(holder[name]).decode()
        lines.append(orjson.dumps(saved, option=orjson.OPT_APPEND_NEWLINE))
    return b"".join(lines)
