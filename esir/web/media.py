"""A recording's audio or video. The path comes from the collection, never from the request."""

import mimetypes
import os
from pathlib import Path
from typing import NamedTuple

from starlette.requests import Request
from starlette.responses import FileResponse, Response

from esir.errors import NotFound
from esir.formats.media import is_media
from esir.web.library import Library
from esir.web.parameters import collection_name, recording_id, url

# What Python's own table lacks on some systems.
_TYPES = {
    ".flac": "audio/flac",
    ".m4a": "audio/mp4",
    ".m4v": "video/mp4",
    ".mkv": "video/x-matroska",
    ".oga": "audio/ogg",
    ".ogg": "audio/ogg",
    ".ogv": "video/ogg",
    ".opus": "audio/ogg",
    ".wav": "audio/wav",
}


class Source(NamedTuple):
    """What a page needs in order to play a recording."""

    url: str
    is_video: bool


def source(collection: str, recording: str, path: str | None) -> Source | None:
    if path is None or not _is_servable(path):
        return None
    return Source(url("/media", collection=collection, id=recording), _type(path).startswith("video/"))


def serve(library: Library, request: Request) -> Response:
    recording = recording_id(request.query_params)
    path = library.collection(collection_name(request.query_params)).media(recording)
    if path is None:
        raise NotFound(f"{recording} had no audio or video file beside its transcript when it was indexed")
    if not _is_servable(path):
        raise NotFound(f"the media of {recording} has moved or cannot be read; run `esir index` again")
    name = os.fsencode(Path(path).name).decode(errors="replace")
    return FileResponse(path, media_type=_type(path), filename=name, content_disposition_type="inline")


def _is_servable(path: str) -> bool:
    """Asked anew each time: the file may have become a link to something else since it was indexed."""
    return is_media(Path(path)) and os.access(path, os.R_OK)


def _type(path: str) -> str:
    suffix = Path(path).suffix.lower()
    return _TYPES.get(suffix) or mimetypes.guess_type(f"media{suffix}")[0] or "application/octet-stream"
