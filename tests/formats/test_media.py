from esir import read_recordings


def test_timed_segments_find_the_media_of_their_recording(jsonl):
    recordings = ("tape1", "../tape2")
    path = jsonl([{"id": name, "recording": name, "start": 0, "text": "words"} for name in recordings])
    for name in recordings:
        (path.parent / f"{name}.wav").write_bytes(b"RIFF")
    assert [recording.media for recording in read_recordings([path])] == [
        str(path.with_name("tape1.wav")),
        None,
    ]
