"""The request that creates an index, put together from mappings/."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import orjson

from esir.ranking.fields import FIELDS
from esir.ranking.painless import Painless
from esir.ranking.smart import IDF, IDF_FREE_NORMS, TF
from esir.speech.grams import LETTERS, blurred
from esir.speech.sounds import phones
from esir.speech.words import FUNCTION_WORDS, romanised

FORMAT = 1
"""The version of what esir stores in a cluster."""

COMMON_WORDS = 40_000
OWN_WORDS = 60_000
"""The lexicon is in the cluster's state, so it takes only a collection's commonest words."""

PAPERS_FIELD = "text.lnn_ntn"
"""Where a plain `match` scores by lnn.ntn, with the engine's own idf."""

_PACKAGE = Path(__file__).parents[1]
_ENGINE_TOKEN = re.compile(r"[a-z0-9]+(?:['.][a-z0-9]+)*")


def read(name: str) -> Any:
    """A file of mappings/, which is inside the package in a wheel and beside it in a checkout."""
    folder = _PACKAGE / "mappings" if (_PACKAGE / "mappings").is_dir() else _PACKAGE.parent / "mappings"
    return orjson.loads((folder / name).read_bytes())


def signature(collection: str) -> dict[str, Any]:
    """The `_meta` by which esir knows an index as its own."""
    return {"esir": {"format": FORMAT, "collection": collection}}


def by_sound(fields: Iterable[str]) -> bool:
    return any(FIELDS[field] in ("phonetic", "sounds") for field in fields)


def lexicon(tokens: Iterable[str]) -> list[str]:
    """Pronunciation rules for common English and for a collection's tokens, given commonest first."""
    from esir.speech.language_model import unigrams

    own = dict.fromkeys(word for token in tokens for word in _ENGINE_TOKEN.findall(romanised(token)))
    common = (*islice(unigrams(), COMMON_WORDS), *map(str, range(101)), *map(str, range(1900, 2051)))
    words = filter(_ENGINE_TOKEN.fullmatch, {*common, *islice(own, OWN_WORDS)})
    return [f"{word} => _{'_'.join(said)}" for word in sorted(words) if (said := phones(word))]


def index_body(collection: str, fields: Sequence[str], shards: int, rules: Sequence[str]) -> dict[str, Any]:
    body: dict[str, Any] = read("index.json")
    analysis, kinds = read("analysis.json"), read("fields.json")
    filters = analysis["filter"]
    filters["stop_words"]["stopwords"] += sorted(FUNCTION_WORDS)
    filters["phone_letters"]["rules"] = [f"{phone} => {blurred(letter)}" for phone, letter in LETTERS.items()]
    filters["lexicon"]["rules"] = rules or filters["lexicon"]["rules"]
    body["settings"] |= {"analysis": analysis, "number_of_shards": shards}

    measures = {name: {"type": "integer", "index": False} for name in ("length", "peak")}
    measures |= {norm: {"type": "float", "index": False} for norm in IDF_FREE_NORMS}
    properties = body["mappings"]["properties"]
    properties |= {field: kinds[FIELDS[field]] for field in fields}
    text = properties["text"]
    papers = {PAPERS_FIELD.removeprefix("text."): text["fields"]["tf"] | {"similarity": "lnn_ntn"}}
    properties["text"] = text | {"fields": text["fields"] | papers}
    body["settings"]["similarity"]["lnn_ntn"] = _lnn_ntn()
    properties["stats"] = {"properties": {field: {"properties": measures} for field in fields}}
    body["mappings"]["_meta"] = signature(collection)
    return body


def _lnn_ntn() -> dict[str, Any]:
    documents, df = Painless("(double) field.docCount"), Painless("(double) term.docFreq")
    return {
        "type": "scripted",
        "weight_script": (Painless("query.boost") * IDF["t"](documents, df)).script(),
        "script": (Painless("weight") * TF["l"](Painless("doc.freq"), None)).script(),
    }
