"""Names whose variants hold throughout a collection, such as Leningrad and St. Petersburg."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from esir.records import Mention, Name
from esir.speech.words import FUNCTION_WORDS, bare, romanised


@lru_cache(maxsize=1 << 17)
def _folded(token: str) -> str:
    return romanised(bare(token)).removesuffix("'s")


def _key(text: str) -> tuple[str, ...]:
    return tuple(map(_folded, text.split()))


def _is_everyday(words: tuple[str, ...]) -> bool:
    return all(word in FUNCTION_WORDS or word in ("us", "") for word in words)


class Variants:
    """Finds any variant as it is spelled, whatever its case and accents."""

    def __init__(self, groups: Sequence[Name]) -> None:
        self.groups = groups
        self._forms: dict[tuple[str, ...], list[tuple[str, Name]]] = defaultdict(list)
        self._lengths: dict[str, set[int]] = defaultdict(set)
        for group in groups:
            for words, form in {_key(form): form for form in group}.items():
                if any(words) and (form.isupper() or not _is_everyday(words)):
                    self._forms[words].append((form, group))
                    self._lengths[words[0]].add(len(words))

    def find(self, text: str) -> tuple[Mention, ...]:
        if not self._forms:
            return ()
        tokens, words = text.split(), _key(text)
        return tuple(
            Mention(first, first + length, " ".join(tokens[first : first + length]), form, group, 1.0)
            for first, word in enumerate(words)
            if word in self._lengths
            for length in sorted(self._lengths[word])
            if first + length <= len(words)
            for form, group in self._forms.get(words[first : first + length], ())
            # Only capitals tell US from us.
            if not _is_everyday(_key(form)) or (tokens[first].isupper() and not text.isupper())
        )

    def of(self, name: str, listed: Sequence[Name] = ()) -> list[str]:
        """A name and its variants, both the collection's and those in one recording's list."""
        key = _key(name)
        groups = [group for _, group in self._forms.get(key, ())]
        groups += [group for group in listed if key in map(_key, group)]
        return list(dict.fromkeys([name, *(form for group in groups for form in group)]))
