"""Hugging Face models that judge how well a passage answers a query."""

import threading
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from esir.errors import MissingExtra, UsageError

_BATCH = 6
"""Small, so that short passages are not padded to the length of long ones."""
_TOKENS = 512
_COSINE_SCALE = 20
"""Sentence embeddings are trained with cosines times this as their logits."""


class NeuralReader:
    """A cross-encoder, if the model has a classification head; otherwise mean-pooled embeddings."""

    def __init__(self, name: str) -> None:
        try:
            import torch
            import transformers
        except ImportError:
            raise MissingExtra("--rerank", "neural") from None
        transformers.logging.disable_progress_bar()
        try:
            architectures = transformers.AutoConfig.from_pretrained(name).architectures or ()
            self._crosses = any(each.endswith("ForSequenceClassification") for each in architectures)
            kind: Any = (
                transformers.AutoModelForSequenceClassification if self._crosses else transformers.AutoModel
            )
            self._model = kind.from_pretrained(name).to(*_placement(torch))
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name)
        except (OSError, ValueError) as error:
            raise UsageError(
                f"cannot load the reranking model {name}: {str(error).splitlines()[0]}"
            ) from None
        self._model.requires_grad_(False)
        self._lock = threading.Lock()  # a tokenizer may not be shared by threads

    def relevance(self, query: str, passages: Sequence[str]) -> list[float]:
        distinct = sorted(dict.fromkeys(passages), key=len)
        scores: dict[str, float] = {}
        with self._lock:
            for start in range(0, len(distinct), _BATCH):
                batch = distinct[start : start + _BATCH]
                scores.update(zip(batch, self._judge(query, batch), strict=True))
        return [scores[passage] for passage in passages]

    def _judge(self, query: str, passages: list[str]) -> list[float]:
        if self._crosses:
            logits = self._model(**self._encoded([query] * len(passages), passages)).logits
            return list((logits[:, -1] - logits[:, :-1].sum(1)).tolist())
        return list((_COSINE_SCALE * self._embedded(passages) @ self._embedded([query])[0]).tolist())

    def _embedded(self, texts: list[str]) -> Any:
        tokens = self._encoded(texts)
        sums = (self._model(**tokens).last_hidden_state.float() * tokens["attention_mask"][..., None]).sum(1)
        return sums / sums.norm(dim=1, keepdim=True)

    def _encoded(self, *texts: list[str]) -> Any:
        encoded = self._tokenizer(
            *texts, padding=True, truncation=True, max_length=_TOKENS, return_tensors="pt"
        )
        return encoded.to(self._model.device)


def _placement(torch: Any) -> tuple[str, Any]:
    """The device, and the type of number that is fastest on it."""
    if torch.cuda.is_available():
        return "cuda", torch.float32
    abilities = torch.cpu.get_capabilities()
    return "cpu", torch.bfloat16 if abilities.get("avx512_bf16") else torch.float32


load_reader = lru_cache(maxsize=2)(NeuralReader)
