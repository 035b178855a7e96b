"""Whisper models, by name or folder, in the form that CTranslate2 runs.

CTranslate2's own converter needs PyTorch. This one reads the safetensors that OpenAI publishes with NumPy.
"""

import hashlib
import logging
import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import orjson
from filelock import FileLock
from numpy.typing import NDArray

from esir.errors import UsageError
from esir.home import home

log = logging.getLogger(__name__)

_WEIGHTS = ("model.safetensors", "model-*.safetensors")
_COPIED = ("tokenizer.json", "preprocessor_config.json")
_FILES = (*_WEIGHTS, *_COPIED, "config.json", "generation_config.json", "model.bin", "vocabulary.*")
_ALIASES = {"turbo": "large-v3-turbo", "large": "large-v3"}


def identify(model: str) -> str:
    """A folder's absolute path, or a model's full name on Hugging Face: `tiny` is `openai/whisper-tiny`."""
    if Path(model).is_dir():
        return str(Path(model).resolve())
    return model if "/" in model else f"openai/whisper-{_ALIASES.get(model, model)}"


def runnable(model: str) -> Path:
    """The folder to load for an identified model, which is downloaded and converted on its first use."""
    source = Path(model) if Path(model).is_dir() else _download(model)
    if (source / "model.bin").exists():
        return source
    files = sorted(file for pattern in _WEIGHTS for file in source.glob(pattern))
    if not files:
        raise UsageError(f"{model} is not a Whisper model: it has no model.safetensors or model.bin")
    state = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    target = home("whisper") / hashlib.sha256(orjson.dumps(state)).hexdigest()[:16]
    with FileLock(target.with_suffix(".lock")):
        if not target.exists():
            log.info("Converting %s, once, into %s", model, target)
            with TemporaryDirectory(dir=target.parent) as scratch:
                try:
                    _convert(source, files, Path(scratch, "model")).rename(target)
                except Exception as error:  # safetensors and tokenizers raise nothing narrower
                    raise UsageError(f"cannot convert {model} as a Whisper model: {error!r}") from error
    return target


def _download(model: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(model, allow_patterns=list(_FILES)))
    except Exception as error:  # the client's errors share no base class
        cause = str(error.__cause__ or error).strip().partition("\n")[0]
        raise UsageError(
            f"{model} is no folder and cannot be downloaded ({cause}); give --model another name or "
            "a folder, or use --recogniser sphinx, which needs no download"
        ) from error


def _convert(source: Path, files: list[Path], target: Path) -> Path:
    from ctranslate2.specs import WhisperSpec
    from safetensors.numpy import load_file
    from tokenizers import Tokenizer

    shape, generation = (
        orjson.loads((source / name).read_bytes()) for name in ("config.json", "generation_config.json")
    )
    layers, heads = shape["decoder_layers"], shape["decoder_attention_heads"]
    spec = WhisperSpec(shape["encoder_layers"], shape["encoder_attention_heads"], layers, heads)
    _Weights({key: value for file in files for key, value in load_file(file).items()}).fill(spec)

    spec.config.suppress_ids = generation.get("suppress_tokens")
    spec.config.suppress_ids_begin = generation.get("begin_suppress_tokens")
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    upper_half = [(layer, head) for layer in range(layers // 2, layers) for head in range(heads)]
    spec.config.alignment_heads = generation.get("alignment_heads", upper_half)

    numbers = Tokenizer.from_file(str(source / "tokenizer.json")).get_vocab()
    tokens = sorted(numbers, key=numbers.__getitem__)[: shape["vocab_size"]]
    timestamps = [f"<|{step / 50:.2f}|>" for step in range(shape["vocab_size"] - len(tokens))]
    spec.register_vocabulary(tokens + timestamps)

    spec.validate()
    spec.optimize(quantization="int8")
    target.mkdir()
    spec.save(str(target))
    for name in _COPIED:
        shutil.copyfile(source / name, target / name)
    return target


class _Weights(dict[str, NDArray[Any]]):
    """Transformers' tensors by name, and where each goes in CTranslate2's specification."""

    def fill(self, spec: Any) -> None:
        self._linear(spec.encoder.conv1, "model.encoder.conv1")
        self._linear(spec.encoder.conv2, "model.encoder.conv2")
        self._stack(spec.encoder, "model.encoder")
        self._stack(spec.decoder, "model.decoder")
        spec.decoder.embeddings.weight = self["model.decoder.embed_tokens.weight"]
        spec.decoder.projection.weight = self.get("proj_out.weight", spec.decoder.embeddings.weight)

    def _stack(self, stack: Any, name: str) -> None:
        stack.position_encodings.encodings = self[f"{name}.embed_positions.weight"]
        self._norm(stack.layer_norm, f"{name}.layer_norm")
        for number, layer in enumerate(stack.layer):
            prefix = f"{name}.layers.{number}"
            self._attention(layer.self_attention, f"{prefix}.self_attn", ["qkv"])
            if hasattr(layer, "attention"):
                self._attention(layer.attention, f"{prefix}.encoder_attn", ["q", "kv"])
            self._norm(layer.ffn.layer_norm, f"{prefix}.final_layer_norm")
            self._linear(layer.ffn.linear_0, f"{prefix}.fc1")
            self._linear(layer.ffn.linear_1, f"{prefix}.fc2")

    def _attention(self, attention: Any, name: str, fused: list[str]) -> None:
        self._norm(attention.layer_norm, f"{name}_layer_norm")
        for linear, parts in zip(attention.linear, [*fused, ["out"]], strict=True):
            self._linear(linear, *(f"{name}.{part}_proj" for part in parts))

    def _linear(self, linear: Any, *names: str) -> None:
        """One layer, or several side by side. Whisper's keys have no bias."""
        weights = {name: self[f"{name}.weight"] for name in names}
        linear.weight = np.concatenate(list(weights.values()))
        linear.bias = np.concatenate(
            [
                self.get(f"{name}.bias", np.zeros(len(weight), weight.dtype))
                for name, weight in weights.items()
            ]
        )

    def _norm(self, norm: Any, name: str) -> None:
        norm.gamma, norm.beta = self[f"{name}.weight"], self[f"{name}.bias"]
