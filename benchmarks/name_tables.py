"""The name matcher's counted tables: how words are usually written, phone confusions and cue words."""

import math
import zlib
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import orjson
from huggingface_hub import hf_hub_download
from rapidfuzz.distance import Levenshtein

from benchmarks.names import capitalised, cases, references
from esir.speech.names import evidence
from esir.speech.names.channel import NOTHING
from esir.speech.names.forms import table
from esir.speech.names.tokens import describe, frequency, key

FOLDS = 4


def fit_ordinary() -> dict[str, float]:
    """GPT-2 numbers its tokens by frequency, so `mark` against `Mark` tells how a word is usually written."""
    ranks = orjson.loads(Path(hf_hub_download("openai-community/gpt2", "vocab.json")).read_bytes())
    levels = {}
    for word in sorted({token[1:].lower() for token in ranks if token[0] == "Ġ" and token[1:].isalpha()}):
        lower, upper = (ranks.get(f"Ġ{spelling}", 100_000) for spelling in (word, word.title()))
        if frequency(word) > -16 and lower != upper:
            level = max(-2, min(3, math.ceil(1.5 * math.log(upper / lower)) + (lower < 100_000)))
            levels[word] = float(level or (1 if lower < 100_000 else -1))
    return levels


def _aligned(confusions: list[list[float]], said: bytes, heard: bytes) -> list[tuple[int, int]]:
    best = {(0, 0): (0.0, None)}
    for i in range(len(said) + 1):
        for j in range(i == 0, len(heard) + 1):
            moves = [(i - 1, j - 1, said[i - 1], heard[j - 1])] if i and j else []
            moves += [(i - 1, j, said[i - 1], NOTHING)] if i else []
            moves += [(i, j - 1, NOTHING, heard[j - 1])] if j else []
            best[i, j] = max((best[m[:2]][0] + confusions[m[2]][m[3]], m) for m in moves)
    pairs, move = [], best[len(said), len(heard)][1]
    while move:
        pairs.append(move[2:])
        move = best[move[:2]][1]
    return pairs


def fit_confusions(data: Path) -> np.ndarray:
    """Viterbi training on misrecognised rare words. The calls are left out, to be measured on."""
    errors = set()
    for case in cases(data, "squad", "wer23") + cases(data, "meetings", "asr", every=slice(None, None, 3)):
        for segments in zip(case.said, case.heard, strict=True):
            said, heard = (list(map(describe, segment.text.split())) for segment in segments)
            blocks = Levenshtein.opcodes([t.key for t in said], [t.key for t in heard]).as_matching_blocks()
            for before, after in zip(blocks, blocks[1:], strict=False):  # noqa: RUF007
                meant, written = (
                    said[before.a + before.size : after.a],
                    heard[before.b + before.size : after.b],
                )
                if 0 < len(meant) <= 2 and 0 < len(written) <= 4 and min(t.frequency for t in meant) < -11:
                    errors.add(tuple("".join(t.sound for t in side).encode() for side in (meant, written)))
    usable = [pair for pair in sorted(errors) if all(pair) and 0.5 < len(pair[0]) / len(pair[1]) < 2]
    confusions = np.where(np.eye(NOTHING + 1), 0.0, -4.0)
    for _ in range(3):
        counts, rows = np.full_like(confusions, 0.5), confusions.tolist()
        for said, heard in usable:
            np.add.at(counts, tuple(zip(*_aligned(rows, said, heard), strict=True)), 1)
        counts[NOTHING, NOTHING] = counts[:NOTHING].sum()
        confusions = np.log(counts / counts.sum(axis=1, keepdims=True))
    return confusions.round(2)


def fold(recording: str) -> int:
    return zlib.crc32(recording.encode()) % FOLDS


def count_cues(data: Path) -> dict[int, tuple[Counter, Counter, Counter]]:
    """By fold: how often each phrase occurs, how often by a name, and by one in how many recordings."""
    counted = defaultdict(lambda: (Counter(), Counter(), Counter()))
    for collection, step in (("calls", 1), ("squad", 2), ("meetings", 6)):
        for recording, segments in list(references(data, collection)[0].items())[::step]:
            phrases, cues, spread = counted[fold(recording)]
            here = Counter()
            for segment in segments:
                words = list(map(key, segment.text.split()))
                phrases.update([*words, *map(" ".join, zip(words, words[1:], strict=False)), None])  # noqa: RUF007
                named = set(segment.entities) if collection == "calls" else set().union(*capitalised(segment))
                # Names in encyclopaedia articles are so dense that they would drown the rest.
                weight = 0.15 if collection == "squad" else 1.0
                words = ["#" if at in named else word for at, word in enumerate(words)]
                for at in sorted(named):
                    sides = []
                    if at - 1 not in named:
                        sides += [("before", words[max(0, at - size) : at]) for size in (1, 2) if size <= at]
                        sides += [("near", [word]) for word in words[max(0, at - evidence.NEAR) : at]]
                        kind = "full" if at + 1 in named else "short"
                        sides += [(kind, phrase) for side, phrase in sides if side == "before"]
                    if at + 1 not in named:
                        sides += [
                            ("after", words[at + 1 : at + 1 + size])
                            for size in (1, 2)
                            if at + size < len(words)
                        ]
                        sides += [("near", [word]) for word in words[at + 1 : at + 1 + evidence.NEAR]]
                    for side, phrase in sides:
                        here[side, " ".join(phrase)] += weight
            cues.update(here)
            spread.update(here.keys())
    return counted


def _in_full(cues: Counter, spread: Counter) -> dict[str, float]:
    """The log odds that a name after each phrase has more than one word."""
    odds = {}
    phrases = [phrase for side, phrase in spread if side == "before" and spread[side, phrase] >= 4]
    for phrase in sorted(phrases, key=lambda phrase: (" " in phrase, phrase)):
        known = odds.get(phrase.split(" ")[-1], 0)
        prior = 3 / (1 + math.exp(-known))
        odds[phrase] = round(
            math.log((cues["full", phrase] + prior) / (cues["short", phrase] + 3 - prior)) - known, 1
        )
    return odds


def fit_cues(counted: list[tuple[Counter, Counter, Counter]]) -> dict[str, dict[str, float]]:
    """Each phrase's smoothed log lift; that of two words adds to that of the one beside the name."""
    phrases, cues, spread = (sum(column, Counter()) for column in zip(*counted, strict=True))
    words = sum(count for phrase, count in phrases.items() if phrase and " " not in phrase)
    lifts = {}
    for side in ("before", "after", "near"):
        rate = sum(n for (s, phrase), n in cues.items() if s == side and " " not in phrase) / words
        smoothing, inner = (6.0 if side == "near" else 1.0), -(side == "before")
        found = lifts[side] = {}
        for phrase in sorted(filter(None, phrases), key=lambda phrase: (" " in phrase, phrase)):
            if side == "near" and " " in phrase:
                break
            known = found.get(phrase.split(" ")[inner], 0) if " " in phrase else 0
            lift = math.log(
                (cues[side, phrase] + smoothing) / (phrases[phrase] * rate * math.exp(known) + smoothing)
            )
            if lift < -0.5 or (lift > 0.5 and spread[side, phrase] >= 4):
                found[phrase] = round(lift, 1)
    lifts["full"] = _in_full(cues, spread)
    for cue in ", ".join(table("name_cues.txt")).split(", "):
        side, phrase = "before" if cue.endswith("_") else "after", key(cue.strip("_ "))
        known = lifts[side].get(phrase.split()[-(side == "before")], 0) if " " in phrase else 0
        lifts[side][phrase] = round(
            max(lifts[side].get(phrase, 0), (3.0 if side == "before" else 2.0) - known), 1
        )
    return lifts
