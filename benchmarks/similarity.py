"""Each similarity measure's correlation with people's ratings, beside the figures in Inkpen's slides.

    python -m benchmarks.similarity --data DIR --background FILE

`python -m benchmarks.background` makes the file. Needs the thesaurus extra and nltk's WordNet data.
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.stats import pearsonr

from esir.evaluation.tables import Table
from esir.formats.corpus import read_recordings
from esir.speech.similarity import COUNTED, Similarity, similarity
from esir.speech.similarity.corpus import Counts

RATINGS = {"M&C": "EN-MC-30.txt", "R&G": "EN-RG-65.txt"}
SLIDES = {
    "wordnet": (0.821, 0.852),
    "roget": (0.878, 0.818),
    "cosine": (0.406, 0.472),
    "correlation": (0.438, 0.517),
    "pmi": (0.759, 0.746),
    "lsa": (None, None),
    "vectors": (None, None),
}


def agreement(measure: Similarity, path: Path) -> tuple[float, int]:
    """Pearson's r, and how many pairs the measure does not know, which count as 0."""
    pairs = [line.split() for line in path.read_text("utf-8").splitlines()]
    scores = np.array([measure(first, second) for first, second, _ in pairs])
    ratings = [float(rating) for *_, rating in pairs]
    return float(pearsonr(np.nan_to_num(scores), ratings).statistic), int(np.isnan(scores).sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--background", type=Path, required=True)
    options = parser.parse_args()
    counts = Counts(s.text for recording in read_recordings(options.background) for s in recording.segments)
    rows = []
    for name, published in SLIDES.items():
        measure = similarity(name, counts if name in COUNTED else None)
        (mc, _), (rg, unknown) = (agreement(measure, options.data / "wordsim" / f) for f in RATINGS.values())
        rows.append([name, mc, published[0], rg, published[1], unknown])
    columns = ["measure", "M&C", "M&C, slides", "R&G", "R&G, slides", "R&G pairs unknown"]
    print(Table("Similarity", columns, rows, formats=dict.fromkeys(columns[1:5], ".3f")).to_markdown())


if __name__ == "__main__":
    main()
