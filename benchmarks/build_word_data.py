"""Builds the word data that the outlier detector and the keyphrase extractor ship with.

    python -m benchmarks.build_word_data

Needs PyTorch, transformers and nltk's WordNet data. Reads none of the judged collections.
"""

from collections import Counter
from itertools import islice

import numpy as np

from esir.speech.outliers.ngrams import ngrams
from esir.speech.similarity.vectors import LENGTH, VECTORS
from esir.speech.similarity.wordnet import wordnet
from esir.speech.words import DATA, is_content, stem

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
STEMS = 20_000
DIMENSIONS = 48
DROPPED_AXES = 2
"""The first principal axes follow a word's frequency and shape more than its meaning."""


def vocabulary() -> dict[str, float]:
    """The language model's content words and their log probabilities, commonest first."""
    model = ngrams()
    scored = {word: float(model.unigram[id]) for word, id in model.ids.items() if is_content(word)}
    return dict(sorted(scored.items(), key=lambda entry: (-entry[1], entry[0])))


def embed(words: list[str]) -> np.ndarray:
    import torch
    from transformers import AutoModel, AutoTokenizer

    model = AutoModel.from_pretrained(MODEL).eval()
    pieces = AutoTokenizer.from_pretrained(MODEL)(words)["input_ids"]
    lengths = np.array([len(ids) for ids in pieces])
    vectors = np.zeros((len(words), model.config.hidden_size), np.float32)
    with torch.inference_mode():
        for length in np.unique(lengths):
            alike = np.flatnonzero(lengths == length)
            for batch in np.array_split(alike, len(alike) // 256 + 1):
                vectors[batch] = model(torch.tensor([pieces[at] for at in batch])).last_hidden_state.mean(1)
    return vectors


def write_vectors(words: dict[str, float]) -> None:
    """Each of the commonest stems has the vector of its commonest form, reduced by PCA and half whitened."""
    forms: dict[str, str] = {}
    for word in words:
        forms.setdefault(stem(word), word)
    forms = dict(islice(forms.items(), STEMS))
    log_probabilities = np.array([words[word] for word in forms.values()])
    shares = np.exp(log_probabilities / 2) / np.exp(log_probabilities / 2).sum()
    vectors = unit(embed(list(forms.values())))
    vectors -= shares @ vectors
    variances, axes = np.linalg.eigh((vectors * shares[:, None]).T @ vectors)
    chosen = np.argsort(-variances)[DROPPED_AXES : DROPPED_AXES + DIMENSIONS]
    reduced = unit(vectors @ axes[:, chosen] / variances[chosen] ** 0.25)
    np.savez_compressed(
        VECTORS,
        stems=np.frombuffer("\n".join(forms).encode(), np.uint8),
        vectors=np.rint(reduced * LENGTH).astype(np.int8),
        rarity=np.clip(np.rint(-log_probabilities - 6), 1, 6).astype(np.int8),
    )


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def parts_of_speech(word: str) -> Counter[str]:
    """Roughly how often this very form is each part of speech, from WordNet's tag counts."""
    uses: Counter[str] = Counter()
    for part in "nvar":
        for base in set(wordnet()._morphy(word, part)):
            senses = sum(lemma.count() + 0.3 for lemma in wordnet().lemmas(base, part))
            # WordNet counts all the forms of a word together.
            if part == "v":
                senses *= 0.35 if base == word else 0.1 if word.endswith(("s", "ing")) else 0.4
            elif base != word:
                senses *= 0.3
            uses[part] += senses
    return uses


def write_roles(words: dict[str, float]) -> None:
    modifiers, breakers = [], []
    for word in sorted(words):
        uses = parts_of_speech(word)
        total = uses.total()
        if word.endswith("'s") or (uses["n"] >= 0.3 * total > 0):
            continue
        if uses["n"] + uses["a"] >= 0.3 * total > 0:
            modifiers.append(word)
        elif total:
            breakers.append(word)
    for name, listed in ("phrase_modifiers.txt", modifiers), ("phrase_breakers.txt", breakers):
        (DATA / name).write_text("\n".join(listed) + "\n", "utf-8")


if __name__ == "__main__":
    write_roles(vocabulary())
    write_vectors(vocabulary())
