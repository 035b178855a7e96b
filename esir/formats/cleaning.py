"""Takes out of a transcript what was never said: marks for noises, and a recogniser's repetition loops."""

import re
from collections import Counter
from itertools import compress, count

from esir.formats import words
from esir.records import Word

_SOUNDS = re.compile(
    "applause|audio|beep|beeps|bell|blank|breath|breathes|breathing|buzzer|cheering|cheers|chuckle|"
    "chuckles|chuckling|clapping|cough|coughing|coughs|cries|crosstalk|crying|end|exhales|foreign|gasps|"
    "giggles|groans|hesitation|inaudible|indiscernible|indistinct|inhales|laugh|laughing|laughs|laughter|"
    "music|musik|musique|música|noise|noises|overlapping|pause|pii|redacted|sigh|sighing|sighs|sil|"
    "silence|singing|smack|sneezes|sniffs|snorts|sobbing|speech|static|throat|unclear|unintelligible|unk|"
    "vocalized|vocalsound"
)
_MANNERS = re.compile(
    "all|and|audience|background|both|clearing|clears|continues|crowd|dramatic|fades|file|gentle|in|"
    "interview|language|lip|long|loud|mouth|no|of|out|playing|plays|recording|side|soft|softly|"
    "speaking|tape|upbeat|voices"
)
_SUSPECT = re.compile(r"[\[(<{*%+♪♫>]")
_MARK = re.compile(
    r"\[([^\[\]]{0,80})\]|\(([^()]{1,80})\)|\{([^{}]{1,80})\}|\*([^*]{1,80})\*"
    r"|<[^\s<>]{1,30}>|\+\+\w+\+\+|(?<!\S)%[^\W\d]\S*|[♪♫]+|(?<!\S)>>+(?!\S)"
)
_STUTTER = re.compile(r"(\D{1,30}?)\1{5,}")

LOOP_REPEATS = 3
LOOP_WORDS = 10
"""A loop is a phrase said LOOP_REPEATS times running, over LOOP_WORDS words or more. People repeat less."""
_LONGEST_PHRASE = 80
_LONG_WORD = 16


def is_speech(token: str) -> bool:
    return any(map(str.isalnum, token)) and not _MARK.fullmatch(token)


def without_marks(cue: list[Word]) -> list[Word]:
    """Drops `[Music]`, `(laughs)` and `<unk>`, but not an editor's `[Henry DeWolf Smyth]`."""
    tokens = [word.text for word in cue]
    text = " ".join(tokens)
    if not _SUSPECT.search(text) and max(map(len, tokens), default=0) < _LONG_WORD:
        return cue

    def blanked(mark: re.Match[str]) -> str:
        # A bracket that is a whole cue describes a sound, whatever its words.
        is_whole = mark[0] == text and mark[1] is not None
        is_noise = is_whole or not mark.lastindex or _is_noise(mark[mark.lastindex])
        return re.sub(r"\S", "\0", mark[0]) if is_noise else mark[0]

    kept = []
    for word, token in zip(cue, _MARK.sub(blanked, text).split(), strict=True):
        if "\0" in token:
            token = token.replace("\0", "")
            if not any(map(str.isalnum, token)):
                continue
        if len(token) >= _LONG_WORD and len(set(token)) * 3 < len(token):
            token = _STUTTER.sub(r"\1", token)
        kept.append(word if token == word.text else word._replace(text=token))
    # A typist's time stamps lie on the cue's outer tokens, which may just have gone.
    if kept and kept[0].start is None:
        kept[0] = kept[0]._replace(start=cue[0].start)
    if kept and kept[-1].end is None:
        kept[-1] = kept[-1]._replace(end=cue[-1].end)
    return kept


def outside_loops(tokens: list[str]) -> list[int]:
    """The positions that are left when each loop is cut down to its first round."""
    positions = list(range(len(tokens)))
    spellings = {token: words.letters(token) for token in set(tokens)}
    plain = list(map(spellings.__getitem__, tokens))
    for _ in range(4):  # loops within loops
        keep = _first_rounds(plain)
        if all(keep):
            break
        positions, plain = list(compress(positions, keep)), list(compress(plain, keep))
    return positions


def _is_noise(inside: str) -> bool:
    if re.fullmatch(r"[\s.]*|_?[A-Z]+_[A-Z_\d]*", inside):
        return True
    said = set(re.findall(r"[^\W\d_]+", inside.casefold()))
    others = [word for word in said if not _SOUNDS.fullmatch(word)]
    return len(others) < len(said) and all(map(_MANNERS.fullmatch, others))


def _first_rounds(plain: list[str]) -> list[bool]:
    keep = [True] * len(plain)
    # Every loop repeats some seven words in a row, which ordinary speech seldom does.
    grams = list(map(hash, zip(*(plain[skip:] for skip in range(7)), strict=False)))
    repeated = {gram for gram, times in Counter(grams).items() if times > 1}
    last_seen: dict[int, int] = {}
    resume = floor = 0
    for position in compress(count(), map(repeated.__contains__, grams)):
        gram = grams[position]
        period = position - last_seen.get(gram, -_LONGEST_PHRASE - 1)
        last_seen[gram] = position
        if period > _LONGEST_PHRASE or position < resume:
            continue
        # The words from `first` to `last` each repeat the word one period before them.
        first = last = position
        while last < len(plain) and plain[last] == plain[last - period]:
            last += 1
        while first - period > floor and plain[first - 1] == plain[first - 1 - period]:
            first -= 1
        length = last - first + period
        if length >= max(LOOP_REPEATS * period, LOOP_WORDS) and first - period >= floor:
            extra = (length // period - 1) * period
            keep[first : first + extra] = [False] * extra
            floor, resume = first + extra, last
    return keep
