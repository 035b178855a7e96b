"""The sound of an audio or video file, as a stream of pieces that end in pauses."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from esir.errors import InputError, MissingExtra

if TYPE_CHECKING:
    from av import AudioFrame
    from av.container import InputContainer

log = logging.getLogger(__name__)

RATE = 16_000
Samples = NDArray[np.int16]
"""One channel at `RATE` samples a second."""

_FRAME = RATE // 100
_PAUSE_FRAMES = 25
_SHORTEST_GAP = 0.2
"""Seconds. Timestamps are rounded, so a smaller jump is not missing sound."""


def duration(path: Path) -> float:
    """The length in seconds that a file's header gives, or 0 if it gives none."""
    with _opened(path) as container:
        return _seconds(container.duration)


def pieces(path: Path, longest: float, skip: int = 0) -> Iterator[Samples]:
    """A file's sound after `skip` samples, in consecutive pieces of at most `longest` seconds."""
    limit = round(longest * RATE)
    held: list[Samples] = []
    size = 0
    for block in _blocks(path):
        held.append(block[skip:])
        size += len(held[-1])
        skip = max(0, skip - len(block))
        if not size:
            held.clear()
        while size > limit:
            samples = np.concatenate(held)
            cut = _pause(samples[:limit])
            yield samples[:cut]
            held, size = [samples[cut:]], size - cut
    if size:
        yield np.concatenate(held)


def _pause(samples: Samples) -> int:
    """The middle of the quietest quarter of a second in the second half."""
    frames = samples[: len(samples) // _FRAME * _FRAME].astype(np.int64).reshape(-1, _FRAME)
    loudness = np.convolve((frames**2).sum(axis=1), np.ones(_PAUSE_FRAMES, np.int64), "valid")
    latest = len(loudness) - 1 - int(loudness[len(frames) // 2 :][::-1].argmin())
    return (latest + _PAUSE_FRAMES // 2) * _FRAME


def _blocks(path: Path) -> Iterator[Samples]:
    """The first sound track, with silence where it starts late or has holes, so that times are a player's."""
    with _opened(path) as container:
        origin, end = _seconds(container.start_time), _seconds(container.duration)
        position = 0
        for frame in _resampled(_frames(container, path)):
            due = (frame.time or 0) - origin
            if position / RATE + _SHORTEST_GAP < due <= end:
                for start in range(position, round(due * RATE), RATE):
                    yield np.zeros(min(RATE, round(due * RATE) - start), np.int16)
                position = round(due * RATE)
            position += frame.samples
            yield np.asarray(frame.to_ndarray()[0], np.int16)
    if not position:
        raise InputError(path, "holds no sound")


def _frames(container: "InputContainer", path: Path) -> Iterator["AudioFrame"]:
    import av

    if (tracks := len(container.streams.audio)) > 1:
        log.warning("%s: only the first of its %d sound tracks is transcribed", path, tracks)
    damaged = 0
    for packet in container.demux(container.streams.audio[0]):
        try:
            yield from packet.decode()
        except av.InvalidDataError:
            damaged += 1
    if damaged:
        log.warning("%s: left out damaged audio packets: %d", path, damaged)


def _resampled(frames: Iterable["AudioFrame"]) -> Iterator["AudioFrame"]:
    import av

    # Files joined end to end can change their rate or channels midway.
    for _, alike in groupby(frames, lambda frame: (frame.rate, frame.format.name, frame.layout.name)):
        resampler = av.AudioResampler("s16", "mono", RATE)
        for frame in alike:
            yield from resampler.resample(frame)
        yield from resampler.resample(None)


def _seconds(microseconds: int | None) -> float:
    return (microseconds or 0) / 1e6


@contextmanager
def _opened(path: Path) -> Iterator["InputContainer"]:
    try:
        import av
    except ImportError as error:
        raise MissingExtra("Reading audio", "audio") from error
    try:
        # A playlist posing as audio must not make FFmpeg reach the network.
        with av.open(
            str(path.absolute()), "r", container_options={"protocol_whitelist": "file"}
        ) as container:
            if not container.streams.audio:
                raise InputError(path, "has no sound track")
            yield container
    except av.FFmpegError as error:
        raise InputError(path, f"cannot be read as audio or video: {error.strerror}") from error
