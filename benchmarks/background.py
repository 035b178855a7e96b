"""Writes a general English corpus to count PMI on, as segment JSON Lines, from nltk's data.

    python -m benchmarks.background --nltk-data DIR -o background.jsonl

It holds FrameNet's example sentences, most of them from the British National Corpus, WordNet's glosses,
Brown, MASC, Reuters, ABC news, Europarl, presidents' addresses, film reviews, web text and a few books.
"""

import argparse
import html
import re
from collections.abc import Iterator
from pathlib import Path

from esir.formats.segments import write_recordings
from esir.records import Recording, Segment

PLAIN = (
    "abc/*.txt",
    "europarl_raw/english/*",
    "gutenberg/*.txt",
    "inaugural/*.txt",
    "movie_reviews/*/*.txt",
    "reuters/t*/*",
    "state_union/*.txt",
    "webtext/*.txt",
)
TAGGED = {"brown/c???": r"/\S+", "masc_tagged/*/*.txt": r"_\S+"}


def texts(corpora: Path) -> Iterator[str]:
    def files(pattern: str) -> Iterator[str]:
        paths = sorted(corpora.glob(pattern))
        if not paths:
            raise SystemExit(f"{corpora} has no {pattern}; download and unzip that corpus")
        return (path.read_text("utf-8", "replace") for path in paths)

    for pattern in PLAIN:
        yield from files(pattern)
    for pattern, tag in TAGGED.items():
        yield from (re.sub(tag, "", text) for text in files(pattern))
    sentences = (
        found for page in files("framenet_v17/lu/*.xml") for found in re.findall("<text>(.*)</text>", page)
    )
    yield from map(html.unescape, dict.fromkeys(sentences))
    for listing in files("wordnet/data.*"):
        for entry, gloss in re.findall(r"(?m)^\d{8} \d\d \w \w\w (.*?) \d{3} .*?\| (.*)", listing):
            yield " ".join([*entry.replace("_", " ").split(), gloss])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--nltk-data", type=Path, required=True)
    parser.add_argument("-o", "--output", type=Path, required=True)
    options = parser.parse_args()
    found = list(filter(str.strip, texts(options.nltk_data / "corpora")))
    segments = tuple(Segment(str(number), text, "background") for number, text in enumerate(found))
    write_recordings(options.output, [Recording("background", segments)])
    print(f"{sum(len(text.split()) for text in found):,} words")


if __name__ == "__main__":
    main()
